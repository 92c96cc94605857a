"""The smoke test: whether what was just deployed works as its local build did, and is safe."""

import secrets
import time
from collections.abc import Callable, Collection, Sequence

from fidelity.model import limits
from fidelity.model.readiness.rehearsal import Probe
from fidelity.ship.live import exposure, pages, paths
from fidelity.ship.live.findings import Finding as Finding
from fidelity.ship.live.findings import Smoke as Smoke
from fidelity.ship.live.findings import fails
from fidelity.ship.live.visiting import Answer, Visitor
from fidelity.ship.provider import Blueprint, Runtime

_FALLBACK_RULE = "BLD-013"


def smoke_test(
    url: str,
    blueprint: Blueprint,
    rehearsed: Sequence[Probe],
    say: Callable[[str], None],
    *,
    seconds: float = limits.HEALTH_SECONDS,
    waived: Collection[str] = (),
) -> Smoke:
    """`seconds` is the wait for health. Raises ShipError only if `url` cannot be asked at all."""
    visitor, local = Visitor(url), {probe.path: probe for probe in rehearsed}
    path = blueprint.health_path
    say(f"Asking for {path}")
    health, healthy = paths.await_health(visitor, path, local.get(path), say, seconds)
    if not health.passed:
        return Smoke(passed=False, findings=(health,), health_path=path)
    visitor.deadline = time.monotonic() + limits.SMOKE_SECONDS
    say("Asking for the paths that worked locally")
    compared = paths.compare(visitor, rehearsed)
    # The health route comes last: it is often answered ahead of all middleware.
    answers = sorted(compared.answers, key=lambda one: one.path == path) or [healthy]
    if not local and path != "/":
        answers.insert(0, visitor.follow("/"))
    page = next((one for one in answers if pages.is_a_page(one)), None)
    is_site = blueprint.runtime is Runtime.STATIC
    folder = page.path.partition("?")[0].rpartition("/")[0] if page and is_site else ""
    unknown = visitor.follow(f"{folder}/no-such-path-{secrets.token_hex(4)}")
    say("Looking at its page, headers, CORS and errors")
    findings = [health, *compared.findings]
    if page:
        view = local[page.path].page if page.path in local else None
        findings += filter(None, [pages.load_assets(visitor, page, view, is_site=is_site)])
    elif is_site and not any(one.is_limited for one in (*answers, unknown)):
        findings.append(fails("page", "no path of the site gives a page"))
    if page and blueprint.fallback:
        is_required = _FALLBACK_RULE not in waived
        findings.append(pages.try_fallback(page, unknown, is_required=is_required))
    serves_pages = is_site or any(map(_is_of_next, (*answers, unknown)))
    findings += [
        exposure.headers_in([*answers, unknown], waived, has_tls=visitor.root.scheme == "https"),
        exposure.try_another_origin(
            visitor, _data_first(answers), waived, serves_pages=serves_pages
        ),
        exposure.traces_in(unknown, answers, waived),
    ]
    passed = all(one.passed or not one.is_required for one in findings)
    return Smoke(
        passed=passed, findings=tuple(findings), broken_paths=compared.broken, health_path=path
    )


def _is_of_next(answer: Answer) -> bool:
    return "/_next/" in answer.text


def _data_first(answers: Sequence[Answer]) -> list[str]:
    """CORS is often set up for the API alone."""
    ordered = sorted(answers, key=lambda one: (one.path == "/", "json" not in one.content_type))
    return list(dict.fromkeys(one.path for one in ordered))
