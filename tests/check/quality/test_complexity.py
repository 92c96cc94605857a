from fidelity.check.quality import measure
from fidelity.model.quality import NotMeasured


def branching(name, decisions):
    return f"def {name}(x):\n" + "    if x: x -= 1\n" * decisions + "    return x\n"


def complexity(project):
    return measure(project.index()).complexity


def test_the_mean_over_product_functions_and_the_hardest(project):
    source = branching("plain", 0) + branching("hard", 10) + branching("harder", 11)
    reading = complexity(project.write({"a.py": source, "test_a.py": branching("test_a", 30)}))
    assert (reading.value, reading.summary) == (8, "2 of 3 functions over 10")
    assert [(c.location.line, c.note) for c in reading.worst] == [
        (15, "harder has 12 paths"),
        (3, "hard has 11 paths"),
    ]


def test_other_languages_and_skipped_source_are_unread_but_vendored_code_is_not_ours(project):
    project.write({"a.py": branching("f", 0), "b.rb": "a\n\nb\nc\nd\ne\n", "c.min.js": "f()\n"})
    project.write({"node_modules/d/index.js": "f()\n" * 50})
    assert complexity(project).share_read == 0.25


def test_nothing_to_measure_is_never_zero(project):
    assert complexity(project) == NotMeasured("the project has no code outside its tests")
    project.write({"a.rb": "puts 1\n", "b.py": "def f(:\n"})
    assert complexity(project) == NotMeasured("none of the code could be parsed")
    project.write({"c.py": "x = 1\n"})
    assert complexity(project) == NotMeasured("the code that was parsed has no functions")
