"""Work that is there in another form than the task foresaw."""

import pytest

from fidelity.check.asks.reading import read_clause

SITE = {
    "package.json": '{"main": "src/index.js", "dependencies": {"prismjs": "1", "citty": "1"}}',
    "src/index.js": """
        import { defineCommand } from "citty";
        import { ErrorBoundary } from "./ui/ErrorBoundary.jsx";
        import { session } from "./session.js";
        defineCommand({ args: { "theme-name": {} }, run: () => [ErrorBoundary, session()] });
    """,
    "src/session.js": "export function session() { return check(localStorage.token); }",
    "src/ui/ErrorBoundary.jsx": """
        export function ErrorBoundary({ error, children }) { return error ? <p /> : children; }
    """,
    "src/layouts/post-plain.html": "<article>{{ content }}</article>",
}


@pytest.mark.parametrize(
    ("task", "finding"),
    [
        ("Colour the listings with Prism.js", "delivered"),
        ("Colour the listings with Rainbow.js", "missing"),
        ("Create the post layout in src/layouts/post.html", "undetermined"),
        ("Create the archive layout in src/layouts/archive.html", "missing"),
        ("在 src/options.js 添加 --theme-name 参数", "undetermined"),
        ("在 src/options.js 添加 --font-size 参数", "missing"),
        ("Create FeedErrorBoundary component in src/ErrorBoundary.jsx", "undetermined"),
        ("Create ShareButtons component (inline)", "undetermined"),
        ("Create ShareButtons component", "missing"),
        ("删除 `src/session.js` 中的旧逻辑", "undetermined"),
        ("删除 `src/session.js`", "missing"),
    ],
)
def test_only_what_leaves_no_trace_is_missing(judged, project, task, finding):
    project.write(SITE)
    assert judged(task).finding == finding


def test_a_like_named_file_must_have_the_function_that_the_task_describes(judged, project):
    project.write(SITE)
    task = "Create session check function: `src/lib/user-session.js` {} checks the token"
    assert judged(task.format("function isSessionStale")).finding != "delivered"


def test_a_file_named_twice_is_one_file():
    assert read_clause("Create the worker sw.js in public/sw.js").paths == ("public/sw.js",)


def test_a_virtual_environment_is_no_virtual_list():
    assert not any(term.firm for term in read_clause("Prepare a virtual environment").terms)
    assert any(term.firm for term in read_clause("Add virtual scrolling").terms)


def test_a_schema_library_leads_no_test_to_the_product(judged, project):
    suite = """
        import { it, expect } from "vitest";
        import { z } from "zod";
        it("reads a session", () => {
          const read = (text) => z.string().parse(text).trim();
          expect(read(" a ")).toBe("a");
        });
    """
    project.write(SITE | {"tests/session.test.js": suite})
    assert judged("Write session tests in tests/session.test.js").finding == "stub"


def test_a_page_that_only_says_coming_soon_is_a_stub(judged, project):
    project.write(
        {
            "package.json": '{"dependencies": {"next": "15"}}',
            "app/reports/page.tsx": "export default function Reports() {\n"
            "  return <div>Coming soon</div>;\n}",
        }
    )
    assert judged("Create the /reports page").finding == "stub"


def test_a_program_in_a_shelved_folder_delivers_nothing(judged, project):
    program = "def {0}():\n    print(input().upper())\n\nif __name__ == '__main__':\n    {0}()\n"
    project.write(
        {"main.py": program.format("shout"), "_backup/v1/main.py": program.format("whisper")}
    )
    assert judged("Implement `whisper`").finding == "missing"


def test_a_manifest_may_name_a_module_that_lies_inside_a_package(judged, project):
    project.write(
        {
            "pyproject.toml": '[project]\nname = "till"\n[project.scripts]\ntill = "till.cli:run"',
            "src/__init__.py": "",
            "src/till/__init__.py": "",
            "src/till/cli.py": "def run():\n    print(input().upper())\n",
        }
    )
    assert judged("Implement `run` in src/till/cli.py").finding == "delivered"
