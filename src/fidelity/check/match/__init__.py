"""Looks for what a task asks for in the code index, and abstains when unsure."""
