"""Check what a coding agent says is done against the code."""

__version__ = "0.1.0"
