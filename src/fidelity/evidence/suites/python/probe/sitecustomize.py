"""Runs in the project's own Python, 3.8 or later, in every process that its tests start.

Each of the project's functions sets a byte of its own when it is entered. The bytes are a file
that all those processes map, so the test runner sees what its servers and children ran.
"""

from __future__ import annotations

import builtins
import importlib.machinery
import marshal
import mmap
import os
import sys
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from types import CodeType, FrameType
    from typing import Any

# These compile a function's bytecode or source themselves, and would not understand a probe.
_COMPILERS = ("jit", "vectorize", "script", "kernel", "cfunc", "stencil", "cython")


def _install() -> None:
    with open(os.environ["_FIDELITY_PLAN"], "rb") as plan:
        files, cache = marshal.load(plan)
    with open(os.environ["_FIDELITY_FLAGS"], "r+b") as flags:
        vars(builtins)["__fidelity__"] = mmap.mmap(flags.fileno(), 0)
    names = {os.path.basename(path) for path in files}
    loader = importlib.machinery.SourceFileLoader
    plain = loader.get_code

    loaded = os.path.join(os.path.dirname(os.environ["_FIDELITY_PLAN"]), "loaded")
    opened, write, close = os.open, os.write, os.close  # Tests may put fakes in their place.

    def note_loaded(path: str) -> None:
        try:
            file = opened(loaded, os.O_WRONLY | os.O_APPEND)
            try:
                write(file, os.fsencode(path) + b"\0")
            finally:
                close(file)
        except OSError:
            pass  # This process has outlived the run, or a test has forbidden it to write.

    def get_code(self: importlib.machinery.SourceFileLoader, name: str) -> CodeType | None:
        known = os.path.basename(self.path) in names and files.get(os.path.realpath(self.path))
        if not known:
            return plain(self, name)
        note_loaded(known[0])
        return _probed(str(self.path), known[0], known[1], cache)

    loader.get_code = get_code  # type: ignore[assignment, method-assign]
    script = os.path.realpath(getattr(sys, "argv", [""])[0])
    if script in files and files[script][0] == script:
        note_loaded(script)
        if files[script][1]:
            _trace_script(files[script][1])


def _probed(path: str, source_file: str, slots: dict[int, int], cache: str) -> CodeType:
    with open(source_file, "rb") as stream:
        source = stream.read()
    # What is cached holds its source, so a name that two files share does no harm.
    key = (path, source, slots, sys.flags.optimize)
    name = f"{zlib.crc32(os.fsencode(path)):08x}.{sys.implementation.cache_tag}"
    cached = os.path.join(cache, name)
    try:
        with open(cached, "rb") as stream:
            kept: tuple[object, CodeType] = marshal.loads(stream.read())
        if kept[0] == key:
            return kept[1]
    except (OSError, EOFError, ValueError):
        pass
    code: CodeType = compile(_with_probes(source, path, slots), path, "exec", dont_inherit=True)
    try:
        with open(f"{cached}.{os.getpid()}", "wb") as draft:
            marshal.dump((key, code), draft)
        os.replace(draft.name, cached)
    except OSError:
        pass
    return code


def _with_probes(source: bytes, path: str, slots: dict[int, int]) -> ast.Module:
    import ast

    tree = ast.parse(source, path)
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            pending += getattr(node, field, ())
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            continue
        called = [getattr(one, "func", one) for one in node.decorator_list]
        if any(getattr(c, "attr", getattr(c, "id", "")).endswith(_COMPILERS) for c in called):
            continue
        lines = [node.lineno, *(one.lineno for one in node.decorator_list)]
        for slot in [slots[line] for line in lines if line in slots][:1]:
            at = 0 if ast.get_docstring(node, clean=False) is None else 1
            node.body.insert(at, _probe(slot, node.body[min(at, len(node.body) - 1)]))
    return tree


def _probe(slot: int, beside: ast.stmt) -> ast.Try:
    """`try: __fidelity__[slot] = 1`, with `except NameError: pass`. To parse that is slower.

    The name is gone while Python shuts down, and where a pickled function arrives.
    """
    import ast

    place: Any = {name: getattr(beside, name) for name in beside._attributes}
    index: Any = ast.Constant(slot, **place)
    if sys.version_info < (3, 9):
        index = ast.Index(index)
    flags = ast.Name("__fidelity__", ast.Load(), **place)
    flag = ast.Subscript(flags, index, ast.Store(), **place)
    gone = ast.Name("NameError", ast.Load(), **place)
    setting = ast.Assign([flag], ast.Constant(1, **place), **place)
    handler = ast.ExceptHandler(gone, None, [ast.Pass(**place)], **place)
    return ast.Try([setting], [handler], [], [], **place)


def _trace_script(slots: dict[int, int]) -> None:
    """A script is not imported, so it cannot be given probes."""
    import threading

    flags, script = vars(builtins)["__fidelity__"], vars(sys.modules["__main__"])

    def entered(frame: FrameType, _event: str, _argument: object) -> None:
        code = frame.f_code
        if frame.f_globals is script and code.co_name[0] != "<" and code.co_firstlineno in slots:
            flags[slots[code.co_firstlineno]] = 1

    threading.settrace(entered)
    sys.settrace(entered)


def _run_the_hidden_sitecustomize() -> None:
    here = os.path.dirname(__file__)
    others = [folder for folder in sys.path if folder != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
        code = spec.loader.get_code("sitecustomize")
        # Under a check of a project that itself runs checks, another copy of this file is next.
        if code and "_run_the_hidden_sitecustomize" not in code.co_names:
            exec(code, {"__name__": "sitecustomize", "__file__": spec.origin})


try:
    _install()
except (KeyError, OSError):
    pass  # A test has cleared the environment, or this process has outlived the run.
_run_the_hidden_sitecustomize()
