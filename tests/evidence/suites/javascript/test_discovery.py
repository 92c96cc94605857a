"""Which suites a project has, and what is taken from its scripts."""

import pytest

from fidelity.evidence.suites.javascript import find
from fidelity.evidence.suites.javascript.options import sort_arguments
from fidelity.evidence.suites.javascript.scripts import commands_in
from fidelity.model.errors import CannotRunError
from node_packages import Bench, manifest

GLOBAL = "test('a', () => {});"


def importing(module):
    return f"import {{ test }} from '{module}'; {GLOBAL}"


def suites(project, files):
    return {(s.folder, s.runner): s.files for s in find(project.write(files).index())}


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({"test": "npx jest -c 'my config.js' 2>&1 | tee log"}, "jest -c my config.js"),
        ({"test": "cross-env TZ=UTC c8 --100 jest"}, "TZ=UTC jest"),
        ({"test": "export A=1; eslint . && pnpm exec vitest run"}, "A=1 vitest run"),
        ({"test": "yarn jest --ci"}, "jest --ci"),
        ({"test": "A=1 npm run unit -- -i", "unit": "B=2 jest"}, "A=1 B=2 jest -i"),
        ({"test": 'pnpm run "/^check:.*/"', "check:spec": "vitest"}, "vitest"),
        ({"test": "run-s check:*", "check:types": "tsc", "check:spec": "vitest"}, "vitest"),
        ({"test:watch": "jest --watch", "test:a": "jest a", "test:unit": "jest b"}, "jest b"),
        ({"test": "dotenv -e .env.test -- npx jest"}, "dotenv -e .env.test -- jest"),
        ({"test": "react-scripts test --env=jsdom"}, "react-scripts test --env=jsdom"),
        ({"test": "node -r x node_modules/.bin/jest"}, "node -r x node_modules/.bin/jest"),
        ({"test": "tsx --test $(find src -name '*.ts')"}, "tsx --test $"),
        ({"test": "npm test"}, None),
        ({"test": "npm run test --workspaces"}, None),
        ({"test": "cd web && jest"}, None),
        ({"test": "node build.js && echo 'unclosed"}, None),
        ({"test": ["jest"]}, None),
    ],
)
def test_the_command_is_taken_out_of_its_script(scripts, expected):
    found = [
        " ".join([*map("=".join, command.variables), *command.start, *command.arguments])
        for command in commands_in(scripts)
    ]
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("runner", "given", "options", "targets"),
    [
        ("jest", "--watch -u --config a.js -i src", "--config a.js -i", "src"),
        ("jest", "--reporters a b --selectProjects c d --bail 2", "--selectProjects c d", ""),
        ("vitest", "watch --ui --reporter dot --dir tests api", "--dir tests", "api"),
        ("node:test", "--import tsx --test --test-reporter tap t/*.ts", "--import tsx", "t/*.ts"),
    ],
)
def test_options_that_watch_or_report_are_dropped(runner, given, options, targets):
    assert sort_arguments(runner, given.split()) == (options.split(), targets.split())


def test_each_file_goes_to_the_nearest_package_that_runs_it(project):
    assert suites(
        project,
        {
            "package.json": manifest("jest"),
            "lib/package.json": manifest(needs=["jest"]),
            "lib/a.test.js": GLOBAL,
            "web/package.json": manifest(needs=["vitest"]),
            "web/b.test.js": GLOBAL,
            "web/e2e/c.spec.js": importing("@playwright/test"),
            "tools/d.test.mjs": importing("node:test"),
            "tests/fixtures/e.test.js": GLOBAL,
            "tests/helper.js": "exports.a = 1;",
        },
    ) == {
        ("", "jest"): ("lib/a.test.js",),
        ("", "node:test"): ("tools/d.test.mjs",),
        ("web", "vitest"): ("web/b.test.js",),
        ("web", "playwright"): ("web/e2e/c.spec.js",),
    }


def test_a_runner_without_tests_is_no_suite(project):
    assert not suites(project, {"package.json": manifest("jest"), "index.js": "exports.a = 1;"})


@pytest.mark.parametrize(
    ("script", "test", "cause", "remedy"),
    [
        ("mocha", GLOBAL, "mocha", "--report FILE --report COVERAGE"),
        (None, importing("@playwright/test"), "playwright", "--report FILE --report COVERAGE"),
        ("npx jest", GLOBAL, "jest is not installed", "Install"),
        (None, importing("vitest"), "vitest is not installed", "Install"),
        ("node --test", f"import 'absent'; {importing('node:test')}", "'absent'", "Install"),
    ],
)
def test_what_cannot_run_says_why_and_what_to_do(project, script, test, cause, remedy):
    project.write({"package.json": manifest(script), "a.test.mjs": test})
    with pytest.raises(CannotRunError, match=cause) as caught:
        Bench(project).run()
    assert remedy in caught.value.remedy
