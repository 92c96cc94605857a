"""Frozen values and the pure rules over them. Nothing here does I/O."""
