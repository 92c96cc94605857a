"""One collector for each type of check."""
