"""Product code in folders that are named like build output or tests."""

import pytest

from fidelity.code.roles import is_test_path

CODE = "export const gap = (a, b) => a - b\n"


@pytest.mark.parametrize(
    ("path", "beside", "skipped"),
    [
        ("src/dist/gap.js", {}, None),
        ("api/internal/dist/gap.js", {}, None),
        ("dist/gap.js", {}, "dist"),
        ("src/web/dist/gap.js", {}, "src/web/dist"),
        ("node_modules/a/src/dist/gap.js", {}, "node_modules"),
        ("src/dist/node_modules/gap.js", {}, "src/dist/node_modules"),
        ("src/dist/gap.js", {"src/package.json": "{}"}, "src/dist"),
        ("src/dist/gap.js", {"src/dist/gap.js.map": "{}"}, "src/dist"),
    ],
)
def test_dist_is_source_among_sources_unless_a_build_wrote_it(read, path, beside, skipped):
    index = read({path: CODE} | beside).index
    assert list(index.listing.skipped) == ([skipped] if skipped else [])
    assert list(index.files) == ([] if skipped else [path])


@pytest.mark.parametrize(
    ("path", "is_test"),
    [
        ("web/app/tests/Panel.tsx", False),
        ("app/tests/[id]/score.ts", False),
        ("app/(school)/tests/actions.ts", False),
        ("src/app/api/test/handlers.ts", False),
        ("pages/api/lab-tests/index.js", False),
        ("src/routes/tests/+page.server.ts", False),
        ("app/tests/Panel.test.tsx", True),
        ("app/tests/__tests__/Panel.tsx", True),
        ("app/tests/renderWithTheme.tsx", True),
        ("app/tests/orders.js", True),
        ("app/src/test/Shell.tsx", True),
        ("tests/app/tests/Panel.tsx", True),
        ("app/tests/orders.py", True),
    ],
)
def test_a_route_may_be_called_tests(path, is_test):
    assert is_test_path(path) is is_test


def test_under_such_a_route_code_can_be_dead_and_a_test_is_a_test(read):
    reading = read(
        {
            "app/tests/page.tsx": "import { Used } from './Used'\nexport default () => <Used />",
            "app/tests/Used.tsx": "export const Used = () => <p>{now()}</p>",
            "app/tests/Spare.tsx": "export const Spare = () => <p>{now()}</p>",
            "app/tests/check.tsx": "import { Spare } from './Spare'\n"
            "it('shows', () => expect(Spare()).toBeTruthy())",
        }
    )
    assert (reading.dead, reading.cases) == ({"Spare"}, {"shows": 1})
