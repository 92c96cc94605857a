import pytest

from fidelity.evidence.suites import go
from fidelity.evidence.suites.base import Workshop
from fidelity.model.errors import CannotRunError
from toolchains import use_go

# The standard library is built once for these tests, which is quicker without inlining.
QUICK = "-gcflags=all=-l"
MODULE = {"go.mod": "module example.com/shop\n\ngo 1.19\n"}
PRICES = {
    "prices/prices.go": """
        package prices

        func Double(n int) int { return n * 2 }

        var Halve = func(n int) int { return n / 2 }

        func Unused() int {
            return 0
        }
        """,
    "cart/cart.go": """
        package cart

        import "example.com/shop/prices"

        type Cart struct{}

        func (Cart) Total(n int) int {
            return prices.Double(n)
        }
        """,
    "cart/cart_test.go": """
        package cart

        import "testing"

        func TestTotal(t *testing.T) {
            t.Run("doubles it", func(t *testing.T) {
                if (Cart{}).Total(2) != 4 {
                    t.Fatal("wrong")
                }
            })
            for _, name := range []string{"made up"} {
                t.Run(name, func(t *testing.T) {
                    t.Errorf("got 3, want 4")
                })
            }
        }

        func TestLater(t *testing.T) { t.Skip() }
        """,
}


def package(name, body, imports='"testing"'):
    return {f"{name}/{name}_test.go": f"package {name}\n\nimport ({imports})\n\n{body}\n"}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("go-cache")


@pytest.fixture
def run(project, tmp_path, cache, monkeypatch):
    use_go(monkeypatch)
    monkeypatch.setenv("GOFLAGS", QUICK)

    def run(files=(), seconds=300, progress=lambda _: None):
        index = project.index()
        (suite,) = go.find(index)
        workshop = Workshop(
            index=index, scratch=tmp_path, cache=cache, seconds=seconds, progress=progress
        )
        return suite.run(workshop, files)

    return run


def statuses(results):
    return {case.id: case.status for case in results.cases}


def causes(results):
    return "\n".join(problem.cause for problem in results.problems)


def test_each_module_with_tests_is_a_suite(project):
    test, module = "package x\n", "module example.com/x\n"
    project.write(MODULE | {"tools/go.mod": module, "tools/deep/a_test.go": test})
    project.write({"testdata/go.mod": module, "testdata/a_test.go": test, "main.go": test})
    assert [suite.folder for suite in go.find(project.index())] == ["tools"]


def test_cases_are_placed_and_coverage_crosses_packages(project, run):
    project.write({f"backend/{path}": text for path, text in (MODULE | PRICES).items()}).commit()
    ended = []
    results = run(progress=ended.append)
    assert [(c.name, c.status, c.line, c.failed_at) for c in results.cases] == [
        ("TestTotal doubles_it", "passed", 6, 0),
        ("TestTotal made_up", "failed", 5, 13),
        ("TestLater", "skipped", 18, 0),
    ]
    assert {case.path for case in results.cases} == {"backend/cart/cart_test.go"}
    assert "got 3, want 4" in results.cases[1].message
    assert {project.index().symbol(ref).name for ref in results.covered} == {"Total", "Double"}
    assert (results.problems, ended) == ((), [1, 2, 3, 4])
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_only_the_packages_of_the_files_asked_for_run(project, run):
    project.write(MODULE | PRICES | package("other", "func TestOther(t *testing.T) {}"))
    assert statuses(run(["other/other_test.go"])) == {"TestOther": "passed"}


def test_what_does_not_build_fails_no_case_and_stops_no_other_package(project, run, monkeypatch):
    monkeypatch.setenv("GOFLAGS", f"{QUICK} -mod=mod")
    project.write(MODULE | PRICES | package("typo", "func TestTypo(t *testing.T) { nowhere() }"))
    project.write(package("wrong", "func TestWrong(t *testing.T) {}"))
    project.write({"wrong/wrong.go": "package wrong\n\nvar N int = nothing\n"})
    project.write({"needy/needy.go": 'package needy\n\nimport _ "example.invalid/lib"\n'}).commit()
    results = run()
    assert set(statuses(results)) == {"TestTotal/doubles_it", "TestTotal/made_up", "TestLater"}
    needy, wrong, typo = results.problems
    assert "example.invalid/lib" in needy.cause and "go mod" in needy.remedy
    assert "shop/wrong does not build" in wrong.cause
    assert "undefined: nowhere" in typo.cause
    assert results.covered
    assert project.git("status", "--porcelain") == ""


def test_a_panic_fails_its_own_test_and_says_nothing_of_the_rest(project, run):
    waits = "func TestWaits(t *testing.T) { t.Parallel() }"
    body = f"""
        func TestBefore(t *testing.T) {{}}
        {waits}
        func TestPanics(t *testing.T) {{ t.Run("inner", func(t *testing.T) {{ panic("boom") }}) }}
        func TestAfter(t *testing.T) {{}}
    """
    stray = (
        f'{waits}\nfunc TestStray(t *testing.T) {{ go func() {{ panic("stray") }}(); select {{}} }}'
    )
    project.write(MODULE | package("direct", body) | package("stray", stray))
    results = run()
    assert statuses(results) == {
        "TestBefore": "passed",
        "TestPanics/inner": "failed",
        "TestStray": "failed",
    }
    assert all("panic: " in case.message for case in results.cases if case.status == "failed")
    assert causes(results).count("were cut short: panic: ") == 2


def test_gos_own_timeout_fails_no_case(project, run, monkeypatch):
    monkeypatch.setenv("GOFLAGS", f"{QUICK} -timeout=1s")
    body = "func TestHangs(t *testing.T) { time.Sleep(time.Hour) }\nfunc TestAfter(t *testing.T) {}"
    project.write(MODULE | package("slow", body, '"testing"; "time"'))
    results = run()
    assert results.cases == ()
    assert "test timed out" in causes(results)


def test_a_run_that_is_stopped_keeps_the_cases_that_ended(project, run, monkeypatch):
    body = "func TestQuick(t *testing.T) {}\nfunc TestHangs(t *testing.T) { time.Sleep(time.Hour) }"
    project.write(MODULE | package("slow", body, '"testing"; "time"'))
    ended = []

    def wait(process, _):
        while (status := real_wait(process, 0.05)) is None and not ended:
            pass
        return status

    # The time runs out when the first test has ended, however slow the machine.
    real_wait = go.process.Process.wait
    monkeypatch.setattr(go.process.Process, "wait", wait)
    monkeypatch.setenv("GOFLAGS", f"{QUICK} -timeout=30s")
    results = run(progress=ended.append)
    assert statuses(results) == {"TestQuick": "passed"}
    assert "was stopped" in causes(results)


def test_a_module_that_go_cannot_read_cannot_run(project, run):
    project.write({"go.mod": "module example.com/shop\nnonsense\n"} | package("a", ""))
    with pytest.raises(CannotRunError, match="unknown directive"):
        run()


def test_without_go_it_cannot_run(project, run, monkeypatch, tmp_path):
    project.write(MODULE | PRICES)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CannotRunError, match="`go` could not be started"):
        run()
