"""Imports that name their module: `import`, `export ... from`, `require()` and `import()`."""

from tree_sitter import Node

from fidelity.code.draft import span_of, text_of
from fidelity.code.facts import Export, Import
from fidelity.code.languages.javascript import loaders, syntax
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import field, holder, items, key_of, kind


def read(script: Script) -> None:
    for statement in script.found.get("import", ()):
        script.draft.inert.append(span_of(statement))
        _read_import(script, statement)
    for statement in script.found.get("export", ()):
        if module := syntax.plain_string(field(statement, "source")):
            script.draft.inert.append(span_of(statement))
            _read_reexport(script, statement, module)
    for call in script.calls(("require", "import")):
        if not syntax.is_load(call):
            continue
        if module := syntax.plain_string(syntax.argument(call, 0)):
            _read_call(script, call, module)
        else:
            loaders.read_computed(script, call)


def _is_type_only(node: Node) -> bool:
    return any(child.type == "type" for child in node.children)


def _read_import(script: Script, statement: Node) -> None:
    clause = next((c for c in items(statement) if c.type.endswith("_clause")), None)
    module = syntax.plain_string(field(statement, "source") or field(clause, "source"))
    if not module:
        return
    runs = not _is_type_only(statement)
    bindings = []
    for part in items(clause):
        if part.type == "identifier":
            name = "default" if kind(clause) == "import_clause" else ""
            bindings.append(Import(module, name, text_of(part), runs=runs))
        elif part.type == "namespace_import":
            bindings += [Import(module, "", text_of(name), runs=runs) for name in items(part)]
        elif part.type == "named_imports":
            for item in items(part):
                name = key_of(field(item, "name"))
                alias = text_of(field(item, "alias")) or name
                bindings.append(Import(module, name, alias, runs=runs and not _is_type_only(item)))
    # The bundler starts a module that is imported as `./x?worker`.
    if "?" in module and "worker" in module.partition("?")[2]:
        bindings.append(Import(module, whole=True))
    for binding in bindings or [Import(module, runs=runs)]:
        script.load(statement, binding)


def _read_reexport(script: Script, statement: Node, module: str) -> None:
    runs = not _is_type_only(statement)
    clause = next((c for c in items(statement) if c.type.endswith(("_clause", "_export"))), None)
    if clause is None:
        script.load(statement, Import(module, "*", public=True, runs=runs))
    for item in items(clause):
        name = key_of(field(item, "name"))
        published = key_of(field(item, "alias")) or name or key_of(item)
        _pass_on(script, item, Import(module, name, published, public=True, runs=runs))


def _pass_on(script: Script, node: Node, entry: Import) -> None:
    if entry.alias == "default":
        # As a name of the file it would match the keyword.
        alias = syntax.hidden_alias(node)
        script.draft.exports.append(Export("default", alias))
        entry = Import(entry.module, entry.name, alias, runs=entry.runs)
    script.load(node, entry)


def loaded_value(node: Node | None) -> Node | None:
    """The call in `require("./a")` or `require("./a").b`, if the module is spelled out."""
    node = syntax.unwrap(node)
    while kind(node) == "member_expression":
        node = syntax.unwrap(field(node, "object"))
    spelled = syntax.is_load(node) and syntax.plain_string(syntax.argument(node, 0))
    return node if spelled else None


def _read_call(script: Script, call: Node, module: str) -> None:
    value, parent, names = call, holder(call), []
    while parent and parent.type == "member_expression":
        names.append(text_of(field(parent, "property")))
        value, parent = parent, holder(parent)
    promised = kind(field(call, "function")) == "import" and not _is_awaited(call)
    if parent and parent.type == "variable_declarator" and not promised:
        target = field(parent, "name")
        taken = {"": text_of(target)} if kind(target) == "identifier" else None
        if taken := taken or syntax.destructured(target):
            script.draft.inert.append(span_of(parent))
            public = kind(parent.parent and parent.parent.parent) == "export_statement"
            for key, alias in taken.items():
                name = ".".join(filter(None, [*names, key]))
                script.load(call, Import(module, name, alias, public=public))
            return
    alias = syntax.hidden_alias(call)
    script.load(call, Import(module, "", alias, whole=promised))
    if not promised and kind(parent) != "expression_statement" and not _is_published(value):
        script.use(call.start_byte, ".".join([alias, *names]))


def _is_awaited(call: Node) -> bool:
    return kind(call.parent) == "await_expression"


def _is_published(value: Node) -> bool:
    """Whether a loaded module is only handed on, as a CommonJS barrel does."""
    parent = holder(value)
    if parent and parent.type in ("pair", "spread_element") and parent.parent:
        parent = holder(parent.parent)
        return text_of(field(parent, "left")) == "module.exports"
    return published_name(field(parent, "left")) is not None


def published_name(target: Node | None) -> str | None:
    """The name that an assignment to `target` exports under CommonJS; empty for the module."""
    if kind(target) != "member_expression":
        return None
    if text_of(target) == "module.exports":
        return ""
    exports = text_of(field(target, "object")) in ("exports", "module.exports")
    return text_of(field(target, "property")) if exports else None
