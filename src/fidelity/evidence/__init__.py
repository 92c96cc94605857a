"""Runtime evidence: what a project does when it is run."""
