"""Python, with FastAPI, Flask, Django, DRF, click, typer and argparse."""
