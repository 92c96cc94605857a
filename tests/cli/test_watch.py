import json
import queue
import signal
import threading

import pytest

from fidelity.check.request import Request
from fidelity.check.watch import Watch

WATCH = ("check", "--spec", "tasks.md", "--watch", "--format", "json")
PATIENCE = 60
QUIET = 0.8


def lines_of(stream):
    lines = queue.Queue()
    threading.Thread(target=lambda: list(map(lines.put, stream)), daemon=True).start()
    return lines


def save(file, text):
    """As an editor does, so that no check sees half a file."""
    draft = file.parent.parent / "draft"
    draft.write_text(text)
    draft.replace(file)


def test_each_change_gives_a_line_and_an_error_does_not_end_the_watch(shop, fidelity):
    process = fidelity.start(*WATCH)
    lines = lines_of(process.stdout)

    def next_report():
        return json.loads(lines.get(timeout=PATIENCE))

    assert next_report()["counts"]["false_claims"] == 1
    save(shop.root / "fidelity.toml", "[scoring\n")
    assert next_report()["error"]["path"] == "fidelity.toml"
    save(shop.root / "fidelity.toml", "[scoring]\nceiling = 70\n")
    assert next_report()["policy"]["ceiling"] == 70
    code = (shop.root / "shop.py").read_text()
    working = "return -sum(float(price) for price in order.split(','))"
    save(shop.root / "shop.py", code.replace("raise NotImplementedError", working))
    assert next_report()["counts"]["false_claims"] == 0
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 130
    assert "Traceback" not in process.stderr.read()


@pytest.mark.parametrize("redirected", [False, True])
def test_its_own_report_and_ignored_files_start_no_check(shop, fidelity, redirected):
    shop.write({".gitignore": "build/\n"}).commit()
    home = {"FIDELITY_HOME": str(shop.root / "home")}
    with (shop.root / "report.json").open("w") as report:
        if redirected:
            process = fidelity.start(*WATCH, stdout=report, env=home)
        else:
            process = fidelity.start(*WATCH, "--output", "other.json", env=home)
    checks = lines_of(process.stderr)
    assert checks.get(timeout=PATIENCE).startswith("Checked at")
    shop.write({"build/out.py": "x = 1", "node_modules/a/index.js": "1"}).git("tag", "v1")
    with pytest.raises(queue.Empty):
        checks.get(timeout=QUIET * 2)
    shop.write({"new/module.py": "x = 1"})
    assert checks.get(timeout=PATIENCE).startswith("Checked at")


def test_the_watch_ends_when_its_reader_leaves(shop, fidelity):
    process = fidelity.start(*WATCH)
    process.stdout.close()
    assert process.wait(PATIENCE) == 1
    assert process.stderr.read() == ""


def waiting(watch):
    thread = threading.Thread(target=watch.wait, daemon=True)
    thread.start()
    return thread


def test_a_change_during_a_check_is_not_lost(shop):
    watch = Watch(Request(project=shop.root), lambda _: False)
    (shop.root / "shop.py").unlink()
    thread = waiting(watch)
    thread.join(PATIENCE)
    assert not thread.is_alive()


@pytest.mark.parametrize("plan", ["../plan.md", "private/plan.md"])
def test_a_named_plan_is_watched_wherever_it_lies(shop, plan):
    shop.write({".gitignore": "private/", "fidelity.toml": 'spec = "private/plan.md"', plan: "a"})
    (shop.root / "loop").symlink_to(shop.root)
    request = Request(project=shop.root, specs=(shop.root / "../plan.md",))
    thread = waiting(Watch(request, lambda _: False))
    thread.join(QUIET)
    assert thread.is_alive()
    shop.write({plan: "changed"})
    thread.join(PATIENCE)
    assert not thread.is_alive()
