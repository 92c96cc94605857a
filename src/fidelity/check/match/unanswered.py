"""A route that is registered, and whose handler still never answers a request."""

from fidelity.check.match.parts import Part
from fidelity.check.match.substance import Substance
from fidelity.code.surfaces import Surface
from fidelity.model.finding import Finding


def unanswered(substance: Substance, route: Surface) -> Part | None:
    if route.caught_by:
        pattern, earlier = route.caught_by
        reason = f"`{route}` never gets a request: `{pattern}` comes before it, and matches too"
        places, refs = (route.location, earlier), (route.symbol, *route.handlers)
        return Part(Finding.UNREACHABLE, reason, places, refs, is_unmounted=True)
    # In Go, a route can be given the method of a pointer that stays nil.
    if route.location.path.endswith(".go") and not any(map(substance.runs, route.handlers)):
        for method in route.handlers:
            if owner := substance.index.symbol(method).owner:
                label = f"`{owner}`, for `{route}`,"
                return substance.idle(label, method, substance.index.location(method))
    return None
