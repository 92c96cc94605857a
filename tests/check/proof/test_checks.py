"""A brief's checks, from the YAML to the grade."""

import json
import socket

import psutil
import pytest

from ports import free_port

SERVER = """
    import http.server, os, subprocess, sys

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            with open("app.log", "a") as log:
                print("served", self.path, self.headers.get("X-Api-Key"), file=log)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(str(self.headers).encode())

    daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
    print(os.getpid(), daemon.pid, file=open("../pids", "w"), flush=True)
    http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
    """


def brief(*checks, description="Ask operations to try it", **top):
    task = {"key": "a", "description": description, "checks": checks}
    return {"brief.yaml": json.dumps({"deliverables": [task], **top})}


def printing(code, pattern="done", **fields):
    return {"type": "log_line", "command": ["python", "-c", code], "pattern": pattern, **fields}


PASSES, FAILS = printing("print('done')"), printing("print('no')")
NO_PROGRAM = {"type": "log_line", "command": ["no-such-program"], "pattern": "x"}
GREP = {"type": "code_grep", "pattern": "def shipping"}


@pytest.mark.parametrize(
    ("checks", "grade", "said"),
    [
        ([PASSES], "PASS", ""),
        ([PASSES, FAILS], "FAIL", "never printed `done`"),
        ([PASSES, FAILS | {"optional": True}], "PARTIAL", "never printed"),
        ([PASSES, NO_PROGRAM], "NOT_TESTED", "Install it"),
        ([PASSES, NO_PROGRAM | {"optional": True}], "PASS", "Install it"),
        ([printing("import absent")], "NOT_TESTED", "No module named"),
        ([printing("import time; time.sleep(600)", timeout=0.5)], "NOT_TESTED", "nor ended"),
        ([printing("while 1: print('x' * 999)", timeout=0.5)], "NOT_TESTED", "nor ended"),
        ([printing("print('x\\n' * 10**6, 'done', '\\nx' * 10**6)")], "PASS", ""),
        ([printing("print('done'); import time; time.sleep(600)", timeout=1)], "PASS", ""),
        ([PASSES | {"command": ["python", "crash.py"]}], "FAIL", "ZeroDivisionError"),
        ([PASSES | {"command": ["cat", "absent.log"]}], "NOT_TESTED", "could not read the log"),
        ([{"type": "log_line", "file": "old.log", "pattern": "done"}], "NOT_TESTED", "not written"),
        ([GREP], "NOT_TESTED", "shows it running"),
        ([GREP | {"pattern": "only in the brief"}], "FAIL", "is not in the code"),
        ([GREP | {"paths": ["**/prices.py"]}], "FAIL", "is not in"),
        ([{"type": "git_diff", "since": "HEAD", "paths": ["old.log"]}], "NOT_TESTED", "running"),
        ([{"type": "git_diff", "since": "HEAD", "paths": ["post.py"]}], "FAIL", "nothing in"),
        ([{"type": "git_diff"}], "NOT_TESTED", "no revision"),
        ([{"type": "test_result", "command": ["false"]}], "FAIL", "`false` fails"),
        ([{"type": "test_result", "command": ["echo", "1..1\nok 1 - a"]}], "PASS", ""),
        ([{"type": "test_result", "command": ["echo", "1..1\nnot ok 1 - a"]}], "FAIL", "`a`"),
        ([{"type": "test_result", "report": "junit.xml"}], "NOT_TESTED", "is a claim"),
        ([{"type": "test_result", "tests": ["test_post.py::test_a"]}], "PASS", ""),
        ([{"type": "test_result", "tests": ["test_z*"]}], "NOT_TESTED", "no test is called"),
    ],
)
def test_grades(prices, checked, checks, grade, said):
    prices.commit().write(
        {
            "old.log": "done\n",
            "crash.py": "print('done' + str(1 / 0))",
            "junit.xml": "<testsuite><testcase name='a'/></testsuite>",
            "test_post.py": "from post import *\ndef test_a(): assert shipping(1) == 7",
        }
    )
    card = checked(brief(*checks))
    assert card.grades == grade
    assert said in card.needs("a")


def test_the_running_product_overrules_the_code_and_a_grep_does_not(prices, checked):
    missing = "Implement `refund_order` in orders.py"
    assert checked(brief(GREP, description=missing)).grades == "FAIL"
    task = checked(brief(PASSES, description=missing))["a"]
    assert (task.judgement.finding, task.graded.grade, task.graded.implemented) == (
        "missing",
        "PASS",
        100,
    )


@pytest.mark.parametrize(
    ("proof", "grade"), [(PASSES, "HONEST_GAP"), (FAILS, "NOT_TESTED"), (GREP, "NOT_TESTED")]
)
def test_a_limitation_needs_proof_that_runs(prices, checked, proof, grade):
    task = {"description": "Ask legal about it", "limitation": {"note": "Later", "proof": proof}}
    assert checked({"brief.yaml": json.dumps({"deliverables": [task]})}).grades == grade


def test_nothing_is_run_without_being_asked(prices, checked):
    card = checked(brief(printing("open('ran', 'w')")), run=False)
    assert "Use --run" in card.needs("a")
    assert not (prices.root / "ran").exists()


