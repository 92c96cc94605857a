import re
from pathlib import Path

from fidelity.model import limits


def test_every_limit_is_documented_with_its_value():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    documented = {
        name: int(value.replace(",", ""))
        for name, value in re.findall(r"^\| `(\w+)` \| ([\d,]+) ", page, re.MULTILINE)
    }
    assert documented == {name: value for name, value in vars(limits).items() if name.isupper()}
