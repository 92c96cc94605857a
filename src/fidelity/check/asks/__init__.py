"""Reads what a task asks for from its words alone, before any code is looked at."""
