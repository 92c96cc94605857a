"""Tells which tasks of two versions of a plan are the same task."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import Protocol

_ALIKE = 0.5
_MOST_COMPARISONS = 250_000
# Scripts that use no spaces are compared character by character.
_WORD = r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+"


class Worded(Protocol):
    @property
    def key(self) -> str: ...

    @property
    def description(self) -> str: ...

    @property
    def details(self) -> tuple[str, ...]: ...


def pair(old: Sequence[Worded], new: Sequence[Worded]) -> dict[int, int]:
    """The position in `new` of each task of `old` that has one.

    Words outrank keys, because a task that is dropped hands its number to the next.
    """
    pairs: dict[int, int] = {}

    def left() -> tuple[list[int], list[int]]:
        taken = set(pairs.values())
        olds = [at for at in range(len(old)) if at not in pairs]
        return olds, [at for at in range(len(new)) if at not in taken]

    def by(name: Callable[[Worded], Hashable]) -> None:
        olds, news = left()
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at in news:
            waiting[name(new[at])].append(at)
        for at in olds:
            if same := waiting[name(old[at])]:
                pairs[at] = same.popleft()

    by(lambda task: (task.key, task.description, task.details))
    by(lambda task: (task.description, task.details))
    by(lambda task: task.description)
    olds, news = left()
    if len(olds) * len(news) <= _MOST_COMPARISONS:
        pairs |= _most_alike({at: old[at] for at in olds}, {at: new[at] for at in news})
    by(lambda task: task.key)
    return pairs


def _most_alike(old: dict[int, Worded], new: dict[int, Worded]) -> dict[int, int]:
    words = {at: _words(task) for at, task in new.items()}
    ranked = []
    for was, task in old.items():
        own = _words(task)
        for now, theirs in words.items():
            likeness = len(own & theirs) / (len(own | theirs) or 1)
            if likeness >= _ALIKE:
                ranked.append((task.key != new[now].key, -likeness, was, now))
    pairs: dict[int, int] = {}
    for *_, was, now in sorted(ranked):
        if was not in pairs and now in words:
            pairs[was] = now
            del words[now]
    return pairs


def _words(task: Worded) -> set[str]:
    return set(re.findall(_WORD, task.description.casefold()))
