import pytest

from fidelity.brief.load import parse_brief
from fidelity.model import checks
from fidelity.model.brief import TaskType, key_of_text
from fidelity.model.errors import BriefError

ITEM = "deliverables:\n  - key: a\n    description: Add login\n"


def tasks(text):
    return parse_brief("spec.yaml", text.encode()).tasks


def check(fields):
    return f"{ITEM}    checks:\n      - {{{fields}}}\n"


def test_a_full_deliverable():
    (task,) = tasks("""name: tiers
deliverables:
  - key: 4.10
    description: >
      Low tiers
      are refused
    proposed: 95
    type: UI
    plugin: no
    checks:
      - {type: api_response, method: post, url: "http://localhost/x", optional: yes,
         expect: {status: 403, body: {ok: false, codes: [1, "2"]}}}
    limitation: {note: Not cached, proof: {type: log_line, command: [sleep, 1], pattern: off}}
""")
    assert (task.key, task.description, task.source.line) == ("4.10", "Low tiers are refused", 3)
    assert (task.proposed, task.task_type, task.plugin) == (95, TaskType.UI, "no")
    expect = checks.ExpectedResponse(status=403, body={"ok": False, "codes": [1, "2"]})
    assert task.checks == (
        checks.ApiResponse(method="POST", url="http://localhost/x", optional=True, expect=expect),
    )
    assert task.limitation.proof == checks.LogLine(command=("sleep", "1"), pattern="off")


def test_features_aliases_and_missing_keys():
    found = tasks(
        "features:\n- &a {id: x, description: A, proposed: 0}\n- {<<: *a, id: y}\n- description: B"
    )
    assert [(t.key, t.proposed) for t in found] == [("x", 0), ("y", 0), (key_of_text("B"), 100)]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ("type: health_check, url: 'http://localhost/up'", checks.HealthCheck),
        ("type: screenshot, url: 'http://localhost', baseline: a.png", checks.Screenshot),
        ("type: console, url: 'http://localhost', max_warnings: 2", checks.Console),
        ("type: test_result, tests: [test_a.py]", checks.SuiteResult),
        ("type: db_query, database: a.db, query: select 1, expect: {value: 1}", checks.DbQuery),
        ("type: code_grep, pattern: tier, paths: [src]", checks.CodeGrep),
        ("type: git_diff, since: main", checks.GitDiff),
        ("type: pod_status, selector: app=api", checks.PodStatus),
    ],
)
def test_check_types(fields, kind):
    assert type(tasks(check(fields))[0].checks[0]) is kind


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        (ITEM + "    proposed: [1\n\n\n", 4, "not valid YAML"),
        (ITEM + "    plugin: a: b\n", 4, "not valid YAML"),
        (ITEM + "\tplugin: a\n", 4, "not valid YAML"),
        (ITEM + "---\nname: b\n", 4, "single document"),
        (ITEM + "    plugin: \x07\n", 4, "U+0007"),
        (ITEM + "    propsed: 9\n", 4, "Did you mean `proposed`?"),
        ("deliverable: []\n", 1, "Did you mean `deliverables`?"),
        (ITEM + "    description: Again\n", 4, "given twice, first on line 3"),
        (ITEM + "  - {id: a, description: B}\n", 4, "duplicate key `a`, first used on line 2"),
        (ITEM + "    proposed: high\n", 4, "`proposed` must be a number"),
        (ITEM + "    proposed: true\n", 4, "`proposed` must be a number"),
        (ITEM + "    proposed: 101\n", 4, "at most 100"),
        (ITEM + "    proposed: nan\n", 4, "`proposed` must be a number"),
        (ITEM + "    type: endpont\n", 4, "Did you mean `endpoint`?"),
        (ITEM + "    plugin: [a]\n", 4, "must be one value, not a list"),
        (ITEM + "    plugin: !custom a\n", 4, "tag !custom"),
        (ITEM + "  - key: b\n", 4, "has no `description`"),
        ("- a\n", 1, "must be a mapping"),
        (check("type: logline"), 5, "Did you mean `log_line`?"),
        (check("pattern: a"), 5, "has no `type`"),
        (check("type: log_line, pattern: a"), 5, "exactly one of"),
        (check("type: code_grep, pattern: '('"), 5, "not a regular expression"),
        (check("type: console, url: localhost"), 5, "must start with http"),
        (check("type: git_diff, optional: maybe"), 5, "true or false"),
        ("name: &a [*a]\n", 1, "nested"),
    ],
)
def test_mistakes_name_their_line(text, line, said):
    with pytest.raises(BriefError) as raised:
        tasks(text)
    assert (raised.value.path, raised.value.line) == ("spec.yaml", line)
    assert said in f"{raised.value.problem} {raised.value.remedy}"


def test_an_alias_bomb_is_refused():
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(9)]
    with pytest.raises(BriefError, match="aliases expand"):
        tasks("\n".join([f"a0: &a0 {'x' * 100}", *levels]))


def test_endless_nesting_is_refused():
    with pytest.raises(BriefError, match="nested"):
        tasks("- " * 5000)
