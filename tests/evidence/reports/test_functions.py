import subprocess
import sys
import textwrap

import pytest

from fidelity.evidence.reports import covered_functions, parse_report
from programs import need

PYTHON = """
    import functools

    def used(n):
        return n

    @functools.lru_cache(
        maxsize=(lambda: 8)(),
    )
    def decorated(
        n=used(1),
    ):
        "Never called."
        return n

    def one_line(): return 1

    class Cart:
        def total(self):
            def inner():
                return 1
            return 2

    Cart().total()
"""
JAVASCRIPT = """
    const used = (n) => n + 1
    const idle = (n) => n + 2
    const idleBlock = () => {
      return 3
    }
    class Cart {
      total() {
        return used(1)
      }
      clear() { return 0 }
    }
    new Cart().total()
"""


def covered(project, *reports):
    index = project.index()
    coverages = [parse_report(textwrap.dedent(text).encode(), "coverage") for text in reports]
    return {index.symbol(ref).name for ref in covered_functions(index, coverages)}


def lcov(path, *records, lines=()):
    return "\n".join([f"SF:{path}", *records, *(f"DA:{n},1" for n in lines), "end_of_record\n"])


def cobertura(sources, filename, line):
    folders = "".join(f"<source>{source}</source>" for source in sources)
    file = f'<class filename="{filename}"><lines><line number="{line}" hits="1"/></lines></class>'
    return f"<coverage><sources>{folders}</sources><packages>{file}</packages></coverage>"


def test_python_lines_that_run_at_import_do_not_count(project):
    project.write({"shop.py": PYTHON})
    command = [sys.executable, "-m", "trace", "--trace", "shop.py"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True)
    traced = [line for line in done.stdout.splitlines() if line.startswith("shop.py(")]
    lines = {int(line[8:].partition(")")[0]) for line in traced}
    assert {6, 7, 9, 10, 15, 19} <= lines
    report = lcov("shop.py", "FN:15,15,one_line", "FNDA:1,one_line", lines=lines)
    assert covered(project, report) == {"used", "total"}


def test_javascript_lines_that_run_at_import_do_not_count(project):
    project.write({"shop.js": JAVASCRIPT})
    assert covered(project, lcov("shop.js", lines=[1, 2, 3, 5, 6, 7, 8, 10, 12])) == {"total"}


@pytest.mark.parametrize(
    "records",
    [
        "FN:1,used FN:2,idle FN:7,total FNDA:1,used FNDA:0,idle FNDA:2,total",
        "FN:1,(anonymous_0) FN:2,(anonymous_1) FN:7,(anonymous_2) FNDA:1,(anonymous_0) "
        "FNDA:1,(anonymous_2)",
        "FNL:0,1,1 FNA:0,1,used FNL:1,2 FNA:1,0,idle FNL:2,7,9 FNA:2,1,Cart.total",
    ],
    ids=["named", "istanbul", "lcov 2.2"],
)
def test_function_records_decide_where_there_are_any(project, records):
    project.write({"shop.js": JAVASCRIPT})
    assert covered(project, lcov("shop.js", *records.split())) == {"used", "total"}


def test_another_functions_record_on_the_same_line_does_not_count(project):
    project.write({"a.js": "const idle = wrap(() => 1, () => 2)\n"})
    records = "FN:1,top-level FN:1,(anonymous_0) FN:1,(anonymous_1) FNDA:1,top-level"
    assert covered(project, lcov("a.js", *records.split(), "FNDA:1,(anonymous_1)")) == set()


def test_namesakes_are_told_apart_by_their_order(project):
    project.write({"a.js": "class A {\n  run() {}\n}\nclass B {\n  run() {}\n}\n"})
    index, report = (
        project.index(),
        lcov("a.js", "FN:2,run", "FN:5,run", "FNDA:0,run", "FNDA:1,run"),
    )
    (ref,) = covered_functions(index, [parse_report(report.encode(), "lcov.info")])
    assert index.symbol(ref).line == 5


def test_a_java_method_on_one_line_counts_unless_it_shares_it(project):
    source = "class A {\n  int get() { return 1; }\n  int n = 2; int idle() { return n; }\n}\n"
    project.write({"src/A.java": source})
    assert covered(project, lcov("A.java", lines=[1, 2, 3])) == {"get"}


def test_coberturas_sources_say_which_namesake_is_meant(project):
    for folder in ("", "api/", "jobs/"):
        project.write({f"{folder}util.py": f"def of_{folder[:-1]}():\n    return 1\n"})
    assert covered(project, cobertura(["/ci/shop/api"], "util.py", 2)) == {"of_api"}
    assert covered(project, cobertura(["/ci/shop/api", "/ci/shop/jobs"], "util.py", 2)) == set()


def test_a_file_that_the_project_lacks_does_not_cover_its_namesake(project):
    project.write({f"{name}.py": f"def {name}():\n    return 1\n" for name in ("cart", "util")})
    report = lcov("/ci/shop/cart.py", lines=[2]) + lcov("/ci/shop/generated/util.py", lines=[2])
    assert covered(project, report) == {"cart"}
    assert covered(project, report, lcov("util.py", lines=[2])) == {"cart", "util"}


@pytest.mark.peers
def test_nodes_own_lcov(project):
    project.write({"shop.js": JAVASCRIPT, "a.test.js": "require('./shop')"})
    options = ["--test", "--experimental-test-coverage", "--test-reporter=lcov"]
    command = [need("node", apt=["nodejs"], conda=["nodejs"]), *options]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True)
    assert covered(project, done.stdout) == {"used", "total"}
