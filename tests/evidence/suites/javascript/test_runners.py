"""What holds under every runner. One project is run once for each, and asked many questions."""

import os
import textwrap
from types import SimpleNamespace

import pytest

from fidelity.code.index import CodeIndex
from fidelity.evidence.suites.base import Blankable, Status
from node_packages import CURRENT, Bench, install, manifest, node_release

NAMES = "add atImport prepare tidy late left right inChild serve once".split()
PRODUCT = "".join(f"function {name}(a = 1, b = 1) {{\n  return a + b;\n}}\n" for name in NAMES)
PRODUCT += f"atImport();\nmodule.exports = {{ {', '.join(NAMES)} }};\n"
TESTS = """
    const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    test('adds (1+2)', () => same(shop.add(1, 2), 3));
    shop.atImport();
    test('fails', () => {
      shop.add();
      same(shop.add(1, 2), 4);
    });
    test('only calls', () => { shop.add(); });
    test.skip('skipped', () => {});
    test.todo('to do');
    describe('with hooks', () => {
      beforeAll(() => { shop.once(); });
      beforeEach(async () => { await pause(1); shop.prepare(); });
      afterEach(() => { shop.tidy(); });
      test('adds', async () => same(shop.add(), 2));
    });
    describe('bad hook', () => {
      beforeEach(() => { throw new RangeError('no room'); });
      test('never runs', () => {});
    });
    describe('bad start', () => {
      beforeAll(() => { throw new RangeError('no start'); });
      test('never runs', () => {});
    });
    let wake;
    test('leaves work', () => { new Promise((resolve) => (wake = resolve)).then(shop.late); });
    test('is beside that work', async () => { wake(); await pause(1); shop.add(); });
    test('starts a child', () => {
      const printed = execFileSync(process.execPath, ['-p', 'require("./shop.cjs").inChild()']);
      same(Number(printed), 2);
    });
    describe('a server', () => {
      const server = http.createServer((_, reply) => reply.end(String(shop.serve())));
      beforeAll(() => new Promise((resolve) => server.listen(0, '127.0.0.1', resolve)));
      afterAll(() => { server.close(); });
      test('answers', () => new Promise((resolve) => {
        const to = { host: '127.0.0.1', port: server.address().port, agent: false };
        http.get(to, (reply) => reply.resume().on('end', resolve));
      }));
    });
    test('imports late', async () => { await LOAD('./late.cjs'); shop.add(); });
    test('writes', () => { fs.writeFileSync('notes.txt', 'changed'); });
    test('has the variables of its script', () => same(process.env.MODE_, 'a b'));
"""
TOGETHER = """
    const pause = () => new Promise((resolve) => setTimeout(resolve, 5));
    %s
      %s('left', async () => { await pause(); shop.left(); await pause(); });
      %s('right', async () => { shop.right(); await pause(); await pause(); shop.right(); });
    });
"""
MODULES = {
    "shop": "./shop.cjs",
    "fs": "node:fs",
    "http": "node:http",
    "{ execFileSync }": "node:child_process",
}
REQUIRES = "".join(f"const {name} = require('{path}');" for name, path in MODULES.items())
IMPORTS = "".join(f"import {name} from '{path}';" for name, path in MODULES.items())
EXPECT = "const same = (a, b) => { expect(a).toBe(b); };"
HOOKS = "test, describe, beforeEach, afterEach"
DIALECTS = {
    "jest": ("jest --watchAll --coverage --bail", "js", REQUIRES + EXPECT),
    "vitest": (
        "vitest --coverage",
        "mjs",
        f"{IMPORTS} import {{ {HOOKS}, beforeAll, afterAll, expect }} from 'vitest'; {EXPECT}",
    ),
    "node:test": (
        "c8 node --test --watch --test-reporter spec *.test.mjs",
        "mjs",
        f"{IMPORTS} import {{ {HOOKS}, before as beforeAll, after as afterAll }} from 'node:test';"
        "import { strictEqual as same } from 'node:assert';",
    ),
}


def peer(runner, packages=CURRENT, node=None):
    name = " ".join(
        [*(packages if packages != CURRENT else [runner]), *[f"on {node}"] * bool(node)]
    )
    return pytest.param((runner, packages, node), id=name, marks=pytest.mark.peers)


