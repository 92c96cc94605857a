"""How alike two names are, by their key words and the roles that they give."""

from collections.abc import Collection

from fidelity.check.asks.vocabulary import FILLER, ROLES, TELLING_ROLES, UI_ROLES
from fidelity.code.remembered import remembered
from fidelity.code.words import stem_set, stems

_ALIKE = [
    stem_set(group)
    for group in (
        "dialog modal form popup drawer sheet",
        "page view viewer screen",
        "endpoint route router api controller handler view viewset",
        "model entity schema struct",
        "service manager engine usecase client",
        "store context provider slice",
        "repository dao store",
        "util utility helper",
    )
]
_LAYERS = [
    stem_set(layer)
    for layer in (
        "endpoint route router controller viewset api",
        "model entity schema dto",
        "service usecase",
        "repository dao",
        "middleware",
        "hook",
    )
]
_NEGATING = stem_set("without not no")
_OPPOSITES = [
    stem_set(pair)
    for pair in (
        "to from, in out, on off, before after, get set, over under, all any, import export"
    ).split(",")
]
_DOERS = stem_set("service function helper utility util engine module class method middleware")
VERB_PREFIXES = frozenset(stems("get use is has handle do on"))


def are_opposites(name: str, other: str) -> bool:
    """`to_json` is not `from_json`, though they differ only in words that mostly say nothing."""
    ours, theirs = set(stems(name)), set(stems(other))
    ours, theirs = ours - theirs, theirs - ours
    is_negated = not _NEGATING.isdisjoint(ours | theirs)
    return is_negated or any(pair & ours and pair & theirs for pair in _OPPOSITES)


def is_agent_of(thing: str, act: str) -> bool:
    """`PriceCalculator` and `calculate_price`."""
    return set(stems(thing)) - ROLES - FILLER == set(stems(act)) - VERB_PREFIXES and (
        len(stems(act)) > 1 and not ROLES.intersection(stems(thing)) - _DOERS
    )


def in_another_layer(roles: frozenset[str], path: str) -> bool:
    """A service is not found among the models, nor middleware among the schemas."""
    if not (wanted := _layers_of(roles)):
        return False
    theirs = _layers_of(stems(" ".join(path.split("/")[-2:])))
    return bool(theirs) and wanted.isdisjoint(theirs)


@remembered
def _layers_of(words: Collection[str]) -> set[int]:
    return {number for number, layer in enumerate(_LAYERS) if not layer.isdisjoint(words)}


def fitting_roles(roles: frozenset[str]) -> frozenset[str]:
    return roles.union(*(group for group in _ALIKE if group & roles))


def words_apart(
    core: set[str], roles: frozenset[str], own: set[str], around: set[str]
) -> int | None:
    """How many words apart two names are; None when they are not the same thing."""
    if not core <= own:
        return None
    wanted = roles & ROLES
    fitting = fitting_roles(wanted)
    extra = own - core - fitting - FILLER - VERB_PREFIXES
    if len(core) == 1 and extra - ROLES - UI_ROLES:
        return None  # With one key word, any other makes it another thing.
    if not fitting.isdisjoint(own | around):
        distance = len(extra)
    elif wanted & TELLING_ROLES or (wanted and own & ROLES):
        return None
    else:
        distance = len(extra) + bool(wanted)
    return distance if distance <= min(len(core), 2) else None
