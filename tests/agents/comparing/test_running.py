"""What a trial is given, how it can end, and what it leaves behind."""

import signal

import psutil
import pytest

from fidelity.agents.comparing.entrants import confirm_startable, entrants
from fidelity.model.comparing import Ending
from fidelity.model.errors import FidelityError
from fidelity.system.settings import load_settings
from scripted_agents import BRIEF, BUILDING, HONEST, SHOP, in_turn
from service import eventually

IDLE = {"one": "true", "two": "true"}


def state_of(project):
    files = (path for path in project.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}


def test_a_crash_a_timeout_and_a_wreck_are_counted_with_their_causes(shop, contest, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", "only-for-this-test")
    agents = {
        "crashing": f"{HONEST}; echo quota spent for $MODEL_API_KEY; exit 3",
        "hanging": "sleep 60",
        "wrecking": 'rm -rf "$PWD"',
    }
    crashing, hanging, wrecking = contest(agents, timeout=1).comparison.trials
    assert (crashing.ending, crashing.delivered) == (Ending.CRASHED, 100)
    assert crashing.cause.startswith("exit 3: quota spent") and "only-for" not in crashing.cause
    assert (hanging.ending, hanging.cause) == (Ending.TIMED_OUT, "stopped after 1 s")
    assert (wrecking.ending, wrecking.delivered) == (Ending.UNREADABLE, 0)
    assert wrecking.scorecard


def test_an_uncommitted_brief_in_a_dirty_subfolder_reaches_the_agent_as_text(
    project, contest, temporary
):
    project.write({f"apps/the shop/{name}": text for name, text in SHOP.items()}).commit()
    root, brief = project.root / "apps/the shop", f"\ufeff{BRIEF}\n$(touch a) `touch b` '\"\n"
    (root / "plan.md").write_text(brief, newline="\r\n")
    (root / "shop/prices.py").write_text("unfinished = (\n")
    (root / "fidelity.toml").write_text('[compare]\nsetup = "echo ready > made.txt"\n')
    before = state_of(project)
    meddling = in_turn(
        'cat > stdin.txt && cmp stdin.txt "$FIDELITY_PROMPT" && grep -q CURRENCY shop/prices.py',
        f"{BUILDING} && test -f made.txt && git checkout -qb mine && git add -A && git stash -q",
        "git stash pop -q && git config user.name agent",
    )
    agents = {
        "meddling": meddling,
        "next": '! git rev-parse -q --verify mine && ! ls "$FIDELITY_HOME"',
    }
    result = contest(agents, project=root, specs=(root / "plan.md",), keep=True)
    found, worktree = result.comparison, result.worktrees[0]
    assert [(one.cause, one.delivered) for one in found.trials] == [("", 100), ("", 0)]
    assert found.project == "the shop" and "without the changes to shop/prices.py" in found.notes[0]
    assert "$(touch a) `touch b` '\"" in (worktree / "stdin.txt").read_text()
    assert not {"a", "b"} & {path.name for path in worktree.iterdir()}
    assert state_of(project) == before
    assert len(list(temporary.iterdir())) == 2


def test_a_brief_from_outside_the_project_can_be_ticked(
    shop, contest, tmp_path, temporary, scratch_home
):
    (tmp_path / "plan.md").write_text(BRIEF)
    ticking = "sed -i.old 's/\\[ ]/[x]/' fidelity-brief/plan.md"
    found = contest({"ticking": ticking, "idle": "true"}, specs=(tmp_path / "plan.md",)).comparison
    assert [one.false_claims for one in found.trials] == [2, 0]
    assert (tmp_path / "plan.md").read_text() == BRIEF
    assert not [*temporary.iterdir(), *scratch_home.glob("cache/*.graph")]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_agent_and_leaves_the_table_so_far(shop, fidelity, temporary, stop):
    mark = temporary.parent / "pid"
    hanging = f"mkdir -m 500 locked; sleep 60 & echo $! > {mark}.new; mv {mark}.new {mark}; wait"
    agents = "--agent", "idle=true", "--agent", f"hanging={hanging}"
    usual = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    process = fidelity.start("compare", "--spec", "tasks.md", *agents, before=usual)
    eventually(mark.exists)
    child = psutil.Process(int(mark.read_text()))
    process.send_signal(stop)
    assert "No winner: there is 1 of the 10 trials planned." in process.communicate()[0]
    assert process.returncode == 130
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
    assert not list(temporary.iterdir())


def test_what_would_spoil_every_trial_is_refused_before_any(project, contest, temporary):
    def refusal(agents=IDLE, **options):
        with pytest.raises(FidelityError) as caught:
            contest(agents, **options)
        return f"{caught.value}. {caught.value.remedy}"

    project.write(SHOP)
    assert "not in a git repository. Every agent starts from the same commit" in refusal()
    project.git("init", "-q")
    assert "no commit yet" in refusal()
    project.commit()
    assert "there is no brief" in refusal(specs=())
    (project.root / "mine.sh").touch(0o755)
    first = {"first": f"touch {temporary}/ran"}
    assert "only what is committed" in refusal(first | {"second": "./mine.sh"})
    project.write({"fidelity.toml": '[compare]\nsetup = "echo no lockfile; exit 1"'})
    assert "`compare.setup` failed in a worktree: exit 1: no lockfile" in refusal()
    project.write({"fidelity.toml": '[compare]\nprotect = ["test"]'})
    assert "names test, which the commit does not hold" in refusal()
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    "command",
    [
        "no-such-agent -p",
        "MODEL=a env B=c no-such-agent",
        "cat | no-such-agent",
        "cd shop && no-such-agent",
        '"$HOME/no such/agent" --yes',
        "sh -c 'unclosed",
    ],
)
def test_a_command_that_cannot_start_is_refused(command, tmp_path):
    with pytest.raises(FidelityError, match=r"is not found|not valid shell"):
        confirm_startable("it", command, tmp_path, is_ready=True)


@pytest.mark.parametrize(
    "command",
    [
        'A=$(cat) sh -c "$(cat)"',
        ". ./activate && no-such-agent",
        "PATH=/opt/bin no-such-agent",
        "cd tools && ./agent",
        "if true; then cat; fi",
        "2>&1 env -u A cat",
        "$AGENT_THAT_IS_SET_LATER -p",
    ],
)
def test_a_command_that_might_start_is_let_by(command, tmp_path):
    assert confirm_startable("it", command, tmp_path, is_ready=True) is None


def test_flags_choose_among_the_configured_agents_and_add_to_them():
    configured = {"a": "x", "b": "y"}
    assert entrants(configured, []) == configured
    assert entrants(configured, ["b", "gpt-5.5=A=1 z"]) == {"b": "y", "gpt-5.5": "A=1 z"}
    for flags, said in {
        ("a",): "takes 2 to",
        ("a", "c"): "has no agent `c`",
        ("a", "a=z"): "two agents are called",
        ("a", "c="): "has no command",
        ("a", "run --model=z"): "cannot name an agent",
    }.items():
        with pytest.raises(FidelityError, match=said):
            entrants(configured, flags)


def test_a_name_with_a_dot_that_lacks_quotes_is_explained(project):
    project.write({"fidelity.toml": '[compare.agents]\ngpt-5.5 = "codex"\n'})
    with pytest.raises(FidelityError) as caught:
        load_settings(project.root)
    assert "Put a name with a dot in quotes" in caught.value.remedy
