"""The inputs of bench/stress.py. They use the tests' servers and records."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "support"))
