"""Turns source files into facts: each parsed once, in parallel, and cached by content."""

import hashlib
import os
import signal
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import msgspec

from fidelity.code.facts import FileFacts
from fidelity.code.files import Listing
from fidelity.code.languages import LANGUAGE_OF_SUFFIX, reader_of
from fidelity.code.roles import Role, is_test_path, suffix_of
from fidelity.model.scorecard import SkipReason
from fidelity.system.aside import cores
from fidelity.system.cache import Cache

Progress = Callable[[int, int], None]
"""Told how many files are parsed, and of how many."""

_BYTES_WORTH_A_POOL = 300_000
_MOST_WORKERS = 8
_FILES_PER_BATCH = 16


def extract(path: str, source: bytes) -> FileFacts | None:
    """One file's facts; None if it nests deeper than can be followed."""
    from fidelity.code.draft import Draft
    from fidelity.code.risks import find_risks

    language = LANGUAGE_OF_SUFFIX[suffix_of(path)]
    draft = Draft(path, source, test=is_test_path(path))
    try:
        tree = reader_of(language).read(draft)
        risks = [] if draft.test else find_risks(language, tree, source)
    except RecursionError:
        return None
    broken = tree.root_node.has_error
    return draft.finish(language, _digest(source), syntax_error=broken, risks=risks)


def extract_all(listing: Listing, progress: Progress | None = None) -> dict[str, FileFacts]:
    kept = Cache(listing.root, "facts", extractor_version(), FileFacts)
    stored = kept.load()
    files: dict[str, FileFacts] = {}
    stale: dict[str, bytes] = {}
    for path in listing.with_role(Role.PARSED):
        if (source := listing.source(path)) is None:
            continue
        if path in stored and stored[path].digest == _digest(source):
            files[path] = stored[path]
        else:
            stale[path] = source
    for done, (path, facts) in enumerate(zip(stale, _extract_each(stale), strict=True), 1):
        if facts:
            files[path] = facts
        else:
            listing.skipped[path] = SkipReason.UNREADABLE
        if progress:
            progress(done, len(stale))
    if stale or len(files) != len(stored):
        kept.save(files)
    return dict(sorted(files.items()))


def _extract_each(sources: dict[str, bytes]) -> Iterator[FileFacts | None]:
    workers = min(cores(), _MOST_WORKERS)
    if workers == 1 or sum(map(len, sources.values())) < _BYTES_WORTH_A_POOL:
        yield from map(extract, sources, sources.values())
        return
    from concurrent.futures import ProcessPoolExecutor

    # Workers leave Ctrl-C to the parent, which cancels what has not started.
    pool = ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        packed = pool.map(_extract_packed, sources, sources.values(), chunksize=_FILES_PER_BATCH)
        yield from map(msgspec.msgpack.Decoder(FileFacts | None).decode, packed)
    finally:
        pool.shutdown(cancel_futures=True)


def _extract_packed(path: str, source: bytes) -> bytes:
    """Far quicker to pass between processes than a pickle."""
    return msgspec.msgpack.encode(extract(path, source))


def _digest(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()


@cache
def extractor_version() -> str:
    """Changes with this package's code, so that an upgrade never reads older facts."""
    folders = sorted(os.walk(Path(__file__).parent))
    modules = [f"{at}/{name}" for at, _, names in folders for name in sorted(names)]
    stamps = [(path, os.stat(path)) for path in modules if path.endswith(".py")]  # noqa: PTH116
    return _digest(repr([(p, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for p, s in stamps]).encode())
