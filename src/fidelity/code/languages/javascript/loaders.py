"""Modules that are loaded without being named by an import: globs, scanned folders, workers."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.facts import Import
from fidelity.code.languages.javascript import named_files, syntax
from fidelity.code.languages.javascript.resolution import FILE_NAME
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import arguments, field, holder, kind, last_name

_UNKNOWN = re.compile(r"\$\{[^{}]*\}")
_SCANS = ("readdirSync", "readdir", "glob", "globSync", "globby", "sync")
_AUTOLOADS = re.compile(r"(?i)autoload\w*|(?:require|import|load)(?:All|Dir\w*|Files\w*)")
# Given a folder, these load what is in it.
_TAKES_A_FOLDER = re.compile(
    r"(?:load|register|discover|scan)\w*(?:Plugin|Command|Event|Route|Handler|Job|Tool|Module)s\w*"
)
_SOURCE_FILE = re.compile(rb"""\w\.[cm]?[jt]sx?["'`]""")
_STARTS_A_FILE = re.compile(
    r"(?i:\w*worker\w*)|URL|fork|spawn|register|importScripts|addModule|Piscina|getURL"
    r"|entry\w*|input|preload|script|js|filename|src|handler"
)
_BUNDLER = re.compile(r"(?:^|[/.])(?:vite|webpack|rollup|rspack|tsup|esbuild|forge|ecosystem)\b")
# ORMs and API frameworks are given such patterns in their settings.
_FILES_OF_A_KIND = re.compile(rb"\*\.(entity|model|subscriber|resolver|controller|routes?)\b")


def read(script: Script) -> None:
    for call in script.calls(("glob", "globEager", "context")):
        callee = text_of(field(call, "function"))
        for pattern in filter(None, map(script.literal, syntax.elements(syntax.argument(call, 0)))):
            if callee.startswith("import.meta.") and not pattern.startswith("!"):
                _load(script, call, pattern)
            elif callee == "require.context":
                _load(script, call, f"{pattern.rstrip('/')}/**")
    if script.imports_from("@fastify/autoload", "fastify-autoload", "require-dir", "require-all"):
        _load_scanned_folders(script, script.root)
    for call in script.calls(filter(_AUTOLOADS.fullmatch, script.callee_names())):
        if (folder := _path(script, syntax.argument(call, 0)).rstrip("/")).startswith("./"):
            # Some loaders start from the file's folder, and others from the working directory.
            _load(script, call, f"{folder}/**")
            _load(script, call, f"{folder[1:]}/**")
    for node in script.matches(_SOURCE_FILE):
        name = syntax.plain_string(node.parent)
        if name and node.parent and " " not in name and _is_started(script, node.parent):
            _load(script, node, FILE_NAME + name)
    for node in script.matches(_FILES_OF_A_KIND):
        match = _FILES_OF_A_KIND.search(node.text or b"")
        if match and node.type == "string_fragment" and ".config." not in script.draft.path:
            _load(script, node, f"/**/*.{match[1].decode()}.*")
    _read_given_paths(script)


def _read_given_paths(script: Script) -> None:
    for node, name in named_files.find(script):
        _load(script, node, FILE_NAME + name)
    for call in script.calls(filter(_TAKES_A_FOLDER.fullmatch, script.callee_names())):
        for folder in (_path(script, given).rstrip("/") for given in arguments(call)):
            if folder.startswith("./") and folder.strip("./"):
                _load(script, call, f"{FILE_NAME}{folder}/**")
    for call in script.calls(["commandDir"]):
        _load(script, call, f"./{_path(script, syntax.argument(call, 0))}/**")


def read_computed(script: Script, call: Node) -> None:
    """A module chosen at run time could be any of those that its name's known parts allow."""
    chosen = syntax.argument(call, 0)
    if chosen and chosen.type == "identifier":
        chosen = script.value_of(text_of(chosen), call)
    pattern = _UNKNOWN.sub("**", _path(script, chosen))
    if pattern.strip("*./") and pattern.startswith((".", "@/", "~/")):
        _load(script, call, pattern)
    elif script.calls(_SCANS):
        _load_scanned_folders(script, call)
    elif pattern.startswith("."):
        _load(script, call, pattern)
    if not pattern.strip("*./"):
        for name in named_files.candidates(script):
            _load(script, call, FILE_NAME + name)


def _load(script: Script, node: Node, pattern: str) -> None:
    script.load(node, Import(pattern, whole=True, guessed=True))


def _path(script: Script, node: Node | None) -> str:
    """A path as far as it is known, relative to the file if it starts from the file's folder."""
    if kind(node) == "call_expression" and last_name(node) in ("join", "resolve"):
        text = "/".join(script.literal(part) or "${}" for part in arguments(node))
    else:
        text = script.literal(node) or "${}"
    return re.sub(
        r"^\$\{(?:__dirname|import\.meta\.dirname|)\}(?=/\w|/\.)|^\$\{__dirname\}", ".", text
    )


def _load_scanned_folders(script: Script, node: Node) -> None:
    paths = [_path(script, call) for call in script.calls(("join", "resolve"))]
    paths += [_path(script, syntax.argument(call, 0)) for call in script.calls(_SCANS)]
    folders = {re.split(r"[$*]", path)[0].rstrip("/") for path in paths if path.startswith(".")}
    for folder in sorted(folders - {".."}) or ["."]:
        _load(script, node, f"{folder}/**")


def _is_started(script: Script, string: Node) -> bool:
    """Whether a file's name stands where files are run. Scripts also list files to check them."""
    if _BUNDLER.search(script.draft.path):
        return not any(
            text_of(field(pair, "key")) in ("test", "exclude", "manualChunks")
            for pair in syntax.ancestors(string)
        )
    parent = holder(string)
    while parent:
        if parent.type == "arguments" and parent.parent:
            name = last_name(parent.parent)
            if name not in ("join", "resolve"):
                return bool(_STARTS_A_FILE.fullmatch(name))
            parent = parent.parent
        elif parent.type != "array":
            target = field(parent, "key") or field(parent, "name") or field(parent, "left")
            return bool(_STARTS_A_FILE.match(text_of(target).rpartition(".")[2]))
        parent = holder(parent)
    return False
