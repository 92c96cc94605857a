"""Turns source files into facts: each parsed once, in parallel, and cached by content."""

import os
import signal
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Raw

from fidelity.code.facts import FileFacts
from fidelity.code.files import Listing
from fidelity.code.languages import LANGUAGE_OF_SUFFIX, reader_of
from fidelity.code.roles import Role, is_test_file, suffix_of
from fidelity.code.tree import digest_of
from fidelity.model.scorecard import SkipReason
from fidelity.system.cache import ShardedCache
from fidelity.system.relay import can_fork, cores

Progress = Callable[[int, int], None]
"""Told how many files are parsed, and of how many."""
Kept = Mapping[str, tuple[str, FileFacts | None]]
"""By path, the digest of the file when it was last parsed, and what came of it."""

_BYTES_WORTH_A_POOL = 300_000
_MOST_WORKERS = 8
_BYTES_PER_BATCH = 400_000
_FEWEST_BYTES_PER_BATCH = 15_000


class Extracted(NamedTuple):
    listing: Listing
    files: dict[str, FileFacts]


class Batch(NamedTuple):
    """Some files' facts, packed: far quicker to pass between processes than a pickle."""

    facts: dict[str, bytes]
    to_parse: int
    """How many files are being parsed in all."""


def extract(path: str, source: bytes) -> FileFacts | None:
    """One file's facts; None if it nests deeper than can be followed."""
    return _from_the_tree(path, source)()


def _from_the_tree(path: str, source: bytes) -> Callable[[], FileFacts | None]:
    """Does what takes the syntax tree, and gives the step that is left."""
    from fidelity.code.draft import Draft
    from fidelity.code.risks import find_risks

    language = LANGUAGE_OF_SUFFIX[suffix_of(path)]
    draft = Draft(path, source, test=is_test_file(path, source))
    try:
        tree = reader_of(language).read(draft)
        risks = [] if draft.test else find_risks(language, tree, draft.source)
    except RecursionError:
        return lambda: None
    broken = tree.root_node.has_error
    return partial(draft.finish, language, digest_of(source), syntax_error=broken, risks=risks)


def extract_all(listing: Listing, progress: Progress | None = None) -> dict[str, FileFacts]:
    kept, sources = kept_facts(listing.root), Sources(listing)
    return gather(listing, sources.digests, kept, sources.batches(), progress)


def kept_facts(root: Path) -> Kept:
    return ShardedCache(root, "facts", extractor_version(), tuple[str, FileFacts | None]).load()


class Sources:
    """A project's source files, each read and hashed."""

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.digests: dict[str, str] = {}
        self._cache = ShardedCache(listing.root, "facts", extractor_version(), tuple[str, Raw])
        self._kept: dict[str, tuple[str, Raw]] = {}
        self._stale: dict[str, bytes] = {}
        stored = self._cache.load()
        for path in listing.with_role(Role.PARSED):
            if (source := listing.source(path)) is None:
                continue
            self.digests[path] = digest_of(source)
            if path in stored and stored[path][0] == self.digests[path]:
                self._kept[path] = stored[path]
            else:
                self._stale[path] = source

    @property
    def to_parse(self) -> int:
        return len(self._stale)

    @property
    def is_much_to_parse(self) -> bool:
        return _is_worth_a_pool(self._stale)

    def batches(self) -> Iterator[Batch]:
        """The facts of those that the cache lacks, which then go into it."""
        for facts in _extract_each(self._stale):
            self._kept |= {path: (self.digests[path], Raw(one)) for path, one in facts.items()}
            yield Batch(facts, self.to_parse)
        self._cache.save(self._kept)


def gather(
    listing: Listing,
    digests: Mapping[str, str],
    kept: Kept,
    batches: Iterable[Batch],
    progress: Progress | None,
) -> dict[str, FileFacts]:
    """The facts of each file in `digests`."""
    decode = msgspec.msgpack.Decoder(FileFacts | None).decode
    found = {path: facts for path, (digest, facts) in kept.items() if digests.get(path) == digest}
    parsed = 0
    for batch in batches:
        for path, packed in batch.facts.items():
            found[path] = decode(packed)
            if progress:
                progress(parsed := parsed + 1, batch.to_parse)
    # Another check may have rewritten the cache between the two readings of it.
    for path in digests.keys() - found.keys():
        if (source := listing.source(path)) is not None:
            found[path] = extract(path, source)
    unreadable = (path for path in digests if path in found and found[path] is None)
    listing.skipped |= dict.fromkeys(unreadable, SkipReason.UNREADABLE)
    return {path: facts for path in digests if (facts := found.get(path))}


def _is_worth_a_pool(sources: Mapping[str, bytes]) -> bool:
    return bool(sources) and sum(map(len, sources.values())) >= _BYTES_WORTH_A_POOL


def _extract_each(sources: Mapping[str, bytes]) -> Iterator[dict[str, bytes]]:
    workers = min(cores(), _MOST_WORKERS)
    if workers == 1 or not _is_worth_a_pool(sources):
        yield from map(_extract_packed, _in_batches(sources, workers))
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    if forks := can_fork():
        # Imported once for all the workers, which need not wait for the rarer languages.
        languages = Counter(LANGUAGE_OF_SUFFIX[suffix_of(path)] for path in sources)
        reader_of(languages.most_common(1)[0][0])
    # Workers leave Ctrl-C to the parent, which cancels what has not started.
    pool = ProcessPoolExecutor(
        workers,
        get_context("fork" if forks else None),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield from pool.map(_extract_packed, _in_batches(sources, workers))
    finally:
        pool.shutdown(cancel_futures=True)


def _in_batches(sources: Mapping[str, bytes], workers: int) -> Iterator[dict[str, bytes]]:
    """The rarest language goes first and together, so that few workers load its grammar.

    Its large files lead each language and the last batches are small, so the workers end together.
    """
    language = {path: LANGUAGE_OF_SUFFIX[suffix_of(path)] for path in sources}
    files_in = Counter(language.values())

    def turn(path: str) -> tuple[int, str, int]:
        return files_in[language[path]], language[path], -len(sources[path])

    batch: dict[str, bytes] = {}
    size, left = 0, sum(map(len, sources.values()))
    for path in sorted(sources, key=turn):
        batch[path] = sources[path]
        full = max(_FEWEST_BYTES_PER_BATCH, min(_BYTES_PER_BATCH, left // (2 * workers)))
        if (size := size + len(sources[path])) >= full:
            yield batch
            batch, size, left = {}, 0, left - size
    if batch:
        yield batch


def _extract_packed(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """One step for all the files and then the next, so its tables stay in the processor's cache."""
    left = {path: _from_the_tree(path, source) for path, source in sources.items()}
    return {path: msgspec.msgpack.encode(finish()) for path, finish in left.items()}


@cache
def extractor_version() -> str:
    """Changes with this package's code, so that an upgrade never reads older facts."""
    folders = sorted(os.walk(Path(__file__).parent))
    modules = [f"{at}/{name}" for at, _, names in folders for name in sorted(names)]
    stamps = [(path, os.stat(path)) for path in modules if path.endswith(".py")]  # noqa: PTH116
    return digest_of(
        repr([(p, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for p, s in stamps]).encode()
    )
