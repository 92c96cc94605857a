"""The check workflow: a brief and a project in, a scorecard out."""
