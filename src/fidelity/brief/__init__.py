"""Briefs: what was asked, read from the files that people and agents write."""
