"""Probes change nothing, and blanks leave code that still compiles and loads."""

import json
import subprocess

import pytest

from fidelity.evidence.suites.javascript.probes import probed
from node_packages import installed
from programs import need

SPY = """
const seen = [];
Object.defineProperty(String.prototype, '__fidelity', { value: (id) => void seen.push(id) });
"""
TYPED = """
    import { helper } from './helper';
    const Mark = (_: () => unknown) => (..._all: unknown[]): void => {};
    class Base { constructor(public size: number) {} }
    export class Shelf extends Base {
      private label: string;
      constructor(private readonly room: number) { super(room); this.label = 'a'; }
      @Mark(() => Base) count(extra: number) { const all = this.room + extra; return helper(all); }
      get name(): string { return this.label; }
      set name(label: string) { this.label = label; }
      async *each() { yield this.size; }
    }
    export function refuse(why: string): never { throw new Error(why); }
    export const pick = <T,>(from: T[]): { first: T } => ({ first: from[0] });
    export const adder: (a: number) => (b: number) => number = (a) => (b) => a + b;
    export const total: number = new Shelf(1).count(2) + pick([1]).first;
"""


def rewritten(project, path, blanked=()):
    index = project.index()
    numbers = [ref.number for ref, s in index.symbols(path) if blanked is all or s.name in blanked]
    source = (project.root / path).read_bytes()
    changed = probed(index.files[path], source, numbers)
    assert changed.count(b"\n") == source.count(b"\n")
    return changed.decode()


def evaluate(project, code, expression, blanked=()):
    """The expression's value, and the names of the functions that it entered."""
    program = rewritten(project.write({"code.js": code}), "code.js", blanked)
    ending = f"\nconsole.log(JSON.stringify([{expression}, seen]))"
    node = need("node", apt=["nodejs"], conda=["nodejs"])
    value, seen = json.loads(subprocess.check_output([node, "-e", SPY + program + ending]))
    symbols = project.index().files["code.js"].symbols
    return value, [symbols[int(name.partition(".")[2])].name for name in seen if "." in name]


@pytest.mark.parametrize(
    ("code", "expression", "value"),
    [
        ("function f() { 'use strict' // so\n return this === undefined }", "f()", True),
        ("const f = () => ({ é: 1 })", "f()", {"é": 1}),
        ("const f = a => b => a + b", "f(1)(2)", 3),
        ("function f() {return x => x}", "f()(4)", 4),
        ("function f() { // why\n return 1 // so\n}", "f()", 1),
        ("function* f() { yield 5 }", "[...f()]", [5]),
        ("const o = { get f() { return 6 } }", "o.f", 6),
        ("function f() { return g(); function g() { return 7 } }", "f()", 7),
    ],
)
def test_a_probe_changes_no_result_and_a_blank_leaves_none(project, code, expression, value):
    result, entered = evaluate(project, code, expression)
    assert (result, entered[0]) == (value, "f")
    called = expression.replace(")(", ")?.(")
    assert evaluate(project, code, called, {"f"}) in [(None, ["f"]), ([], ["f"])]


def test_an_empty_function_can_be_blanked(project):
    assert evaluate(project, "function f() {}", "f()", {"f"}) == (None, ["f"])


def test_a_function_still_works_where_it_is_sent_as_text(project):
    sent = "require('node:vm').runInNewContext(`(${f})(2)`)"
    assert evaluate(project, "const f = (a) => a * 2", sent) == (4, [])


def test_a_script_keeps_its_directive_and_its_value(project):
    code = "'use strict'\nfunction f() { return this === undefined }\nf()"
    script = json.dumps(rewritten(project.write({"script.js": code}), "script.js"))
    assert evaluate(project, "", f"require('node:vm').runInNewContext({script})") == (True, [])


def test_a_blanked_constructor_still_calls_super(project):
    code = "class A extends Array { constructor() { super(3) // so\n this.size = 1 } }"
    made = "[new A().length, new A().size]"
    assert evaluate(project, code, made)[0] == [3, 1]
    assert evaluate(project, code, made, {"constructor"})[0] == [3, None]


def test_a_decorators_argument_is_not_taken_for_the_method(project):
    code = rewritten(project.write({"shelf.ts": TYPED}), "shelf.ts")
    assert "@Mark(() => Base) count(extra: number) {;(" in code


def test_the_strictest_typescript_accepts_probes_and_blanks(project):
    project.write({"shelf.ts": TYPED, "helper.ts": "export const helper = (n: number) => n;"})
    variants = {"probed.ts": (), "blanked.ts": all}
    project.write({name: rewritten(project, "shelf.ts", which) for name, which in variants.items()})
    checks = "strict noUnusedLocals noUnusedParameters noImplicitReturns noFallthroughCasesInSwitch"
    options = [f"--{name}" for name in [*checks.split(), "noEmit", "experimentalDecorators"]]
    command = [installed() / ".bin/tsc", *options, "--target", "es2020", "--lib", "es2020"]
    done = subprocess.run([*command, *variants], cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    assert (project.root / "blanked.ts").read_text().count("switch(") == 7
