"""The second process, which reads the code and keeps the ledger, changes nothing but the time."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks only on Linux")

CHECK = ("check", "--spec", "tasks.md")


def with_cores(count):
    return f"import os; os.sched_getaffinity = lambda _: range({count})\n"


def killed_in(module, function):
    return f"""{with_cores(2)}
import {module}
first, real = os.getpid(), {module}.{function}
def dying(*arguments, **options):
    if os.getpid() != first:
        open("../died", "w").close()
        os.kill(os.getpid(), 9)
    return real(*arguments, **options)
{module}.{function} = dying
"""


def test_the_report_and_the_record_are_those_of_one_core(shop, fidelity):
    shop.write({"notes.dat": b"\0", "README.md": "A shop."})
    reports, trees = [], []
    for cores in (1, 2):
        reports.append(fidelity.json(*CHECK, status=1, before=with_cores(cores)))
        trees.append(fidelity.json("show")["scorecard"]["tree"])
    assert (reports[0], trees[0]) == (reports[1], trees[1])


@pytest.mark.parametrize(
    "place",
    [
        ("fidelity.code.files", "Listing.__init__"),
        ("fidelity.code.extraction", "_from_the_tree"),
        ("fidelity.check.recording", "Keeper.recall"),
        ("fidelity.check.recording", "Keeper.prepare"),
        ("fidelity.ledger.sql.appending", "_blocks_filled"),
    ],
    ids=lambda place: place[1],
)
def test_if_it_dies_the_check_does_the_work(shop, fidelity, sqlite_ledger, place):
    report = fidelity.json(*CHECK, status=1, before=killed_in(*place))
    assert (shop.root.parent / "died").exists()
    assert report["ledger"]["recorded"]
    assert len(fidelity.json("log")["scorecards"]) == 1
    assert sqlite_ledger.fault() is None
    assert report == fidelity.json(*CHECK, status=1)


def test_a_check_with_much_to_parse_is_recorded_by_it_too(shop, fidelity, sqlite_ledger):
    shop.write({f"m{n}.py": f"# {'x' * 70}\n" * 400 + "def f(): pass\n" for n in range(12)})
    only_by_the_second = f"""{with_cores(2)}
from fidelity.check.remote_keeper import RemoteKeeper
del RemoteKeeper._keeper
"""
    report = fidelity.json(*CHECK, status=1, before=only_by_the_second)
    assert report["ledger"]["recorded"]
    assert len(fidelity.json("log")["scorecards"]) == 1
    assert report == fidelity.json(*CHECK, status=1, before=with_cores(1))


def test_a_refused_check_leaves_no_process_and_no_ledger(shop, fidelity, scratch_home):
    shop.write({f"m{n}.py": "def f(x):\n    return x\n" * 5_000 for n in range(8)})
    process = fidelity.start("check", "--spec", "absent.md", before=with_cores(2))
    process.communicate(timeout=120)  # Any process that is left holds these pipes open.
    assert process.returncode == 2
    assert not list(scratch_home.glob("ledger*"))
