import textwrap
from pathlib import Path

import pytest

from fidelity.brief.load import load_brief, parse_brief


def tasks(text, path="spec.md"):
    return parse_brief(path, textwrap.dedent(text).removeprefix("\n").encode()).tasks


def test_bullets_numbers_and_demands():
    found = tasks("""
        # Notes
        People lose notes. The app SHALL sync them, e.g. hourly.

        - Search notes
          - by tag
        - Export:
          - as PDF
        - ❌ Share notes

        1. Print a note

        ## Out of scope
        - Billing
    """)
    assert [(t.source.line, t.description, t.details, t.proposed) for t in found] == [
        (2, "The app SHALL sync them, e.g. hourly", (), 100),
        (4, "Search notes", ("by tag",), 100),
        (7, "as PDF", (), 100),
        (8, "Share notes", (), 0),
        (10, "Print a note", (), 100),
    ]


def test_labelled_requirements_stand_alone():
    found = tasks("""
        - As a user I want things
        - **FR-001**: System MUST store notes

        | ID | Requirement |
        |---|---|
        | NFR-2 | Answer in a second |
        ## Review & Acceptance Checklist
        - [x] No implementation details
    """)
    assert [(t.key, t.description) for t in found] == [
        ("FR-001", "System MUST store notes"),
        ("NFR-2", "Answer in a second"),
    ]


def test_openspec_requirements():
    (task,) = tasks("""
        ## ADDED Requirements
        ### Requirement: Note export
        The system SHALL export notes.
        #### Scenario: Empty
        - **WHEN** there are none
        ## REMOVED Requirements
        ### Requirement: Fax
    """)
    assert (task.source.line, task.description) == (2, "Note export")
    assert task.details == ("The system SHALL export notes.", "WHEN there are none")


def test_kiro_acceptance_criteria():
    (task,) = tasks("""
        ### Requirement 2
        **User Story:** As a user, I want export
        #### Acceptance Criteria
        1. WHEN asked THEN the system SHALL export
    """)
    assert (task.key, task.description) == ("2.1", "WHEN asked THEN the system SHALL export")
    assert task.context == ("User Story: As a user, I want export",)


def test_a_text_file_is_read_by_line():
    wrapped = "Users must be able to export every note that they have ever written"
    found = tasks(f"Needs:\nlogin page\nlogout page\n{wrapped}\nas a PDF.\n", "brief.txt")
    assert [(t.source.line, t.description) for t in found] == [
        (2, "login page"),
        (3, "logout page"),
        (4, f"{wrapped} as a PDF"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "a CLI with init, add and list commands",
            [f"a CLI with `{name}` command" for name in ("init", "add", "list")],
        ),
        ("Add login and signup pages", ["Add login page", "Add signup page"]),
        ("Add a login page and a search endpoint", ["Add a login page and a search endpoint"]),
        ("an API with paging, and retries", ["an API with paging", "an API with retries"]),
        ("a board with drag and drop", ["a board with drag and drop"]),
        ("Sign in with email and password", ["Sign in with email and password"]),
        (
            "Add a.py. Serve GET /b; run `x; y`\n- Log",
            ["Add a.py", "Serve GET /b", "run `x; y`", "Log"],
        ),
        ("Read and write files", ["Read and write files"]),
        ("添加登录。添加注销；导出", ["添加登录", "添加注销", "导出"]),
    ],
)
def test_typed_briefs(text, expected):
    brief = load_brief(Path(), [], text)
    assert [task.description for task in brief.tasks] == expected
    assert {(task.source.path, task.proposed) for task in brief.tasks} == {("--brief", 100)}