@pytest.fixture(
    scope="module",
    params=[
        *(pytest.param((runner, CURRENT, None), id=runner) for runner in DIALECTS),
        *(peer("jest", (f"jest@{major}",)) for major in (27, 29)),
        *(peer("vitest", (f"vitest@{major}",)) for major in (1, 2, 3)),
        peer("vitest", ("vitest@5",), 24),
        *(peer("node:test", node=major) for major in (22, 24)),
    ],
)
def bench(request, tmp_path_factory):
    runner, packages, node = request.param
    script, suffix, head = DIALECTS[runner]
    together = ("describe('together', () => {", "test.concurrent", "test.concurrent")
    if runner == "node:test":
        together = ("describe('together', { concurrency: true }, () => {", "test", "test")
    load = "require" if suffix == "js" else "import"
    root = tmp_path_factory.mktemp("runner") / "project"
    root.mkdir()
    for name, text in {
        "package.json": manifest(f"eslint . && MODE_='a b' {script}"),
        "shop.cjs": PRODUCT,
        "late.cjs": "#!/usr/bin/env node\n'use strict'\nrequire('./shop.cjs').atImport() // now",
        "notes.txt": "as it was",
        f"shop.test.{suffix}": head + textwrap.dedent(TESTS).replace("LOAD", load),
        f"together.test.{suffix}": head + TOGETHER % together,
        f"unloadable.test.{suffix}": f"{head}\nthrow new TypeError('no such shelf');",
    }.items():
        (root / name).write_text(text)
    project = SimpleNamespace(root=root, index=lambda: CodeIndex(root))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIDELITY_HOME", str(root.with_name("home")))
        if node:
            patch.setenv("PATH", f"{node_release(node)}{os.pathsep}{os.environ['PATH']}")
        yield Bench(install(project, packages)).run()


def line_with(text):
    lines = textwrap.dedent(TESTS).splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_every_test_has_its_own_status(bench):
    odd = {name: status for name, status in bench.statuses().items() if status is not Status.PASSED}
    assert odd == {
        "fails": Status.FAILED,
        "skipped": Status.SKIPPED,
        "to do": Status.SKIPPED,
        "bad hook never runs": Status.BROKEN,
        "bad start never runs": Status.BROKEN,
    }
    assert len(bench.results.cases) == bench.counts[-1] == 17


def test_a_failure_says_why_and_where(bench):
    case = bench.cases["fails"]
    assert case.path.startswith("shop.test.")
    assert case.line == line_with("'fails'")
    assert case.failed_at == line_with(", 4)")
    assert "Error" in case.message
    assert "4" in case.message
    assert bench.cases["bad hook never runs"].message == "RangeError: no room"
    assert bench.cases["bad start never runs"].message == "RangeError: no start"


def test_code_that_ran_on_import_is_nobodys(bench):
    assert bench.executed("adds (1+2)") == bench.executed("imports late") == {"add"}


def test_before_each_counts_and_other_hooks_do_not(bench):
    assert bench.executed("with hooks adds") == {"prepare", "add"}


def test_work_that_an_earlier_test_left_is_not_credited(bench):
    assert bench.executed("is beside that work") == {"add"}


def test_concurrent_tests_are_kept_apart(bench, request):
    # Jest 27 starts them before it says that they exist, so they are credited with nothing.
    expected = [set(), set()] if "jest@27" in request.node.name else [{"left"}, {"right"}]
    assert [bench.executed("together left"), bench.executed("together right")] == expected


def test_code_in_a_child_process_counts(bench):
    assert "inChild" in bench.executed("starts a child")


def test_a_server_from_a_hook_works_for_the_test_that_calls_it(bench):
    assert bench.executed("a server answers") == {"serve"}


def test_assertions_are_counted_where_the_runner_does(bench):
    counts = [bench.cases[name].assertions for name in ("adds (1+2)", "only calls")]
    assert counts == ([None, None] if bench.suite.runner == "node:test" else [1, 0])


def test_a_file_that_does_not_load_is_a_problem(bench):
    (cause,) = [p.cause for p in bench.results.problems if "no start" not in p.cause]
    assert cause.startswith("unloadable.test.")
    assert "no such shelf" in cause


def test_the_users_files_stay_as_they_were(bench):
    assert (bench.index.root / "notes.txt").read_text() == "as it was"
    assert (bench.index.root / "shop.cjs").read_text() == PRODUCT
    assert not list(bench.index.root.glob("node_modules/.[fv]*"))


def test_blanking_fails_only_a_test_that_looks(bench):
    assert isinstance(bench.suite, Blankable)
    (blind,) = bench.rerun(["only calls"], {"add"}).cases
    assert (blind.id, blind.status) == (bench.cases["only calls"].id, Status.PASSED)
    assert bench.names(blind) == {"add"}
    (watchful,) = bench.rerun(["adds (1+2)"], {"add"}).cases
    assert watchful.status is Status.FAILED
    restored = bench.rerun(["adds (1+2)", "with hooks adds"], set())
    assert [case.status for case in restored.cases] == [Status.PASSED] * 2
    assert not restored.problems
