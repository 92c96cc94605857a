from pathlib import Path

import pytest

from fidelity.brief.load import load_brief, parse_brief
from fidelity.model import limits
from fidelity.model.errors import BriefError


def test_several_briefs_are_read_together_and_each_file_once(project, tmp_path):
    project.write({"docs/a.md": "- [x] T1 One", "b.yml": "features: [{id: T1, description: Two}]"})
    outside = tmp_path / "c.txt"
    outside.write_text("Three")
    specs = [Path("docs/a.md"), project.root / "docs/../docs/a.md", project.root / "b.yml", outside]
    brief = load_brief(project.root, specs, "Four")
    assert brief.supplied
    assert brief.source == "docs/a.md, b.yml and 2 more"
    assert [(task.source.path, task.description) for task in brief.tasks] == [
        ("docs/a.md", "One"),
        ("b.yml", "Two"),
        (outside.resolve().as_posix(), "Three"),
        ("--brief", "Four"),
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "no deliverable"),
        (b"# Notes\n\nNothing here yet.\n", "no deliverable"),
        (b"\x89PNG\0\0", "binary"),
        ("- [x] One".encode("utf-16"), "UTF-16"),
        ("- [x] One\n- [x] Café".encode("latin-1"), "plan.md:2: this is not UTF-8"),
        (b"x" * (limits.BRIEF_BYTES + 1), "bytes"),
        (b"- [x] A\n" * (limits.BRIEF_TASKS + 1), "deliverables"),
        (b"- [x] " + b"a" * (limits.TASK_CHARACTERS + 1), "plan.md:1: this task is over"),
    ],
    ids="empty no-tasks binary utf-16 latin-1 huge many long".split(),
)
def test_unusable_files(project, content, said):
    project.write({"plan.md": content})
    with pytest.raises(BriefError, match=said) as raised:
        load_brief(project.root, [project.root / "plan.md"], None)
    assert raised.value.path == "plan.md" and raised.value.remedy


@pytest.mark.parametrize(
    ("name", "said"), [("gone.md", "no such file"), (".", "folder"), ("loop", "cannot be read")]
)
def test_paths_that_are_no_file(project, name, said):
    (project.root / "loop").symlink_to("loop")
    with pytest.raises(BriefError, match=said):
        load_brief(project.root, [project.root / name], None)


def test_blank_typed_text_is_refused(project):
    with pytest.raises(BriefError, match="--brief: the brief holds no deliverable"):
        load_brief(project.root, [], " ; ")


def test_an_old_revision_may_hold_no_task():
    assert parse_brief("tasks.md", b"# Soon").tasks == ()


def test_long_details_are_cut_with_a_warning():
    brief = parse_brief("a.md", b"- [x] A\n  - short\n  - " + b"a" * limits.TASK_CHARACTERS)
    assert brief.tasks[0].details == ("short",)
    assert brief.warnings == ("a.md:1: details past 8,000 characters were not read",)
