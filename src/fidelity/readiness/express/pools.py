"""Turns a single database connection into a pool, without changing what its queries do."""

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript.syntax import ancestors, field, holder, items, kind
from fidelity.code.languages.trees import contains
from fidelity.readiness.app import App
from fidelity.readiness.contracts import Edit, Refusal, insert
from fidelity.readiness.express.databases import SINGLE, Connection
from fidelity.readiness.express.sessions import QUERIES, first_in_line, needs_one_session, uses_of
from fidelity.readiness.javascript.bindings import binding_of
from fidelity.readiness.javascript.bodies import parts_of
from fidelity.readiness.javascript.editing import free_name, insert_before, remove, replace
from fidelity.readiness.javascript.environment import variable_of
from fidelity.readiness.javascript.importing import add_import
from fidelity.readiness.javascript.nodes import (
    callee_of,
    function_around,
    method_of,
    nodes,
    receiver_of,
    statement_of,
)
from fidelity.readiness.javascript.style import style_of
from fidelity.readiness.javascript.values import Value

_NAMES = ("pool", "getPool")
# An idle connection that drops would otherwise end the process.
_GUARD = ".on(%s, console.error)"


def pooled(app: App, connection: Connection) -> list[Edit]:
    """Raises Refusal."""
    uses, function = uses_of(app, connection), function_around(connection.call.node)
    ends = [one for one in uses if method_of(one.node) == "end"]
    if function and any(function_around(one.node) == function for one in ends):
        return _borrowed(app, connection, uses)
    if function and any(_calls(one, function) for one in ends):
        raise _for_one_use(connection.call)
    if use := first_in_line(uses):
        raise Refusal(
            f"the query at {use.location} is not waited for, so on a pool the next could pass it",
            remedy="Wait for each query before sending the next, then fix again.",
        )
    if use := next(filter(needs_one_session, uses), None):
        raise Refusal(
            f"{use.location} counts on every query using the same connection",
            remedy="Use a pool, and take one connection from it for the whole transaction.",
        )
    maker, edits = _maker(app, connection)
    callee = connection.call.callee or connection.call
    edits.append(replace(callee.source, callee.node, maker))
    if address := _bare_address(connection):
        path, node = address.source.path, address.node
        edits += [
            insert(path, node.start_byte, "{ connectionString: "),
            insert(path, node.end_byte, " }"),
        ]
    call = connection.call
    is_guarded = any(a.string == "error" for one in uses for a in one.arguments[:1])
    if connection.name == "pg.Client" and field(call.node, "arguments") and not is_guarded:
        guard = _GUARD % style_of(app, call.source).string("error")
        edits.append(insert(call.source.path, call.node.end_byte, guard))
    for use in (one for one in uses if method_of(one.node) == "connect"):
        # A pool connects when it is asked: a query still shows at once whether it can.
        probe = style_of(app, use.source).string("SELECT 1") + (", " if use.arguments else "")
        listed = field(use.node, "arguments") or use.node
        edits += [_renamed(use, "query"), insert(use.source.path, listed.start_byte + 1, probe)]
    return edits


def _bare_address(connection: Connection) -> Value | None:
    """pg's Client takes a URL, and its Pool only an object."""
    given = connection.call.arguments[:1] if connection.name == "pg.Client" else []
    is_text = any(one.pieces or variable_of(one) for each in given for one in each.options)
    return given[0] if is_text else None


def _renamed(call: Value, method: str) -> Edit:
    name = field(field(call.node, "function"), "property") or call.node
    return replace(call.source, name, method)


def _maker(app: App, connection: Connection) -> tuple[str, list[Edit]]:
    """The code for what makes a pool, and the edits to the file's imports."""
    callee, wanted = connection.call.callee or connection.call, SINGLE[connection.name]
    source, old = callee.source, text_of(callee.node)
    if callee.kind == "member_expression":
        return f"{text_of(field(callee.node, 'object'))}.{wanted}", []
    binding = binding_of(source, callee.node)
    uses = [one for one in nodes(source, "identifier", "type_identifier") if text_of(one) == old]
    called = [one for one in uses if kind(one.parent) in ("new_expression", "call_expression")]
    is_plain = binding and binding.path[-1:] == (old,) and free_name(source, wanted) == wanted
    if binding and is_plain:
        types = [one for one in uses if one.type == "type_identifier"]
        if set(uses) <= {binding.name, *called, *types} and (not types or wanted == "Pool"):
            return wanted, [replace(source, one, wanted) for one in (binding.name, *types)]
        return wanted, [insert(source.path, binding.name.end_byte, f", {wanted}")]
    module = connection.name.rpartition(".")[0]
    return add_import(app, source, module, wanted, is_named=True)


