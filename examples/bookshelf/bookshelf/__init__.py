"""A lending library for a reading club."""
