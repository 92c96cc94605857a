import os
import sys
from pathlib import Path

import pytest

from fidelity.check.request import Recording, Request
from fidelity.check.run import check

PRICES = {
    "tasks.md": """
        - [x] T1 Implement net_price() in prices.py
        - [x] T2 Implement discount() in prices.py
        - [x] T3 Implement shipping() in post.py
        """,
    "prices.py": """
        from rates import TAX


        def net_price(gross):
            return round(gross / (1 + TAX), 2)


        def discount(gross, percent):
            return net_price(gross) * (1 - percent / 100)
        """,
    "rates.py": "TAX = 0.2\n",
    "post.py": "def shipping(weight):\n    return 5 + 2 * weight\n",
    "main.py": """
        import sys

        from post import shipping
        from prices import discount

        if __name__ == "__main__":
            print(discount(float(sys.argv[1]), 10) + shipping(1))
        """,
}


@pytest.fixture(autouse=True)
def our_python_first(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("CI", raising=False)


@pytest.fixture
def prices(project):
    return project.write(PRICES)


class Card:
    def __init__(self, reading):
        self.reading = reading
        self.warnings = " ".join(reading.warnings)
        self._tasks = {one.task.key: one for one in reading.deliverables}
        self.grades = " ".join(one.graded.grade for one in reading.deliverables)

    def __getitem__(self, key):
        return self._tasks[key]

    def needs(self, key):
        return " ".join(self[key].needs)


@pytest.fixture
def checked(project):
    def run(files={}, *, run=True, **options):  # noqa: B006
        project.write(files)
        spec = next(filter(Path.exists, (project.root / n for n in ("brief.yaml", "tasks.md"))))
        request = Request(
            project=project.root, specs=(spec,), run=run, recording=Recording(), **options
        )
        return Card(check(request))

    return run
