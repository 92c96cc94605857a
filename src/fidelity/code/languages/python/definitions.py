"""Python's functions, classes and variables, and what makes each of them run."""

import re

from tree_sitter import Node

from fidelity.code.draft import Draft, line_of, span_of, text_of
from fidelity.code.facts import LONGEST_CONSTANT, MODULE, Body, Kind, Symbol, Trigger
from fidelity.code.languages.python import bodies, imports
from fidelity.code.languages.python.syntax import (
    SCALARS,
    Call,
    decorators_of,
    dotted,
    literal,
    parameters_of,
)

# Decorators that wrap a function. Any other may register it somewhere, and counts as use.
_WRAPPERS = re.compile(
    r"staticmethod|classmethod|dataclass|wraps|overload|final|total_ordering|abstractmethod"
    r"|(?:lru_)?cache|(?:async)?contextmanager|retry|\w+_required|require_\w+|atomic|csrf_exempt"
    r"|api_view|permission_classes|runtime_checkable|unique"
)
_PLAIN_BASES = frozenset({"object", "ABC", "abc.ABC", "Protocol", "Generic"})
# Frameworks call these by name, though they inherit from nothing.
_HOOK_HOLDER = re.compile(r"\w*(?:Mixin|Middleware|Backend|Plugin|PasswordValidator)")
_HOOK = re.compile(
    r"on_\w+|db_for_\w+|allow_(?:migrate|relation)|\w+_spider|to_(?:python|url)"
    r"|process_(?:item|view|exception|template_response)"
)
_MODULE_HOOK = re.compile(r"__getattr__|__dir__|handler[45]0\d")
# An ORM maps a table as soon as its class is defined.
_TABLE = re.compile(rb"__table(?:name)?__\b|\btable\s*=\s*True")
_TABLE_HINTS = (b"__table", b"table=", b"table =")
_HOST = re.compile(r"(?:\w+_)?(?:app|application|bp|blueprint)")
# Initialisers that set something going, whether or not the variable is ever read.
_STARTING = re.compile(
    r"_?(?:add|register|start|schedule|subscribe|listen|signal|setup|configure|init|install)"
    r"(?:_\w+)?"
)
_FUNCTION_HOSTS = frozenset({"functions_framework", "https_fn", "firestore_fn", "scheduler_fn"})
_CONSTANT = re.compile(r"\$\{(\w+)\}")
_BLOCKS = frozenset(
    "if_statement try_statement with_statement block else_clause elif_clause except_clause".split()
)


def define(draft: Draft, node: Node, decorated: Node | None) -> int:
    """`decorated` is the definition together with its decorators, if it has any."""
    name_node = node.child_by_field_name("name")
    name = text_of(name_node)
    decorators = tuple(map(dotted, decorators_of(decorated))) if decorated else ()
    is_class = node.type == "class_definition"
    whole = decorated if decorated and decorators else node
    number = draft.define(name, Kind.CLASS if is_class else Kind.FUNCTION, whole)
    symbol = draft.symbols[number]
    symbol.line, symbol.decorators, symbol.public = line_of(node), decorators, name[:1] != "_"
    if decorators:
        draft.strings += [span_of(name_node)] if name_node else []
        _read_decorators(symbol)
    if is_class:
        _read_class(draft, symbol, node)
    elif bodies.is_declared(symbol):
        symbol.body = Body.ABSTRACT
    if not is_class and "handler" in name and parameters_of(node) == ["event", "context"]:
        symbol.trigger = Trigger.ENTRY  # A cloud function, named in its deployment.
    return number


def _read_decorators(symbol: Symbol) -> None:
    registering = (d for d in symbol.decorators if not _WRAPPERS.fullmatch(d.rpartition(".")[2]))
    if (first := next(registering, None)) is not None:
        symbol.trigger, symbol.receiver = Trigger.PARENT, first.rpartition(".")[0]
        if symbol.receiver in _FUNCTION_HOSTS:
            symbol.trigger, symbol.receiver = Trigger.ENTRY, ""


