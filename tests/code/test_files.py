import os
import shutil

import pytest

from fidelity.code import extraction
from fidelity.code.files import Listing
from fidelity.model import limits
from fidelity.model.errors import ProjectError


@pytest.fixture(params=["no git", "no commit", "committed"])
def read(request, project):
    """Indexes the project in each of the states that change how its files are listed."""

    def index():
        if request.param == "no commit":
            project.git("init", "-q")
        elif request.param == "committed":
            project.commit()
        return project.index()

    return index


def skips(index):
    return {skip.path: skip.reason.value for skip in index.coverage().skipped}


def python(*names):
    return dict.fromkeys(names, "x = 1\n")


def test_gitignore_nested_negated_and_anchored(project, read):
    kept = ["a.py", "gen_keep.py", "sub/gen_back.py", "sub/top.py", "local.py", "sub/lib/a.py"]
    ignored = ["gen_a.py", "top.py", "out/a.py", "out/b.py", "sub/local.py", "sub/deep/gen_b.py"]
    project.write(python(*kept, *ignored))
    project.write({".gitignore": "# note\ngen_*.py\n!gen_keep.py\n/top.py\nout/\n!out/b.py\n"})
    project.write({"sub/.gitignore": "local.py\n!gen_back.py\n"})
    assert set(read().files) == set(kept)


def test_gitignore_that_lets_only_some_files_in(project, read):
    project.write(python("src/a.py", "src/deep/b.py", "other/c.py", "d.py"))
    project.write({".gitignore": "*\n!*/\n!src/**/*.py\n"})
    assert set(read().files) == {"src/a.py", "src/deep/b.py"}


def test_gitignore_with_a_bom_crlf_and_invalid_lines(project, read):
    project.write({".gitignore": b"\xef\xbb\xbfa.py\r\n[\r\n!\r\n\xff\r\nb\\\r\nc.py\r\n"})
    project.write(python("a.py", "b.py", "c.py"))
    assert set(read().files) == {"b.py"}


def test_a_tracked_file_counts_though_ignored_and_a_deleted_one_does_not(project):
    project.write(python("tracked.py", "deleted.py")).commit()
    project.write({".gitignore": "*.py\n", **python("untracked.py")})
    (project.root / "deleted.py").unlink()
    index = project.index()
    assert (set(index.files), skips(index)) == ({"tracked.py"}, {})


def test_a_project_that_an_outer_repository_ignores_is_still_read(project):
    project.write({".gitignore": "scratch/\n", **python("scratch/a.py")}).commit()
    assert list(Listing(project.root / "scratch").roles) == ["a.py"]


