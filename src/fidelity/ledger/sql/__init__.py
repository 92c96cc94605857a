"""The stores that keep the log in a database of their own: SQLite and PostgreSQL."""
