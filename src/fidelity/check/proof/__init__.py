"""Relates runtime evidence to deliverables."""
