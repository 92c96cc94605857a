"""Uses of JavaScript from files that are not parsed: Svelte, Astro, MDX, HTML and deployments."""

import re
from collections.abc import Container, Iterator, Mapping

from fidelity.code.facts import MODULE, FileFacts, Kind
from fidelity.code.files import Listing
from fidelity.code.languages.base import Entry
from fidelity.code.languages.javascript.packages import GLOBAL_SCOPE
from fidelity.code.languages.javascript.resolution import FILE_NAME, Resolver
from fidelity.code.mentions import is_a_trial, launchers, uncommented
from fidelity.code.roles import Role, is_test_path

_COMPONENTS = (".svelte", ".astro", ".mdx")
# The group keeps a script, in which these marks start no comment.
_COMMENT = re.compile(r"(<script.*?(?:</script|\Z))|<!--.*?(?:-->|\Z)", re.DOTALL)
_IMPORT = re.compile(
    r"""\bimport\b\s*+(?:([\w$\s,{}*]{1,2000}?)\bfrom|\()?\s*+["']([^"'\n]+)["']"""
)
_REQUIRE = re.compile(r"""\brequire\(\s*["']([^"'\n]+)["']""")
_NODE_SCRIPT = re.compile(r"#!.*\b(?:node|bun|deno|tsx)\b")
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_HANDLER = re.compile(r"""[hH]andler["']?\s*[:=]\s*["']?([\w./-]+)\.(\w+)""")
_BUILT_FILE = re.compile(r"(?<![\w./-])[\w./-]+\.[cm]?js\b")
_RUN_BY_NODE = re.compile(r"""\bnode["', ]+([\w.-]+/[\w./-]+)""")
_WORKER = re.compile(r"""\bmain"?\s*[:=]\s*["']([\w./-]+)""")
_BUILDS = re.compile(
    r"(?:manifest\.json|wrangler\.jsonc?|Dockerfile[\w.]*|Procfile|\.ya?ml|\.toml|\.tf)$"
)


def entries(
    files: Mapping[str, FileFacts], listing: Listing, resolver: Resolver, unloaded: Container[str]
) -> Iterator[Entry]:
    names: set[str] = set()
    for path, role in listing.roles.items():
        if (role is Role.TEMPLATE or path.endswith(_COMPONENTS)) and not is_a_trial(path):
            text = _COMMENT.sub(r"\1", listing.text(path))
            code = " ".join(_code_in(text))
            # The text of a plain page may quote an import, and loads nothing by it.
            importing = code if path.endswith((".html", ".htm")) else text
            yield from _imported(path, importing, files, resolver)
            names.update(_NAME.findall(code))
        elif role is Role.SCRIPT and not is_test_path(path):
            yield from _run_by_node(path, listing.text(path), files, resolver)
    for path, facts in files.items():
        if facts.package == GLOBAL_SCOPE and path not in unloaded:
            for symbol in facts.symbols:
                is_global = symbol.parent == MODULE and symbol.kind is not Kind.METHOD
                if is_global and symbol.name in names:
                    yield Entry(path, symbol.name)
    for path in filter(_BUILDS.search, launchers(listing)):
        yield from _deployed(path, uncommented(listing, path), resolver)


def _code_in(page: str) -> Iterator[str]:
    """A page's inline scripts, and the values of its attributes that call something."""
    yield from (part.partition("</script")[0] for part in page.split("<script")[1:])
    yield from re.findall(r"""(?:\bon\w+|x-[\w:.-]+|@[\w.-]+|href)=("[^"]*+"|'[^']*+')""", page)


def _imported(
    path: str, text: str, files: Mapping[str, FileFacts], resolver: Resolver
) -> Iterator[Entry]:
    """What such a file does with an import is unknown, so it may call any method of it."""
    for clause, module in _IMPORT.findall(text):
        outside, _, braced = clause.partition("{")
        names = [
            n for item in braced.split(",") for n in _NAME.findall(item.replace("type ", ""))[:1]
        ]
        if "*" in outside or not clause:
            names.append("*")
        elif set(_NAME.findall(outside)) - {"type"}:
            names.append("default")
        for target in resolver.locate(path, module):
            if any(symbol.kind is Kind.METHOD for symbol in files[target].symbols):
                yield Entry(target, "*", library=True)
            yield from (Entry(target, name) for name in names)


def _run_by_node(
    path: str, text: str, files: Mapping[str, FileFacts], resolver: Resolver
) -> Iterator[Entry]:
    """What a script with no extension loads, such as the `bin/www` of Express's generator."""
    if _NODE_SCRIPT.match(text):
        yield from _imported(path, text, files, resolver)
        for module in _REQUIRE.findall(text):
            yield from (Entry(target, "*") for target in resolver.locate(path, module))


def _deployed(path: str, text: str, resolver: Resolver) -> Iterator[Entry]:
    """Handlers and compiled files that a container, function host or browser is told to run."""
    for module in _REQUIRE.findall(text):
        yield from (Entry(found, "*") for found in resolver.locate(path, FILE_NAME + module))
    for module, name in _HANDLER.findall(text):
        yield from (Entry(found, name) for found in resolver.locate(path, FILE_NAME + module))
    if "wrangler" in path:
        for main in _WORKER.findall(text):
            yield from (
                Entry(found, "*", True) for found in resolver.locate(path, FILE_NAME + main)
            )
    for name in sorted({*_RUN_BY_NODE.findall(text), *_BUILT_FILE.findall(text)}):
        yield from map(Entry, resolver.locate(path, FILE_NAME + name))
