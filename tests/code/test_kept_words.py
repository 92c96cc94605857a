from random import Random

from fidelity.code.concordance import Concordance
from fidelity.code.contents import Contents
from fidelity.code.phrases import Phrases

RATE_LIMIT = ("rate", "limit")


def phrases(index):
    return Phrases(Contents(index.listing, index.files, index.listing.roles))


def test_after_any_edits_each_stem_has_the_files_that_hold_it(tmp_path):
    random, stems = Random(0), "abcdefgh"
    files = {f"{n}.py": random.sample(stems, 3) for n in range(40)}
    for _ in range(60):
        path = f"{random.randrange(50)}.py"
        files[path] = random.sample(stems, 3)
        if random.random() < 0.3:
            del files[path]
        marks = {path: " ".join(files[path]) for path in sorted(files)}
        concordance = Concordance(tmp_path, "code", marks, files.__getitem__)
        for stem in stems + "z":
            assert concordance.holding(stem) == {path for path in files if stem in files[path]}


def test_only_an_edited_file_is_asked_for_its_stems_again(tmp_path):
    marks, asked = {f"{n}.py": "first" for n in range(20)}, []
    Concordance(tmp_path, "code", marks, lambda _: ["pay"])
    Concordance(tmp_path, "code", marks | {"3.py": "second"}, lambda p: asked.append(p) or [])
    assert asked == ["3.py"]


def test_a_phrase_is_sought_again_only_in_a_file_that_changed(project, monkeypatch):
    paths = ["a.py", "b.py", "c.yaml"]
    first = phrases(project.write(dict.fromkeys(paths, "rate_limit = 1\n")).index())
    assert all(first.is_in(path, RATE_LIMIT) for path in paths)
    first.save(paths)

    read, original = [], Contents.code
    monkeypatch.setattr(Contents, "code", lambda it, path: read.append(path) or original(it, path))
    later = phrases(project.write(dict.fromkeys(paths[1:], "limit = rate\n")).index())
    assert [later.is_in(path, RATE_LIMIT) for path in paths] == [True, False, False]
    assert read == paths[1:]


def test_what_was_read_during_an_edit_is_not_kept(project):
    during = phrases(project.write({"a.py": "rate_limit = 1\n"}).index())
    project.write({"a.py": "limit = rate\n"})
    assert not during.is_in("a.py", RATE_LIMIT)
    during.save(["a.py"])
    assert phrases(project.write({"a.py": "rate_limit = 1\n"}).index()).is_in("a.py", RATE_LIMIT)
