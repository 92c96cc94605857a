"""Git, settings and the data folder."""
