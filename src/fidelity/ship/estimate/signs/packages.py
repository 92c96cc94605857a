"""Packages that the app loads, and that its install would not bring."""

import re
import sys
from collections.abc import Iterator

from fidelity.code.languages.javascript.resolution import FILE_NAME
from fidelity.model.readiness.audit import Stack
from fidelity.readiness.app import App, dependencies_of, home_of
from fidelity.readiness.javascript.modules import imported_modules, locate
from fidelity.readiness.python.django_project import django_setting
from fidelity.readiness.python.values import values_of
from fidelity.readiness.recipe.commands import production_script
from fidelity.readiness.recipe.managers import Manager, lockfiles_in, workspace_root
from fidelity.readiness.recipe.scripts import steps_of
from fidelity.readiness.source import Source
from fidelity.ship.estimate.signs.loading import loaded

_OF_NODE = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns domain events fs http http2 https inspector module net os path
    perf_hooks process punycode querystring readline repl stream string_decoder timers tls tty url
    util v8 vm wasi worker_threads zlib server-only client-only""".split()
)
_PACKAGE = re.compile(r"(@[\w.-]+/[\w.-]+|\w[\w.-]*)(?:/|$)")
_PROGRAMS = {
    "tsc": "typescript",
    "babel": "@babel/cli",
    "babel-node": "@babel/node",
    **{name: name for name in "ts-node tsx pm2 rimraf webpack esbuild tsup".split()},
}
# Modules that a distribution brings, or depends on, and that its own name does not hold.
_BRINGS = {
    "flask": "werkzeug jinja2 click itsdangerous markupsafe blinker",
    "fastapi": "starlette pydantic pydantic_core anyio typing_extensions annotated_types",
    "django": "asgiref sqlparse",
    "flask-migrate": "alembic sqlalchemy flask_sqlalchemy",
    "flask-wtf": "wtforms",
    "sqlmodel": "sqlalchemy",
    "alembic": "sqlalchemy",
    "pydantic-settings": "dotenv",
    "uvicorn": "click h11",
    "requests": "urllib3 certifi idna",
    "pandas": "numpy dateutil pytz",
    "pymongo": "bson gridfs",
    "motor": "pymongo bson",
    "flask-pymongo": "bson",
    "boto3": "botocore",
    "beautifulsoup4": "bs4",
    "scikit-learn": "sklearn numpy scipy joblib",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "mysqlclient": "MySQLdb",
    "pycryptodome": "Crypto",
    "django-filter": "django_filters",
    "slowapi": "limits",
    "flask-limiter": "limits",
    "prometheus-flask-exporter": "prometheus_client",
    "prometheus-fastapi-instrumentator": "prometheus_client",
    "django-prometheus": "prometheus_client",
}
_WITH_EXTRAS = {
    "fastapi": "uvicorn httpx jinja2 dotenv email_validator multipart yaml pydantic_settings",
    "uvicorn": "dotenv yaml websockets",
    "passlib": "bcrypt",
    "pydantic": "email_validator dotenv",
}


def undeclared_packages(app: App) -> int:
    return len(set(_of_python(app) if app.language == "python" else _of_node(app)))


def _declared(app: App) -> set[str]:
    homes = (app.folder, workspace_root(app))
    manifests = (one for one in app.workspace.manifests if one.language == app.language)
    return {name for one in manifests if home_of(one) in homes for name in dependencies_of(one)}


def _of_node(app: App) -> Iterator[str]:
    """What another package needs can be loaded too, except under pnpm."""
    lockfiles = lockfiles_in(app, workspace_root(app))
    locked = "".join(app.workspace.text(p) for by, p in lockfiles.items() if by is not Manager.PNPM)
    known = _declared(app) | _OF_NODE
    scripts = ("build", production_script(app) or "build")
    names = {_PROGRAMS.get(step.program) for one in scripts for step in steps_of(app, one)}
    for source in loaded(app):
        for module in _run_by(app, source):
            if (found := _PACKAGE.match(module)) and not locate(app, source, module):
                names.add(found[1])
    # A bundler may have an alias for one of the app's folders, such as `@components`.
    folders = {part for path in app.files for part in app.inside(path).split("/")[:-1][:2]}
    for name in filter(None, names - known):
        if app.stack is not Stack.EXPRESS and name.lstrip("@").partition("/")[0] in folders:
            continue
        if not re.search(
            rf'(?m)(?:node_modules/|^"?|^[ \t]+"){re.escape(name)}(?:": [{{\[]|@)', locked
        ):
            yield name


def _run_by(app: App, source: Source) -> list[str]:
    if facts := app.workspace.index.files.get(source.path):
        return [one.module for one in facts.imports if one.runs and not one.guessed]
    return [one for one in imported_modules(app, source) if not one.startswith(FILE_NAME)]


def _of_python(app: App) -> Iterator[str]:
    links, declared = app.workspace.index.links, _declared(app)
    for path in lockfiles_in(app, workspace_root(app)).values():
        named = re.findall(r'(?m)^(?:name = | {8})"([\w.-]+)"', app.workspace.text(path))
        declared.update(named)
    said = "\n".join(app.workspace.text(one.path) for one in app.manifests).lower()
    brought = [_BRINGS.get(name, "") for name in declared]
    brought += [names for name, names in _WITH_EXTRAS.items() if f"{name}[" in said]
    known = {*sys.stdlib_module_names, *" ".join(brought).split(), "pkg_resources"}
    # Most names hold their module's: python-dotenv, PyJWT, django-cors-headers.
    squashed = " ".join(map(_squashed, declared))
    for path, module in _python_imports(app):
        top = module.partition(".")[0]
        is_known = not top or top in known or _squashed(top) in squashed
        if not (is_known or links.locate(path, module) or links.locate(path, top)):
            yield top


def _squashed(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower())


def _python_imports(app: App) -> Iterator[tuple[str, str]]:
    """Those under a condition, a `try` or a function may never be needed."""
    files = app.workspace.index.files
    for source in (one for one in loaded(app) if one.path in files):
        statements = (one for one in source.tree.root_node.children if "import" in one.type)
        lines = {one.start_point.row + 1 for one in statements}
        for one in files[source.path].imports:
            if one.line in lines and not one.guessed:
                yield source.path, one.module
    for setting in django_setting(app, "INSTALLED_APPS") if app.stack is Stack.DJANGO else ():
        for leaf in values_of(app).leaves(setting.source, setting.node):
            if leaf.source.path in files and re.fullmatch(r"\w[\w.]*", leaf.string or ""):
                yield leaf.source.path, leaf.string or ""