def _read_class(draft: Draft, symbol: Symbol, node: Node) -> None:
    bases = node.child_by_field_name("superclasses")
    symbol.bases = tuple(filter(None, map(dotted, bases.named_children))) if bases else ()
    if any(base.rpartition(".")[2] == "Protocol" for base in symbol.bases):
        symbol.kind = Kind.TYPE
    elif "db.Model" in symbol.bases or (
        bases and _maps_a_table(draft.source[slice(*span_of(node))])
    ):
        symbol.trigger = Trigger.PARENT
    if body := node.child_by_field_name("body"):
        read_statements(draft, body, strings_only=True)


def _maps_a_table(source: bytes) -> bool:
    if b"table" not in source:
        return False
    return any(hint in source for hint in _TABLE_HINTS) and _TABLE.search(source) is not None


def read_statements(draft: Draft, block: Node, *, strings_only: bool = False) -> None:
    """Variables of a module; of a class, only the strings, which may be route prefixes."""
    for statement in block.named_children:
        if (kind := statement.type) == "expression_statement":
            if (inner := statement.named_children[0]).type == "assignment":
                _define_variable(draft, inner, strings_only=strings_only)
        elif kind == "if_statement" and "__main__" in text_of(statement.child(1)):
            draft.symbols[MODULE].trigger = Trigger.ENTRY
        elif kind in _BLOCKS:
            read_statements(draft, statement, strings_only=strings_only)


def _define_variable(draft: Draft, assignment: Node, *, strings_only: bool) -> None:
    left, right = assignment.child_by_field_name("left"), assignment.child_by_field_name("right")
    if left is None or right is None or left.type != "identifier":
        return
    name, value = text_of(left), _value(right)
    if name == "__all__":
        imports.read_all(draft, right)
    elif not strings_only or (value is not None and right.type not in SCALARS):
        number = draft.define(name, Kind.VARIABLE, assignment, value=value, public=name[:1] != "_")
        draft.strings.append(span_of(left))
        if right.type == "call":
            _read_initialiser(draft.symbols[number], Call(right))


def _read_initialiser(variable: Symbol, call: Call) -> None:
    if _HOST.fullmatch(host := text_of(call.argument(0))):
        # An extension, such as `Api(app)`, hooks itself into what it is given.
        variable.trigger, variable.receiver = Trigger.PARENT, host
    elif variable.name == "_" or _STARTING.fullmatch(call.name):
        variable.trigger = Trigger.PARENT


def _value(node: Node) -> str | None:
    if node.type in SCALARS:
        return text_of(node)
    if node.type == "string":
        return literal(node)
    if node.type == "binary_operator" and text_of(node.child(1)) == "+":
        return literal(node) if any(part.type == "string" for part in node.children) else None
    if node.type == "call" and b"/" in (node.text or b""):
        # A path that the environment may override is, by default, this one.
        call = Call(node)
        position = {"Field": 0, "getenv": 1, "get": 1}.get(call.name)
        default = call.string(position, "default") if position is not None else None
        return default if default and default.startswith("/") else None
    return None


def settle(draft: Draft) -> None:
    """Decide what depends on how the definitions nest."""
    draft.set_parents()
    for symbol in draft.symbols[1:]:
        holder = draft.symbols[symbol.parent]
        if symbol.kind is Kind.FUNCTION and holder.kind in (Kind.CLASS, Kind.TYPE):
            symbol.kind = Kind.METHOD
            if _is_called_unasked(symbol, holder):
                symbol.trigger = Trigger.PARENT
            if holder.kind is Kind.TYPE:
                symbol.body = Body.ABSTRACT
        elif symbol.parent == MODULE and _MODULE_HOOK.fullmatch(symbol.name):
            symbol.trigger = Trigger.PARENT
    _fold_constants(draft)


def _is_called_unasked(method: Symbol, holder: Symbol) -> bool:
    """A base class may call any override, and Python calls the special methods."""
    if method.name.startswith("__") or not _PLAIN_BASES.issuperset(holder.bases):
        return True
    return bool(_HOOK.fullmatch(method.name) or _HOOK_HOLDER.fullmatch(holder.name))


def _fold_constants(draft: Draft) -> None:
    """Put earlier constants of the file into those that are built from them."""
    known: dict[str, str] = {}
    for symbol in draft.symbols:
        if symbol.value is not None and symbol.parent == MODULE:
            folded = _CONSTANT.sub(lambda name: known.get(name[1], name[0]), symbol.value)
            is_short = len(folded) < LONGEST_CONSTANT
            symbol.value = known[symbol.name] = folded if is_short else symbol.value