def _borrowed(app: App, connection: Connection, uses: list[Value]) -> list[Edit]:
    """A connection that a function opens and ends now comes from a pool."""
    call, source = connection.call, connection.call.source
    steps = [one for one in uses if method_of(one.node) in ("connect", "end")]
    is_promised = connection.name.startswith(("pg.", "mysql2/promise", "mariadb"))
    is_async = any(
        one.type == "async" for one in (function_around(call.node) or call.node).children
    )
    if not (is_async and is_promised and all(map(_is_plain_step, steps))) or _is_local(call):
        raise _for_one_use(call)
    pool, edits = _shared_pool(app, connection)
    has_state = any(map(needs_one_session, uses))
    if not (has_state or first_in_line(uses)) and any(method_of(u.node) in QUERIES for u in uses):
        # The pool's own queries give the connection back, after an error too.
        above = call.node.parent
        whole = above if above and above.type == "await_expression" else call.node
        removals = [*map(_removal, steps)]
        if all(removals):
            return [*edits, replace(source, whole, pool), *filter(None, removals)]
    # One that is never given back exhausts the pool, and a failure to connect must stay caught.
    opening = (one for one in steps if method_of(one.node) == "connect")
    if not any(map(_is_final, steps)) or any(_catch(s) != _catch(call) for s in opening):
        raise _for_one_use(call)
    is_pg = connection.name == "pg.Client"
    taken = f"await {pool}.connect()" if is_pg else f"{pool}.getConnection()"
    edits.append(replace(source, call.node, taken))
    # What an unfinished transaction or a SET leaves behind must not reach the next request.
    ending = ("release(true)" if is_pg else "destroy()") if has_state else "release()"
    for step in steps:
        given_back = f"{text_of(receiver_of(step.node))}.{ending}"
        is_end = method_of(step.node) == "end"
        edits.append(
            replace(step.source, step.node, given_back)
            if is_end
            else remove(step.source, step.node)
        )
    return edits


def _for_one_use(call: Value) -> Refusal:
    return Refusal(
        f"the connection at {call.location} is opened for one use, in a way that a pool "
        "cannot stand in for",
        remedy="Make one pool when the app starts, and query it.",
    )


def _top(call: Value) -> Node:
    return next(one for one in items(call.source.tree.root_node) if contains(one, call.node))


def _is_local(call: Value) -> bool:
    """Whether its settings use a name that only its function has."""
    listed = call.at(field(call.node, "arguments") or call.node)
    names = parts_of(listed, "identifier", "shorthand_property_identifier", "this")
    bindings = ((one, binding_of(call.source, one.node)) for one in names)
    return any(v.kind == "this" or (b and contains(_top(call), b.name)) for v, b in bindings)


def _shared_pool(app: App, connection: Connection) -> tuple[str, list[Edit]]:
    """The code that gives it. Connections with the same settings share one."""
    call, source = connection.call, connection.call.source
    maker, edits = _maker(app, connection)
    twins = [
        one
        for one in nodes(source, call.node.type)
        if text_of(callee_of(one)) == text_of(callee_of(call.node))
    ]
    firsts = {" ".join(text_of(one).split()): one for one in reversed(twins)}
    first = firsts[" ".join(text_of(call.node).split())]
    number = sorted(one.start_byte for one in firsts.values()).index(first.start_byte)
    pool, getter = (free_name(source, f"{n}{number + 1 if number else ''}") for n in _NAMES)
    if first != call.node:
        return f"{getter}()", edits
    style, address = style_of(app, source), _bare_address(connection)
    made, told = maker + text_of(field(call.node, "arguments")), "ReturnType"
    if address:
        made = f"{maker}({{ connectionString: {text_of(address.node)} }})"
    if connection.name == "pg.Client":
        made, told = f"new {made}{_GUARD % style.string('error')}", "InstanceType"
    typed = f": {told}<typeof {maker}> | undefined" * style.is_typed
    end, step = ";" * style.has_semicolons, style.indent
    code = (
        f"let {pool}{typed}{end}\n\n"
        "// Made at its first use, when the environment has been loaded.\n"
        f"function {getter}() {{\n{step}{pool} = {pool} || {made}{end}\n"
        f"{step}return {pool}{end}\n}}\n"
    )
    return f"{getter}()", [*edits, insert_before(source, _top(call), code)]


def _removal(step: Value) -> Edit | None:
    """None where it would leave an empty block."""
    block = statement_of(step.node).parent
    if block is None or len(items(block)) > 1:
        return remove(step.source, step.node)
    clause = block.parent
    catch = field(clause.parent, "handler") if clause and clause.type == "finally_clause" else None
    return Edit(step.source.path, catch.end_byte, block.end_byte, "") if catch else None


def _catch(call: Value) -> Node | None:
    """The clause that takes its errors."""
    tries = (one for one in ancestors(call.node) if one.type == "try_statement")
    around = (one for one in tries if contains(field(one, "body") or one, call.node))
    return next(filter(None, (field(one, "handler") for one in around)), None)


def _calls(end: Value, function: Node) -> bool:
    """Whether what ends a connection has itself called the function that opens it."""
    around = function_around(end.node)
    callees = (one.callee for one in parts_of(end.at(around), "call_expression")) if around else ()
    return any(f.node == function for callee in callees if callee for f in callee.functions)


def _is_final(call: Value) -> bool:
    return any(one.type == "finally_clause" for one in ancestors(call.node))


def _is_plain_step(call: Value) -> bool:
    return not call.arguments and kind(holder(call.node)) == "expression_statement"
