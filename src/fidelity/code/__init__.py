"""The code index: what a project defines, and what of that can run."""
