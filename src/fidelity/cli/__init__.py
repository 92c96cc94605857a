"""The `fidelity` command."""
