"""Classic browser scripts that no page loads, where pages do load their neighbours."""

import posixpath
import re
from collections.abc import Mapping

from fidelity.code.facts import FileFacts
from fidelity.code.files import Listing
from fidelity.code.languages.javascript.packages import GLOBAL_SCOPE
from fidelity.code.languages.javascript.resolution import Resolver
from fidelity.code.mentions import is_a_trial, mentioned_entries
from fidelity.code.roles import Role

_IN_A_BROWSER = re.compile(r"(?<![\w$.])(?:window|document)\.")
_IN_NODE = re.compile(r"(?<![\w$.])(?:process|Deno|Bun)\.|\brequire\b")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"<script\b[^<>]{0,500}?\bsrc\s*=([^\n]{1,500}?)(?<![%?])>", re.IGNORECASE)
_FILE = re.compile(r"(?<![\w.-])([\w.-]+?)(?:\.min)?\.[jt]sx?\b")
_COMPUTED_NAME = re.compile(
    r"[}>](?:\.min)?\.js\b|[\"']\.js\b|^(?!.*\.js\b).*(?:\{[{%]|<[%?]|\$\{)"
)
# With any of these, a script may be loaded by a name that stands nowhere whole.
_LOADS_UNNAMED = re.compile(
    r"""createElement\(\s*["']script|getScript\(|require_tree|data-main=|\.concat\(["'][\w.]+\.js"""
    r"|\bgulp\.src\b|\bgrunt\.initConfig\b|\bmix\.(?:scripts|combine|babel)\b"
)
_BUNDLE = re.compile(r"(?:bundle|all|app|main|scripts?|site|index)(?:[.-].*)?")
_TRIAL_SCRIPT = re.compile(r"(?:^|/)(?:test|debug)[-_][\w-]+\.js$")
_MAY_LOAD = (Role.PARSED, Role.OTHER_CODE, Role.TEMPLATE, Role.CONFIG)


def unloaded(files: Mapping[str, FileFacts], listing: Listing, resolver: Resolver) -> set[str]:
    if not (scripts := _unnamed(files, listing)):
        return scripts
    imports = ((path, e.module) for path, f in files.items() if not f.test for e in f.imports)
    imported = (
        target for importer, module in imports for target in resolver.locate(importer, module)
    )
    return scripts.difference(imported, (entry.path for entry in mentioned_entries(listing, files)))


def _unnamed(files: Mapping[str, FileFacts], listing: Listing) -> set[str]:
    """Any mention of a file's name in other code or settings may load it."""
    scripts = {path for path, facts in files.items() if _is_for_a_page(facts)}
    loaded = _loaded_by_pages(files, listing) if scripts else []
    folders = tuple(f"/{posixpath.dirname(path)}/".replace("//", "/") for path in loaded)
    scripts = {path for path in scripts.difference(loaded) if f"/{path}".startswith(folders)}
    named: set[str] = set()
    for path in listing.with_role(*_MAY_LOAD) if scripts else ():
        if not is_a_trial(path) and not _TRIAL_SCRIPT.search(path):
            text = _COMMENT.sub("", listing.text(path))
            if _LOADS_UNNAMED.search(text):
                return set()
            named |= set(_FILE.findall(text)) - {_stem(path) if path in files else ""}
    return {p for p in scripts if _stem(p) not in named and "==UserScript==" not in listing.text(p)}


def _stem(path: str) -> str:
    return posixpath.basename(path).rpartition(".")[0]


def _is_for_a_page(facts: FileFacts) -> bool:
    if facts.package != GLOBAL_SCOPE or facts.test or not facts.path.endswith(".js"):
        return False
    names = " ".join([symbol.references for symbol in facts.symbols])
    return bool(_IN_A_BROWSER.search(names)) and not _IN_NODE.search(names)


def _loaded_by_pages(files: Mapping[str, FileFacts], listing: Listing) -> list[str]:
    """The classic scripts that tags name; none if some tag may stand for any."""
    pages = (path for path in listing.with_role(Role.TEMPLATE) if not is_a_trial(path))
    sources = [src for page in pages for src in _TAG.findall(_COMMENT.sub("", listing.text(page)))]
    sources = [source for source in sources if not re.match(r"""\W*?(?:https?:)?//""", source)]
    names = {name for source in sources for name in _FILE.findall(source)}
    is_bundled = any(map(_BUNDLE.fullmatch, names - set(map(_stem, files))))
    if is_bundled or any(map(_COMPUTED_NAME.search, sources)):
        return []
    return [p for p, facts in files.items() if facts.package == GLOBAL_SCOPE and _stem(p) in names]
