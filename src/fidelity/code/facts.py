"""What one source file says, in terms shared by every language.

These values depend only on the file's path and bytes, so they are cached by content. Names in
them are as the file writes them, with `.` for every kind of qualifier; `linking` resolves them.
"""

from enum import IntEnum

from msgspec import Struct

MODULE = 0
"""Symbol 0 of every file holds its top-level statements."""
NOBODY = -1
OBJECT_LITERAL = ("{}",)
"""The `bases` of an object literal, whose methods anyone who is handed it may call."""
EVERY_METHOD = ".$all"
"""Ends a reference to a class, any of whose methods may be called by a name that is not seen."""
HANDED_TO = ".$to$"
"""Joins a class, or what makes or holds an instance, to the imported name that is handed it."""
HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
LONGEST_CONSTANT = 1000
"""Doubling a string line after line must not exhaust memory."""


class Kind(IntEnum):
    MODULE = 0
    FUNCTION = 1
    METHOD = 2
    CLASS = 3
    """Also a struct or enum, and an object literal that has methods."""
    TYPE = 4
    """An interface, trait, protocol or alias."""
    VARIABLE = 5
    WIRING = 6
    """A statement that hangs a route, router or middleware on a router."""


CALLABLE = (Kind.FUNCTION, Kind.METHOD)
"""The kinds that have a body to run."""


class Trigger(IntEnum):
    """What makes a symbol run."""

    REFERENCE = 0
    """Running code names it."""
    PARENT = 1
    """Its parent runs, and so does its `receiver` if it has one: a hook, callback or override."""
    ENTRY = 2
    """The runtime or a framework starts it unasked."""


class Body(IntEnum):
    REAL = 0
    ABSTRACT = 1
    """A declaration, which is not meant to have a body."""
    FIXED = 2
    """Gives fixed data and takes no input: right for a health check, wrong for a report."""
    IGNORES_INPUT = 3
    LOGS_ONLY = 4
    EMPTY = 5
    NOT_IMPLEMENTED = 6


class Symbol(Struct, array_like=True, gc=False):
    name: str
    """Empty for an anonymous function; the title for a test declared by a string."""
    kind: Kind
    parent: int
    line: int
    end_line: int
    start_byte: int
    end_byte: int
    trigger: Trigger = Trigger.REFERENCE
    receiver: str = ""
    """The router or command group that it is registered on."""
    owner: str = ""
    """For a method declared apart from its type (Go, Rust), that type's name."""
    public: bool = False
    decorators: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    value: str | None = None
    """A variable's value, when that is a literal string, number or boolean."""
    test: bool = False
    """A test case."""
    test_only: bool = False
    """Test code in a file of product code, such as Rust's `#[cfg(test)]` modules."""
    skipped: bool = False
    assertions: int = 0
    body: Body = Body.REAL
    admission: int = 0
    """The line where a comment or message owns up to a placeholder."""
    complexity: int = 1
    references: str = ""
    """The dotted names in its own text, space-separated. `.name` follows a call or index."""
    members: str = ""
    """Every name that its own text uses after a dot, space-separated."""
    words: str = ""
    """The stems of its own identifiers and strings, space-separated. One may stand twice."""


class Import(Struct, frozen=True, array_like=True, gc=False):
    """Binds `alias` in the file to a module, or to `name` inside one."""

    module: str
    name: str = ""
    """Empty for the module itself, `*` for all its names; may be dotted."""
    alias: str = ""
    """Empty when nothing is bound: the module is loaded for its effects."""
    line: int = 1
    symbol: int = MODULE
    public: bool = False
    """Other files can import the alias from here."""
    runs: bool = True
    """The import runs the module's top-level statements."""
    whole: bool = False
    """Running it puts everything that the module exports to use, as a lazy page does."""
    guessed: bool = False
    """Only a string that looks like a module, so failing to resolve means nothing."""


class Export(Struct, frozen=True, array_like=True, gc=False):
    """Publishes a local name under another, such as `default`."""

    name: str
    local: str


class Route(Struct, frozen=True, array_like=True, gc=False):
    method: str
    """Upper case; `ANY`, or `PAGE` for a page of a front end."""
    path: str
    """As written. `${NAME}` stands for a constant, which is followed through imports."""
    line: int
    symbol: int
    """The route is served when this symbol runs."""
    router: str = ""
    handler: str = ""
    """The handler's name, when it is not `symbol` or a function inside it."""
    ordered_in: int = 0
    """Numbers the block that registers it, if the framework tries routes in that order."""


class Mount(Struct, frozen=True, array_like=True, gc=False):
    """Puts the routes of `child` under `prefix` of `parent`.

    `child` names a router, or a function or module, whose unmounted routers are then meant.
    With no `parent`, `prefix` is the child's own, as in `APIRouter(prefix=...)`.
    """

    parent: str
    child: str
    prefix: str
    symbol: int
    replaces: bool = False
    """`prefix` takes the place of the child's own, as in Flask."""


class Middleware(Struct, frozen=True, array_like=True, gc=False):
    router: str
    name: str
    line: int
    start_byte: int
    end_byte: int
    symbol: int


class Command(Struct, frozen=True, array_like=True, gc=False):
    name: str
    line: int
    symbol: int
    handler: str = ""


class Risk(Struct, frozen=True, array_like=True, gc=False):
    rule: str
    line: int
    message: str


class FileFacts(Struct, frozen=True, array_like=True, gc=False):
    path: str
    language: str
    digest: str
    lines: int
    """Lines that hold code."""
    test: bool
    syntax_error: bool
    package: str
    """The package that it declares (Go, Java)."""
    symbols: list[Symbol]
    unasked: list[int]
    """The symbols that a runtime or a framework starts."""
    imports: list[Import]
    exports: list[Export]
    routes: list[Route]
    mounts: list[Mount]
    middleware: list[Middleware]
    """In source order."""
    commands: list[Command]
    risks: list[Risk]
    words: str
    comments: bytes
    """Start and end offsets of comments and docstrings, as an array of unsigned ints."""
    shingles: bytes
    """For finding clones; see `clones`."""
