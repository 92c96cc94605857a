"""Which route a failing test is held against."""

import pytest

SHOP = {
    "tasks.md": "- [x] T1 Implement POST /books\n- [x] T2 Implement GET /books",
    "flask.py": """
        class Flask:
            def __init__(self, name): self.routes = {}
            def route(self, path, methods):
                return lambda f: self.routes.setdefault(methods[0], f)
            def get(self, path): return self.routes["GET"]()
            def post(self, path): return self.routes["POST"]()
        """,
    "app.py": """
        from flask import Flask
        app, books = Flask(__name__), []

        @app.route("/books", methods=["POST"])
        def shelve():
            books.append(len(books))
            return books[-1]

        @app.route("/books", methods=["GET"])
        def shelf():
            return books[1:]
        """,
}
HEAD = "from app import app\nURL = '/bo' + 'oks'\n"
READS = "def test_a():\n  assert app.get('/books') == []\n"
ROUND_TRIP = "():\n  app.post('/books')\n  assert app.get('/books') == [0]\n"


@pytest.mark.parametrize(
    ("tests", "grades"),
    [
        (f"def test_b{ROUND_TRIP}", "NOT_TESTED FAIL"),
        (f"def test_b{ROUND_TRIP}".replace("'/books'", "URL"), "NOT_TESTED FAIL"),
        ("def test_b():\n  assert app.post('/books') == 5\n  app.get('/books')", "FAIL NOT_TESTED"),
        (f"{READS}def test_creates_a_book{ROUND_TRIP}", "FAIL PASS"),
        (f"{READS}def test_lists_books{ROUND_TRIP}", "NOT_TESTED FAIL"),
        (f"{READS}def test_b{ROUND_TRIP}", "NOT_TESTED PASS"),
    ],
)
def test_a_failing_request_fails_its_own_route(checked, tests, grades):
    assert checked(SHOP | {"test_app.py": HEAD + tests}).grades == grades
