import re

import pytest

from fidelity.evidence.suites import cargo
from fidelity.evidence.suites.base import Workshop
from fidelity.evidence.suites.libtest import Transcript
from fidelity.model.errors import CannotRunError
from toolchains import use_cargo, use_llvm_tools

TESTED = "#[test]\nfn works() { assert!(1 + 1 == 2) }\n"


def manifest(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


SHOP = {
    "Cargo.toml": manifest("shop"),
    "src/lib.rs": """
        pub mod cart;

        /// ```
        /// assert_eq!(shop::double(2), 4);
        /// ```
        pub fn double(n: i32) -> i32 { n * 2 }

        pub fn unused() -> i32 { 0 }

        #[cfg(test)]
        mod tests {
            #[test]
            fn works() { assert_eq!(super::double(1), 2); }
        }
        """,
    "src/cart.rs": """
        pub struct Cart;

        impl Cart {
            pub fn total<T: Into<i32>>(&self, n: T) -> i32 {
                crate::double(n.into())
            }

            pub fn never<T>(&self, _: T) {}
        }

        #[cfg(test)]
        mod tests {
            #[test]
            fn works() {
                println!("test forged ... ok");
                assert_eq!(super::Cart.total(2), 5);
            }

            #[test]
            #[ignore = "later"]
            fn later() {}
        }
        """,
    "tests/outside.rs": '#[test]\n#[should_panic]\nfn panics() { panic!("meant") }\n',
}


@pytest.fixture
def run(project, tmp_path, monkeypatch):
    use_cargo(monkeypatch)

    def run(seconds=300, progress=lambda _: None):
        index = project.index()
        (suite,) = cargo.find(index)
        workshop = Workshop(
            index=index, scratch=tmp_path, cache=tmp_path / "c", seconds=seconds, progress=progress
        )
        return suite.run(workshop)

    return run


def statuses(results):
    return {case.id: case.status for case in results.cases}


def causes(results):
    return "\n".join(problem.cause for problem in results.problems)


def test_each_workspace_with_tests_is_a_suite(project):
    project.write({"rs/Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nexclude = ["fuzz"]\n'})
    for folder in ("rs/crates/a", "rs/crates/b", "rs/fuzz", "alone"):
        project.write({f"{folder}/Cargo.toml": manifest("x"), f"{folder}/src/lib.rs": TESTED})
    project.write({"untested/Cargo.toml": manifest("y"), "untested/src/lib.rs": "pub fn f() {}"})
    assert [suite.folder for suite in cargo.find(project.index())] == ["alone", "rs", "rs/fuzz"]


@pytest.mark.parametrize(
    ("lists", "suite"),
    [
        ('members = ["crates/*"]\nexclude = ["crates/a*"]', ""),
        ('members = ["crates/*"]\nexclude = ["./crates/"]', "crates/a"),
    ],
)
def test_a_workspace_excludes_by_folder_and_not_by_glob(project, lists, suite):
    project.write({"Cargo.toml": f"[workspace]\n{lists}\n"})
    project.write({"crates/a/Cargo.toml": manifest("a"), "crates/a/src/lib.rs": TESTED})
    assert [one.folder for one in cargo.find(project.index())] == [suite]


@pytest.mark.parametrize(
    ("pointer", "suite"), [("../hub/", "hub"), ("..", ""), ("../../elsewhere", "a")]
)
def test_a_package_belongs_to_the_workspace_that_it_points_to(project, pointer, suite):
    project.write(dict.fromkeys(("Cargo.toml", "hub/Cargo.toml"), "[workspace]\n"))
    project.write({"a/Cargo.toml": f'[package]\nname = "a"\nworkspace = "{pointer}"\n'})
    project.write({"a/inner/Cargo.toml": manifest("inner"), "a/inner/src/lib.rs": TESTED})
    inner = "a/inner" if suite == "a" else suite
    assert [one.folder for one in cargo.find(project.index())] == [inner]
    project.write({"a/src/lib.rs": TESTED})
    assert {one.folder for one in cargo.find(project.index())} == {suite, inner}


def test_a_member_beside_its_workspace_is_run_without_a_lockfile(project, run):
    project.write({"hub/Cargo.toml": '[workspace]\nmembers = ["../a"]\n'})
    package = '[package]\nname = "a"\nversion = "0.1.0"\nworkspace = "../hub"\n'
    project.write({"a/Cargo.toml": package, "a/src/lib.rs": TESTED}).commit()
    assert [(case.path, case.status) for case in run().cases] == [("a/src/lib.rs", "passed")]
    assert project.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("lock", ["missing", "stale", "current"])
def test_cases_are_placed_and_no_file_changes(project, run, lock):
    project.write({f"rs/{path}": text for path, text in SHOP.items()})
    if lock != "missing":
        version = "0.1.0" if lock == "current" else "0.0.1"
        locked = f'version = 3\n\n[[package]]\nname = "shop"\nversion = "{version}"\n'
        project.write({"rs/Cargo.lock": locked})
    project.commit()
    ended = []
    results = run(progress=ended.append)
    assert sorted((c.path, c.line, c.name, c.status, c.failed_at) for c in results.cases) == [
        ("rs/src/cart.rs", 14, "cart tests works", "failed", 16),
        ("rs/src/cart.rs", 21, "cart tests later", "skipped", 0),
        ("rs/src/lib.rs", 3, "src/lib.rs - double (line 3)", "passed", 0),
        ("rs/src/lib.rs", 13, "tests works", "passed", 0),
        ("rs/tests/outside.rs", 3, "panics", "passed", 0),
    ]
    assert "right: 5" in next(case.message for case in results.cases if case.status == "failed")
    assert ended[-1] == 5
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_without_llvms_tools_the_cases_still_come(project, run, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    project.write({"Cargo.toml": manifest("shop"), "src/lib.rs": TESTED})
    results = run()
    assert (statuses(results), results.covered) == ({"works": "passed"}, None)
    (problem,) = results.problems
    assert "rustup component add llvm-tools" in problem.remedy


def test_what_does_not_build_fails_no_case_and_stops_no_other_program(project, run):
    project.write({"Cargo.toml": '[workspace]\nmembers = ["a", "b"]\n'})
    project.write({"a/Cargo.toml": manifest("a"), "a/src/lib.rs": TESTED})
    project.write({"a/tests/typo.rs": "#[test]\nfn typo() { nowhere() }\n"})
    project.write({"b/Cargo.toml": manifest("b"), "b/src/main.rs": f"fn main() {{}}\n{TESTED}"})
    results = run()
    assert [(case.path, case.status) for case in results.cases] == [
        ("a/src/lib.rs", "passed"),
        ("b/src/main.rs", "passed"),
    ]
    assert re.search(r"typo does not build: .*`nowhere`", causes(results))


def test_a_missing_crate_is_not_downloaded(project, run):
    needs = '[dependencies]\nleft-out = "1"\n'
    project.write({"Cargo.toml": manifest("shop", needs), "src/lib.rs": TESTED})
    with pytest.raises(CannotRunError, match="left-out") as caught:
        run()
    assert "cargo fetch" in caught.value.remedy


def test_an_abort_says_nothing_of_the_tests_that_had_not_ended(project, run, monkeypatch):
    monkeypatch.setenv("RUST_TEST_THREADS", "1")
    source = """
        #[test] fn a_noisy() { std::process::Command::new("echo").arg("hi").status().unwrap(); }
        #[test] fn b_aborts() { std::process::abort() }
        #[test] fn c_after() {}
    """
    project.write({"Cargo.toml": manifest("shop"), "src/lib.rs": source})
    results = run()
    assert statuses(results) == {"a_noisy": "passed"}
    assert "src/lib.rs were cut short after 1 of 3: signal: 6" in causes(results)


def test_results_that_do_not_add_up_are_not_believed():
    transcript = Transcript()
    for line in (
        "     Running unittests src/lib.rs (target/shop-1)",
        "running 1 test",
        "test of_a_child_process ... ok",
        "test own ... ok",
        "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out",
    ):
        transcript.add(line)
    assert not transcript.harnesses[0].adds_up


def test_a_build_with_no_time_left_cannot_run(project, run):
    project.write(SHOP)
    with pytest.raises(CannotRunError, match="not built in time"):
        run(seconds=0)


@pytest.mark.peers
def test_coverage_names_the_products_functions_that_tests_ran(project, run, monkeypatch):
    use_llvm_tools(monkeypatch)
    project.write(SHOP | {"build.rs": "fn prepare() {}\nfn main() { prepare() }\n"})
    project.write({"src/main.rs": "fn greet() {}\nfn main() { greet() }\n"})
    starts = 'std::process::Command::new(env!("CARGO_BIN_EXE_shop")).status().unwrap();'
    project.write({"tests/command.rs": f"#[test]\nfn starts() {{ {starts} }}\n"}).commit()
    results = run()
    covered = {project.index().symbol(ref).name for ref in results.covered}
    assert (covered, results.problems) == ({"double", "total", "greet", "main"}, ())
    assert project.git("status", "--porcelain", "--ignored") == ""
