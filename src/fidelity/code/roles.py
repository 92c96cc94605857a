"""What a file is for, judged by its path."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache

from fidelity.code.languages import LANGUAGE_OF_SUFFIX


class Role(StrEnum):
    PARSED = "parsed"
    OTHER_CODE = "other_code"
    """Source in a language that is searched only as text."""
    SCRIPT = "script"
    TEMPLATE = "template"
    STYLE = "style"
    SCHEMA = "schema"
    CONFIG = "config"
    DOC = "doc"
    DATA = "data"
    BINARY = "binary"


_SUFFIXES = {
    Role.OTHER_CODE: "c h cc cpp cxx hpp cs fs vb kt scala groovy swift m mm dart rb php pl pm lua "
    "r jl ex exs erl hs ml clj cljs elm zig nim cr d v sv vhd sol move cbl cob cpy f f90 for pas "
    "adb asm s gd svelte astro razor cshtml ipynb pyx cu tcl lisp scm rkt ets gleam abap cls apex "
    "qml coffee vala rego gs kv",
    Role.SCRIPT: "sh bash zsh fish ps1 psm1 bat cmd bats",
    Role.TEMPLATE: "html htm jinja jinja2 j2 hbs handlebars ejs pug njk mustache tmpl tpl gohtml "
    "twig liquid erb jsp ftl templ wxml xaml",
    Role.STYLE: "css scss sass less styl wxss",
    Role.SCHEMA: "sql prisma graphql gql proto",
    Role.CONFIG: "json jsonc json5 yaml yml toml ini cfg conf env xml properties gradle kts tf hcl "
    "tfvars bicep nix mod work example sample template service plist mk cmake dockerfile in",
    Role.DOC: "md mdx mdc markdown rst adoc txt",
    Role.BINARY: "png jpg jpeg gif webp avif ico icns bmp pdf zip gz tgz bz2 xz 7z jar war whl mo "
    "pyc class o a so dll dylib exe wasm woff woff2 ttf otf eot mp3 mp4 wav ogg mov webm db sqlite "
    "sqlite3 docx xlsx pptx pkl npy pt onnx parquet lockb bin",
}
_ROLE_OF_SUFFIX = {suffix: role for role, all_ in _SUFFIXES.items() for suffix in all_.split()}
_LOCK_FILE = re.compile(r".*[-.]lock\.(?:json|ya?ml)|npm-shrinkwrap\.json")
_CONFIG_NAME = re.compile(
    r"\..+|(?:docker|container|make|proc|just|caddy|jenkins|pip|gem)file(?:\..+)?"
    r"|(?:.*requirements.*|constraints|runtime|cmakelists)\.txt"
)
_REQUIREMENTS = re.compile(r"(?:^|/)requirements/(?:base|common|main|local|dev|prod|test)\w*\.txt$")
_TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__mocks__|e2e|benches|cypress|testdata|[\w-]+[-_]tests|tests[-_]\w+)/"
    r"|(?:^|/)(?:test_[^/]*|tests|conftest)\.py$|(?:^|/)tests?\.rs$"
    r"|[._-](?:test|spec|cy)\.\w+$|_tests?\.\w+$|(?<=[a-z])(?:Tests?|IT)\.(?:java|kt|cs|swift|php)$"
)
_TEST_ROUTE = re.compile(
    r"(?:^|/)(?:app|pages|routes)/(?:(?!src/)[^/]+/)*?(?P<folder>(?:[\w-]+-)?tests?/)"
    r".*\.(?:[jt]sx?|vue|svelte)$"
)
# A component, a server action, an endpoint, or anything under a parameter or a route group.
_OF_A_ROUTE = re.compile(
    r"\.(?:[jt]sx|vue|svelte)$|/(?:src/app|pages)/api/|/app/api/.*\.ts$|/[\[(+]|/actions?\.[jt]s$"
)
_TEST_SUPPORT = re.compile(
    r"(?i:mock|fixture|fake|stub|factor[yi]|setup|helper|util|render|wrapper|provider|harness)"
    r"|\b(?:unit|integration|support)/"
)
_TEST_CASE = re.compile(rb"""(?m)^[ \t]*+(?:describe|it|test)(?:\.\w+)?\(\s*["'`]""")


def suffix_of(path: str) -> str:
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot else ""


def folders_above(path: str) -> Iterator[str]:
    """From the file's own folder up to the project's, which is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def role_of(path: str) -> Role:
    if path.endswith(".txt") and _REQUIREMENTS.search(path):
        return Role.CONFIG
    return _role_by_name(path.rpartition("/")[2].lower())


@lru_cache(maxsize=4096)
def _role_by_name(name: str) -> Role:
    suffix = suffix_of(name)
    if suffix in LANGUAGE_OF_SUFFIX:
        return Role.PARSED
    if _LOCK_FILE.fullmatch(name):
        return Role.DATA
    if _CONFIG_NAME.fullmatch(name):
        return Role.CONFIG
    if not suffix:
        return Role.DOC if name.startswith(("readme", "licen", "change")) else Role.SCRIPT
    return _ROLE_OF_SUFFIX.get(suffix, Role.DATA)


def is_under_a_test_route(path: str) -> bool:
    """Whether a file belongs to a page or endpoint such as `/tests`, going by its path."""
    if "test" not in path or not (found := _TEST_ROUTE.search(path)):
        return False
    around = f"{path[: found.start('folder')]}{path[found.end('folder') :]}"
    is_support = _TEST_PATH.search(around) or _TEST_SUPPORT.search(path, found.end("folder"))
    return not is_support and _OF_A_ROUTE.search(f"/{path}") is not None


@lru_cache(maxsize=65_536)
def is_test_path(path: str) -> bool:
    # A file-based router may well serve a page or endpoint called "test".
    if re.search(r"(?:^|/)app/.*\b(?:page|route|layout)\.[jt]sx?$", path):
        return False
    if is_under_a_test_route(path):
        return False
    # So may a Python service whose subject is tests: exams, say.
    if re.search(r"(?:^|/)(?:routers|routes|endpoints|schemas)/tests\.py$", path):
        return False
    # Maven and Gradle keep product code here, whatever its packages and classes are called.
    product, found, _ = f"/{path}".partition("/src/main/java/")
    return _TEST_PATH.search(f"{product}/" if found else path) is not None


def is_test_file(path: str, source: bytes) -> bool:
    """Under a route called `tests`, a file that declares test cases is a test all the same."""
    return is_test_path(path) or (is_under_a_test_route(path) and bool(_TEST_CASE.search(source)))
