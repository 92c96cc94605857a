import pytest

FACTORY = """
from flask import Flask

def create_app(test_config=None):
    app = Flask(__name__)

    @app.route("/hello")
    def hello(): return greet()

    from . import auth
    {mount}
    return app
"""
AUTH = """
from flask import Blueprint
bp = Blueprint("auth", __name__, url_prefix="/auth")

@bp.route("/login", methods=("GET", "POST"))
def login(): return check()

@bp.before_app_request
def load_user(): return check()
"""


def flaskr(mount):
    return {"flaskr/__init__.py": FACTORY.format(mount=mount), "flaskr/auth.py": AUTH}


@pytest.mark.parametrize(
    ("mount", "path"),
    [
        ("app.register_blueprint(auth.bp)", "/auth/login"),
        ("app.register_blueprint(auth.bp, url_prefix='/account')", "/account/login"),
        ("for module in (auth,): app.register_blueprint(module.bp)", "/auth/login"),
    ],
)
def test_a_factory_serves_its_blueprints(read, mount, path):
    reading = read(flaskr(mount))
    assert reading.served == {
        "GET /hello": "hello",
        f"GET {path}": "login",
        f"POST {path}": "login",
    }
    assert reading.dead == set()


def test_a_blueprint_that_is_only_imported_serves_nothing(read):
    reading = read(flaskr("# app.register_blueprint(auth.bp)"))
    assert reading.unserved == {"GET /auth/login", "POST /auth/login"}
    assert reading.dead == {"bp", "login", "load_user"}


def test_nested_blueprints_and_class_views(read):
    app = """
        from flask import Blueprint, Flask
        from flask.views import MethodView

        app = Flask(__name__)
        parent = Blueprint("parent", __name__, url_prefix="/parent")
        child = Blueprint("child", __name__, url_prefix="/child")

        @child.post("/create")
        def create(): return save()

        class ItemAPI(MethodView):
            def get(self, id): return load(id)

        parent.register_blueprint(child)
        app.register_blueprint(parent)
        app.add_url_rule("/items/<int:id>", view_func=ItemAPI.as_view("item"))
    """
    reading = read({"site.py": app})
    assert reading.served == {
        "POST /parent/child/create": "create",
        "ANY /items/<int:id>": "ItemAPI",
    }
    assert reading.dead == set()


def test_views_that_import_the_app_of_their_package(read):
    init = "from flask import Flask\napp = Flask(__name__)\nimport blog.views"
    views = "from blog import app\n@app.route('/')\ndef index(): return load()"
    assert read({"blog/__init__.py": init, "blog/views.py": views}).served == {"GET /": "index"}
