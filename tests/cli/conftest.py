import os
import subprocess
import sys

import pytest

SHOP = {
    "tasks.md": """
        - [x] T001 Implement `add_prices` in shop.py
        - [x] T002 Implement `refund_order` in shop.py
        """,
    "shop.py": """
        import sys


        def add_prices(prices):
            return round(sum(float(price) for price in prices), 2)


        def refund_order(order):
            raise NotImplementedError


        if __name__ == "__main__":
            print(add_prices(sys.argv[1:]), refund_order(sys.argv[1]))
        """,
}


class Command:
    """The real command, in a process of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def start(self, *arguments, env=None, before="", **options):
        program = f"{before}\nfrom fidelity.cli import main\nmain()"
        usual = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [sys.executable, "-c", program, *arguments],
            env=os.environ | {"TERM": "xterm", "NO_COLOR": "", "PYTHONSAFEPATH": "1"} | (env or {}),
            encoding="utf-8",
            **usual | options,
        )
        self.started.append(process)
        return process

    def __call__(self, *arguments, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=120)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


@pytest.fixture
def shop(project):
    """One true tick and one false."""
    return project.write(SHOP)


@pytest.fixture
def fidelity(project):
    command = Command(project.root)
    yield command
    for process in command.started:
        with process:
            process.kill()