def test_what_cannot_be_parsed_is_skipped_and_counted(project, read):
    project.write(
        {
            "logo.png": b"\x89PNG",
            "zeros.py": b"x\0y",
            "long.js": "a();" * 2000,
            "short.min.js": "a();",
            "huge.py": "x = 1\n" * (limits.FILE_BYTES // 6 + 1),
            "node_modules/a/b.js": "a();",
            "broken.py": "def (:\n",
            "latin.py": b"x = '\xe9'\n",
            "empty.py": "",
        }
    )
    index = read()
    assert set(index.files) == {"broken.py", "latin.py", "empty.py"}
    assert "broken.py" in index.coverage().syntax_errors
    assert skips(index) == {
        "logo.png": "binary",
        "zeros.py": "binary",
        "long.js": "minified",
        "short.min.js": "minified",
        "huge.py": "too_large",
        "node_modules": "vendored",
    }


def test_links_are_never_followed(project, read, tmp_path):
    (tmp_path / "outside.py").write_text("x = 1\n")
    links = {"loop": ".", "self.py": "self.py", "out.py": "../outside.py", "gone.py": "nowhere"}
    for name, target in links.items():
        (project.root / name).symlink_to(target)
    index = read()
    assert (index.files, skips(index)) == ({}, dict.fromkeys(links, "symlink"))


def test_a_tracked_folder_that_became_a_link_is_not_followed(project, tmp_path):
    project.write(python("lib/a.py")).commit()
    shutil.move(project.root / "lib", tmp_path / "outside")
    (project.root / "lib").symlink_to(tmp_path / "outside")
    index = project.index()
    assert (index.files, skips(index)) == ({}, {"lib": "symlink"})


def test_a_linked_gitignore_is_not_read(project, read):
    project.write({"rules": "a.py\n", **python("a.py")})
    (project.root / ".gitignore").symlink_to("rules")
    assert set(read().files) == {"a.py"}


@pytest.mark.parametrize("tracked", [False, True])
def test_a_pipe_is_never_opened(project, tracked):
    project.write(python("a.py", "pipe.py"))
    if tracked:
        project.commit()
    (project.root / "pipe.py").unlink()
    os.mkfifo(project.root / "pipe.py")
    index = project.index()
    assert (set(index.files), skips(index)) == ({"a.py"}, {"pipe.py": "unreadable"})


def test_odd_names(project, read):
    fine = [
        "a b.py",
        "-rf.py",
        "日本\u3000語.py",
        'q"uote.py',
        "back\\slash.py",
        "*.py",
        "d.py/a.py",
    ]
    project.write(python(*fine, "new\nline.py", "\x1b[0m.py", os.fsdecode(b"\xff.py")))
    index = read()
    assert set(index.files) == set(fine)
    assert skips(index) == dict.fromkeys(
        [r"new\nline.py", r"\x1b[0m.py", r"\udcff.py"], "unreadable"
    )


@pytest.mark.parametrize("name", ["inner", "inner.js"])
def test_a_nested_repository_is_read_with_its_own_rules(project, read, name):
    inner = type(project)(project.root / name)
    inner.write({".gitignore": "b.py\n", **python("a.py", "b.py")}).commit()
    project.write(python("top.py"))
    assert set(read().files) == {"top.py", f"{name}/a.py"}


def test_a_submodule_that_is_not_checked_out_is_counted(project):
    project.write(python("a.py")).commit()
    (project.root / "module").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    assert skips(project.index()) == {"module": "submodule"}


def test_a_folder_that_cannot_be_listed_is_counted(project, monkeypatch):
    scandir = os.scandir

    def refusing(folder):
        if str(folder).endswith("locked"):
            raise PermissionError(folder)
        return scandir(folder)

    project.write(python("a.py", "locked/b.py"))
    monkeypatch.setattr(os, "scandir", refusing)
    assert skips(project.index()) == {"locked": "unreadable"}


def test_the_file_limit_counts_a_vendored_folder_once(project, read, monkeypatch):
    monkeypatch.setattr(limits, "PROJECT_FILES", 4)
    project.write(python("a.py", "b.py", "c.py", *(f"venv/{n}.py" for n in range(5))))
    assert len(read().files) == 3
    project.write(python("d.py"))
    with pytest.raises(ProjectError, match="over 4 files"):
        read()


@pytest.fixture
def parsed(monkeypatch):
    paths, parse = [], extraction._from_the_tree

    def spy(path, source):
        paths.append(path)
        return parse(path, source)

    monkeypatch.setattr(extraction, "_from_the_tree", spy)
    return paths


def test_only_changed_files_are_parsed_again(project, parsed):
    cold = project.write(python("a.py", "b.py", "c.py")).index()
    assert project.index().files == cold.files
    assert parsed == ["a.py", "b.py", "c.py"]
    status = (project.root / "b.py").stat()
    project.write({"b.py": "y = 1\n"})
    os.utime(project.root / "b.py", ns=(status.st_atime_ns, status.st_mtime_ns))
    (project.root / "c.py").unlink()
    assert set(project.index().files) == {"a.py", "b.py"}
    assert parsed[3:] == ["b.py"]


@pytest.mark.parametrize("spoil", [lambda b: b"", lambda b: b[:-9], lambda b: b[::-1]])
def test_a_corrupt_cache_is_rebuilt(project, scratch_home, parsed, spoil):
    cold = project.write(python("a.py")).index()
    for file in (scratch_home / "cache").iterdir():
        file.write_bytes(spoil(file.read_bytes()))
    assert project.index().files == project.index().files == cold.files
    assert parsed == ["a.py", "a.py"]


def test_a_cache_that_changes_between_its_two_readings_costs_only_time(project):
    cold = project.write(python("a.py", "b.py")).index()
    sources = extraction.Sources(cold.listing)
    assert (
        extraction.gather(cold.listing, sources.digests, {}, sources.batches(), None) == cold.files
    )


def test_a_cache_that_cannot_be_written_costs_only_time(project, scratch_home):
    # A file in the folder's place, since permissions do not stop root.
    (scratch_home / "cache").write_text("")
    assert set(project.write(python("a.py")).index().files) == {"a.py"}


def test_parsing_in_parallel_gives_the_same_files(project, monkeypatch):
    monkeypatch.setattr(extraction, "_BYTES_WORTH_A_POOL", 0)
    index = project.write({f"m{n}.py": f"def f{n}(): pass\n" for n in range(40)}).index()
    assert all(index.files[f"m{n}.py"].symbols[1].name == f"f{n}" for n in range(40))


def test_one_long_string_does_not_make_a_file_minified(project, read):
    code = "start();\n" * 12
    project.write(
        {
            "banner.js": f"const banner = `{'#' * 20_000}`\n{code}",
            "picture.js": "const picture = `" + f"{'#' * 2000}\n" * 15 + f"`\n{code}",
            "bundle.js": code + "f('a');" * 3000,
        }
    )
    assert skips(read()) == {"bundle.js": "minified"}
