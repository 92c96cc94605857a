"""Turns the trials' results into rates, and holds them to their targets."""

from collections import defaultdict
from collections.abc import Iterator
from textwrap import indent
from typing import NamedTuple

from measuring import report

from fixing.subjects import Result

# At least 18 samples in every 23.
READY_SHARE = 18 / 23


class Fix(NamedTuple):
    """All that was tried for one rule of one app."""

    where: str
    fix_type: str
    attempts: list[dict]
    passes: bool

    @property
    def made(self) -> list[dict]:
        return [one for one in self.attempts if one["outcome"] != "refused"]

    @property
    def is_excused(self) -> bool:
        """A parametric fix may refuse, and has a target for that; a static one has only failed."""
        return self.fix_type == "DYNAMIC-PARAMETRIC" and not self.made

    @property
    def verified_first_time(self) -> bool:
        return bool(self.made) and self.made[0]["outcome"] == "verified"


def deterministic_fixes(result: Result) -> list[Fix]:
    if not result.run:
        return []
    passing = {
        (app["path"], rule["id"])
        for app in result.run["after"]["projects"]
        for rule in app["rules"]
        if rule["status"] == "pass"
    }
    attempts = defaultdict(list)
    for one in result.run["attempts"]:
        if one["fix_type"] != "DYNAMIC-DELEGATED":
            attempts[one["app"], one["rule"]].append(one)
    return [
        Fix(f"{result.name} {app} {rule}", tries[0]["fix_type"], tries, (app, rule) in passing)
        for (app, rule), tries in attempts.items()
    ]


def reaches_ninety(result: Result) -> bool:
    apps = _apps(result, "after")
    return bool(apps) and all(app["score"] >= 90 and not app["critical"] for app in apps)


def line(result: Result) -> str:
    before, after = (
        "/".join(str(app["score"]) for app in _apps(result, when)) or "none"
        for when in ("before", "after")
    )
    state = "works" if result.worked else "did not run before"
    state = "ERROR" if result.error else "BROKEN" if result.broken else state
    return f"{result.name:<56}{before:>7} to {after:<8}{state}"


def summarise(group: str, results: list[Result]) -> bool:
    fixes = [fix for result in results for fix in deterministic_fixes(result)]
    counted = [fix for fix in fixes if not fix.is_excused]
    parametric = [fix for fix in fixes if fix.fix_type == "DYNAMIC-PARAMETRIC"]
    linted = [found for result in results for found in result.linted.values()]
    print(f"\n{group}: {len(results)} projects, of which {sum(r.worked for r in results)} worked")
    unready = sum(not result.run["before"]["ready"] for result in results if result.run)
    print(f"  {unready} failed their first audit")
    for note in (*(note for result in results for note in _notes(result)), *_misses(fixes)):
        print(indent(note, "    ").replace("    ", "  ", 1))
    ready = [reaches_ninety(result) for result in results]
    return report(
        _none("trials that could not finish", [bool(one.error) for one in results]),
        _none("projects broken", [bool(one.broken) for one in results]),
        _share("verified first time", [fix.verified_first_time for fix in counted], least=0.95),
        _share("passing at the end", [fix.passes for fix in counted], least=0.99),
        _share("parametric fixes refused", [fix.is_excused for fix in parametric], most=0.2),
        _share("at 90, none critical", ready, least=READY_SHARE if group == "samples" else 0),
        _none("changed by a second fix", [bool(one.changed_again) for one in results]),
        _none("files that a linter faults", [bool(found) for found in linted]),
    )


def _apps(result: Result, when: str) -> list[dict]:
    projects = result.run[when]["projects"] if result.run else []
    return [app for app in projects if app["score"] is not None]


def _notes(result: Result) -> Iterator[str]:
    name = result.name
    if result.error:
        yield f"{name} ERROR: {result.error}"
    yield from (f"{name} failed before: {problem}" for problem in result.failed_before)
    yield from (f"{name} BROKEN: {problem}" for problem in result.broken)
    yield from (f"{name} {path}: {one}" for path, found in result.linted.items() for one in found)
    if result.changed_again:
        yield f"{name} changed again: {', '.join(result.changed_again)}"
    for app in _apps(result, "after"):
        if app["score"] < 90 or app["critical"]:
            rules = [one for one in app["rules"] if one["status"] in ("fail", "unknown")]
            still = ", ".join(f"{one['id']} {one['status']}" for one in rules)
            yield f"{name} {app['path']} ends at {app['score']}: {still}"


def _misses(fixes: list[Fix]) -> Iterator[str]:
    for fix in fixes:
        first = (fix.made or fix.attempts)[0]
        if not fix.verified_first_time:
            yield f"{fix.where} {first['outcome']}: {first['reason']}"
        elif not fix.passes:
            yield f"{fix.where} was verified, and does not pass at the end"


def _none(label: str, faults: list[bool]) -> tuple[str, str, str, bool]:
    return label, f"{sum(faults)} of {len(faults)}", "none", not any(faults)


def _share(
    label: str, hits: list[bool], least: float = 0, most: float = 1
) -> tuple[str, str, str, bool]:
    target = f"≥ {least:.0%}" if least else f"≤ {most:.0%}" if most < 1 else "any"
    if not hits:
        return label, "not measured", target, False
    share = sum(hits) / len(hits)
    return f"{label}, {sum(hits)}/{len(hits)}", f"{share:.1%}", target, least <= share <= most