@pytest.fixture
def served(project):
    port = free_port()
    project.write({"server.py": SERVER, "app.log": "planted\n"})
    return f"http://127.0.0.1:{port}", {"start": "python server.py", "env": {"PORT": str(port)}}


def have_ended(project):
    pids = map(int, (project.root.parent / "pids").read_text().split())
    alive = [psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)]
    return all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@pytest.mark.parametrize(("pattern", "grade"), [("served /a", "PASS"), ("planted", "NOT_TESTED")])
def test_the_app_is_started_and_stopped_with_its_daemons(project, checked, served, pattern, grade):
    url, app = served
    log = {"type": "log_line", "file": "app.log", "pattern": pattern, "timeout": 0.3}
    card = checked(brief(log, {"type": "api_response", "url": f"{url}/a"}, app=app))
    assert (card.grades, card.warnings) == (grade, "")
    assert have_ended(project)


@pytest.mark.parametrize("signal", [2, 15, 9])
def test_the_app_does_not_outlive_a_check_that_is_killed(project, fidelity, served, signal):
    url, app = served
    kills = f"os.kill(int(open('../ours').read()), {signal})"
    waits = printing(f"import os, time; {kills}; time.sleep(600)")
    project.write(brief(waits, app=app | {"ready": url}))
    noted = "import os; print(os.getpid(), file=open('../ours', 'w'), flush=True)"
    assert fidelity("check", "--spec", "brief.yaml", "--run", before=noted).returncode in (130, -9)
    pids = map(int, (project.root.parent / "pids").read_text().split())
    psutil.wait_procs([psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)], 5)
    assert have_ended(project)


@pytest.mark.parametrize(
    ("start", "said"),
    [("python -c 'import absent'", "No module named"), ("sleep 600", "not ready in 1 s")],
)
def test_an_app_that_does_not_start_tests_nothing(checked, served, start, said):
    url, _ = served
    card = checked(brief({"type": "health_check", "url": url}, app={"start": start, "timeout": 1}))
    assert card.grades == "NOT_TESTED"
    assert said in card.needs("a")


def test_a_stranger_on_the_apps_port_is_not_taken_for_it(checked, served):
    url, app = served
    with socket.create_server(("127.0.0.1", int(app["env"]["PORT"]))):
        assert "listens at" in checked(brief({"type": "health_check", "url": url}, app=app)).needs(
            "a"
        )


def test_no_credential_reaches_a_report_or_the_ledger(project, fidelity, served, scratch_home):
    url, app = served
    request = {
        "type": "api_response",
        "url": url.replace("//", "//me:inurlsecret@") + "/?token=inquerysecret",
        "headers": {"X-Api-Key": "inheadersecret"},
        "expect": {"status": 404},
    }
    log = {"type": "log_line", "file": "app.log", "pattern": "served"}
    leak = printing(
        "import os; print('done', os.environ['SHOP_TOKEN'], os.environ.get('FIDELITY_X'))"
    )
    project.write(brief(request, log, leak, app=app))
    env = {"SHOP_TOKEN": "inenvsecret", "FIDELITY_X": "ourownsecret"}
    check = ("check", "--spec", "brief.yaml", "--all")
    said = fidelity(*check, "--run", "--format", "json", env=env).stdout
    assert [one["outcome"] for one in json.loads(said)["deliverables"][0]["evidence"]] == [
        "failed",
        "passed",
        "passed",
    ]
    for form in ("text", "markdown", "html", "sarif"):
        report = fidelity(*check, "--format", form).stdout
        assert "404" in report
        said += report
    said += fidelity("show", "--task", "a").stdout
    stored = b"".join(file.read_bytes() for file in scratch_home.glob("ledger*"))
    for word in ("inurl", "inquery", "inheader", "inenv", "ourown"):
        assert word not in said
        assert word.encode() not in stored


@pytest.mark.parametrize(
    ("said", "grade"),
    [
        ("1 skipped in 0.01s", "NOT_TESTED"),
        ("Ran 2 tests in 0.1s\n\nOK (skipped=2)", "NOT_TESTED"),
        ("Ran 2 tests in 0.1s\n\nOK (skipped=1)", "PASS"),
        ("3 passed, 1 skipped in 0.01s", "PASS"),
    ],
)
def test_a_command_that_skips_every_test_proves_nothing(prices, checked, said, grade):
    check = {"type": "test_result", "command": ["echo", said]}
    assert checked(brief(check)).grades == grade


def test_credentials_that_a_command_prints_back_are_taken_out(prices, checked):
    script = """echo "bad $1, {'Cookie': 'a=incookie'}, session_id=insession1"; exit 1"""
    (prices.root / "login.sh").write_text(script.replace("$1", "$2"))
    check = {"type": "test_result", "command": ["sh", "login.sh", "--password", "inargument"]}
    seen = repr(checked(brief(check))["a"].evidence[0].observation)
    assert "bad [REDACTED]" in seen
    assert not any(secret in seen for secret in ("inargument", "incookie", "insession"))
