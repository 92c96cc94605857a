"""Prints the quality readings beside lizard's and jscpd's, from the tests that compare them.

See docs/quality.md. Exits 1 if they are further apart than those tests allow.
"""

import os
import subprocess
import sys
from pathlib import Path

from measuring import report

TESTS = Path(__file__).resolve().parents[1] / "tests/check/quality/test_peers.py"


def main() -> int:
    command = [sys.executable, "-m", "pytest", "-q", "--capture=no", "-m", "peers", TESTS]
    # Under CI, a test that lacks its peer fails, and is not skipped.
    agree = subprocess.run(command, env=os.environ | {"CI": "true"}).returncode == 0
    figure = "agree" if agree else "failed"
    return 0 if report(("the readings, beside the peers'", figure, "agree", agree)) else 1


if __name__ == "__main__":
    sys.exit(main())
