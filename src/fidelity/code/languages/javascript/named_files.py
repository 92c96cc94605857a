"""Source files that a string names to a framework or a tool, which then loads them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import field, key_of, last_name

_PATH = re.compile(rb"""["'`]([\w.*-]{0,80}+/[\w./*{},#-]{1,200}+)["'`]""")
_SETTING = re.compile(
    r"controllers|middlewares|interceptors|resolvers|entities|subscribers|workflowsPath"
    r"|operationHandlers|loadModules|transports?|loaderFile|cacheHandler|exposes|reporter|entry"
    r"|global(?:Setup|Teardown)|\w*[pP]rocessor(?:File|Path)"
)
_ANY_SETTING = re.compile(rf"\b(?:{_SETTING.pattern})\b".encode())
_BY_FILE = re.compile(r"(?:^|/)(?:drizzle|sst|payload)\.config\.")
_SOURCE_GLOB = re.compile(rb"\w/.*\*.*\.")
_HANDLER = re.compile(r"(?<=\w)(?:\.(?![cm]?[jt]sx?$)\w+|#\w+)$")
_LEVELS_UP = 7


def find(script: Script) -> Iterator[tuple[Node, str]]:
    """Each string that stands in such a setting, with the path or pattern that it gives."""
    is_settings = bool(_BY_FILE.search(script.draft.path)) or b"new sst." in script.draft.source
    if not is_settings and not _ANY_SETTING.search(script.draft.source):
        return
    for node in script.found.get("string", ()):
        name = text_of(node)
        if node.type != "string_fragment" or " " in name or not name.strip("./*"):
            continue
        if is_settings and "/" in name and not name.startswith("@") and not _is_import(node):
            yield node, _HANDLER.sub("", name)
        # A bundler whose `entry` is a pattern only compiles each file.
        elif (setting := _setting_of(node)) and not (setting == "entry" and "*" in name):
            yield node, f"{name}/**" if setting == "operationHandlers" else name


def candidates(script: Script) -> list[str]:
    """The paths that the file lists, any of which a computed `import()` may be given."""
    source = script.draft.source
    return sorted(
        {
            match[1].decode()
            for match in _PATH.finditer(source)
            if match[1].startswith(b".") or _SOURCE_GLOB.search(match[1])
            if (node := script.root.descendant_for_byte_range(*match.span(1)))
            and node.type == "string_fragment"
            and not _is_import(node)
        }
    )


def _is_import(fragment: Node) -> bool:
    statement = fragment.parent and fragment.parent.parent
    if statement and statement.type == "arguments":
        return syntax.is_load(statement.parent)
    return syntax.kind(statement) in ("import_statement", "export_statement")


def _setting_of(fragment: Node) -> str:
    """The setting whose value holds the string, if that is a path."""
    is_path = bool(re.search(r"^\.\.?/|\*|\.[cm]?[jt]sx?$", text_of(fragment)))
    node = fragment.parent if not _is_import(fragment) else None
    for _ in range(_LEVELS_UP):
        if node is None or node.type in syntax.FUNCTIONS:
            break
        if node.type == "call_expression":
            name = last_name(node)
            is_path = is_path or name in ("join", "resolve")
        else:
            is_named = node.type in ("pair", "variable_declarator")
            name = key_of(field(node, "key") or field(node, "name")) if is_named else ""
        if is_path and _SETTING.fullmatch(name):
            return name
        node = node.parent
    return ""
