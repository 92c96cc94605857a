"""The copy in which tests run follows the project, and never leads back into it."""

import pytest

from fidelity.code.index import CodeIndex
from fidelity.evidence.suites.javascript.mirror import mirrored
from fidelity.model import limits
from fidelity.model.errors import CannotRunError

CODE = "export function a() { return 1; }"


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def test_what_a_run_did_is_undone_and_what_the_user_did_is_followed(project, cache):
    project.write({"a.js": CODE, "data/kept.txt": "kept", "gone.txt": "", "same.js": CODE})
    with mirrored(project.index(), cache) as first:
        (first / "data/kept.txt").write_text("spoilt")
        (first / "data/stray.txt").touch()
        untouched = (first / "same.js").stat()
    (project.root / "gone.txt").unlink()
    with mirrored(project.write({"a.js": CODE.replace("1", "2")}).index(), cache) as second:
        assert second == first
        assert {path.name for path in second.rglob("*.*")} == {"a.js", "kept.txt", "same.js"}
        assert (second / "data/kept.txt").read_text() == "kept"
        assert "return 2" in (second / "a.js").read_text()
        assert (second / "same.js").stat().st_ctime_ns == untouched.st_ctime_ns


def test_a_link_that_a_test_left_is_not_written_through(project, cache):
    project.write({"src/a.js": CODE})
    with mirrored(project.index(), cache) as mirror:
        (mirror / "src").rename(mirror / "moved")
        (mirror / "src").symlink_to(project.root / "src")
    with mirrored(project.index(), cache) as mirror:
        assert "__fidelity" in (mirror / "src/a.js").read_text()
    assert (project.root / "src/a.js").read_text() == CODE


def test_two_runs_at_once_have_a_mirror_each(project, cache):
    with mirrored(project.index(), cache) as one, mirrored(project.index(), cache) as other:
        assert one != other


def test_env_files_are_there_only_during_a_run(project, cache):
    project.write({".env.test": "KEY=1"})
    for _ in range(2):
        with mirrored(project.index(), cache) as mirror:
            assert (mirror / ".env.test").read_text() == "KEY=1"
        assert not (mirror / ".env.test").exists()


def test_one_package_of_a_monorepo_sees_what_is_above_it(project, cache):
    files = {"package.json": "{}", "base.json": "{}", "node_modules/x/i.js": "", "p/web/a.js": CODE}
    (project.write(files).root / "node_modules/web").symlink_to("../p/web")
    with mirrored(CodeIndex(project.root / "p/web"), cache) as mirror:
        top = mirror.parents[1]
        assert (top / "base.json").exists()
        assert (top / "node_modules/x/i.js").exists()
        assert (top / "node_modules/web").resolve() == mirror


def test_a_file_that_changed_since_it_was_read_is_refused(project, cache):
    index = project.write({"a.js": CODE}).index()
    project.write({"a.js": f"// moved\n{CODE}"})
    with pytest.raises(CannotRunError, match="changed during"), mirrored(index, cache):
        pass


def test_a_project_that_is_too_large_is_refused(project, cache, monkeypatch):
    monkeypatch.setattr(limits, "COPY_BYTES", 10)
    index = project.write({"a.js": CODE}).index()
    with pytest.raises(CannotRunError, match="over 10 bytes"), mirrored(index, cache):
        pass
