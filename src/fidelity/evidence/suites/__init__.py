"""Finds and runs the tests of a project, one module or package for each runner."""
