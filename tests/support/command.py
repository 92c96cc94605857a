import json
import os
import subprocess
import sys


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

    def json(self, *arguments, status=0, **options):
        done = self(*arguments, "--format", "json", **options)
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)
