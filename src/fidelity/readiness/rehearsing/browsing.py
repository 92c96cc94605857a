"""Opens an app's pages in Chromium, and notes what goes wrong in them."""

import asyncio
import re
from contextlib import suppress
from http import HTTPStatus
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from msgspec.structs import replace

from fidelity.evidence.collectors.browser import QUIET, gist
from fidelity.model import limits
from fidelity.model.counting import agreeing, counted
from fidelity.model.readiness.rehearsal import PageView, Probe
from fidelity.system.extras import how_to_install

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, Request, Response

_SETTLING_MILLISECONDS = 2500
_MOST_OF_A_KIND = 20
_PARTS = ("script", "stylesheet", "font", "image")
_ASKED_BY_CODE = ("fetch", "xhr")
_NEXT_TURN = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_NOTE_VIOLATIONS = """
    window.__blocked = [];
    document.addEventListener("securitypolicyviolation", (event) => {
      if (event.disposition === "enforce")
        window.__blocked.push(`${event.blockedURI.split("?")[0]} (${event.effectiveDirective})`);
    }, true);
"""
_HAS_CONTENT = """() => {
    const root = document.querySelector("#root, #app, #__next") ?? document.body;
    const shown = "body > :not(script, noscript, style, link, template, :empty), img, input";
    return Boolean(root?.innerText?.trim() || root?.querySelector(root.id ? "*" : shown));
}"""


def browse(origin: str, probes: list[Probe], program: str | None) -> tuple[list[Probe], list[str]]:
    """The probes, with a view of each page; and notes on what could not be done."""
    pages = [p.path for p in probes if p.status == HTTPStatus.OK and p.content_type == "text/html"]
    if not pages:
        return probes, []
    if find_spec("playwright") is None:
        return probes, [f"No page was opened in a browser. {how_to_install('browser')}"]
    from playwright.async_api import Error

    try:
        views = asyncio.run(_view_all(origin, pages[: limits.BROWSED_PAGES], program))
    except (Error, OSError) as error:
        return probes, [f"No page was opened, since Chromium did not start: {gist(error)}"]
    rest = len(pages) - len(views)
    unopened = f"no browser opened {agreeing(rest, 'it', 'them')}"
    notes = [f"{counted(rest, 'more page')} answered, and {unopened}."] if rest else []
    if hosts := sorted({host for view in views.values() for host in view.outside}):
        notes.append(f"The pages ran without their scripts from {', '.join(hosts)}.")
    return [_with_view(one, views.get(one.path)) for one in probes], notes


def _with_view(probe: Probe, view: PageView | None) -> Probe:
    if view is None:
        return probe
    problem = ""
    if view.blocked:
        problem = f"the content security policy blocks {view.blocked[0]}"
    elif view.is_empty and (view.errors or view.missing) and not view.outside:
        why = view.errors[0] if view.errors else f"{view.missing[0]} did not load"
        problem = f"the page is empty: {why}"
    return replace(probe, page=view, problem=problem)


async def _view_all(origin: str, paths: list[str], program: str | None) -> dict[str, PageView]:
    from playwright.async_api import async_playwright

    # Even where there is a network, a page reaches only this machine.
    local = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=[*QUIET, local])
        return {path: await _view(browser, origin, path) for path in paths}


async def _view(browser: "Browser", origin: str, path: str) -> PageView:
    from playwright.async_api import Error

    errors: list[str] = []
    missing: list[str] = []
    outside: list[str] = []

    def on_failure(request: "Request") -> None:
        is_own = request.url.startswith(f"{origin}/") and "favicon" not in request.url
        if is_own and request.resource_type in _PARTS and request.failure != "csp":
            missing.append(request.url.partition("?")[0])
        elif request.resource_type == "script" and not is_own and request.failure != "csp":
            outside.append(urlsplit(request.url).hostname or "")

    def on_response(response: "Response") -> None:
        is_a_page = response.headers.get("content-type", "").startswith("text/html")
        if response.status >= HTTPStatus.BAD_REQUEST or (response.ok and is_a_page):
            on_failure(response.request)

    def tidy(texts: list[str]) -> tuple[str, ...]:
        lines = (re.sub(r"\n.*", "", text.replace(origin, ""))[:200] for text in texts)
        return tuple(sorted(set(lines)))[:_MOST_OF_A_KIND]

    page = await browser.new_page(service_workers="block")
    page.on("pageerror", lambda error: errors.append(f"{error.name or 'Error'}: {error.message}"))
    page.on("requestfailed", on_failure)
    page.on("response", on_response)
    has_content, blocked = False, list[str]()
    try:
        has_content, blocked = await asyncio.wait_for(
            _load(page, origin + path), 2 * limits.PROBE_SECONDS
        )
    except (Error, TimeoutError):
        errors.append("it did not finish loading")
    view = PageView(
        is_empty=not has_content,
        errors=tidy(errors),
        blocked=tidy(blocked),
        missing=tidy(missing),
        outside=tidy(outside),
    )
    with suppress(Error, TimeoutError):
        await asyncio.wait_for(page.close(), limits.PROBE_SECONDS)
    return view


async def _load(page: "Page", url: str) -> tuple[bool, list[str]]:
    from playwright.async_api import Error

    waiting: set[Request] = set()
    page.on("request", lambda it: waiting.add(it) if it.resource_type in _ASKED_BY_CODE else None)
    page.on("requestfinished", lambda request: waiting.discard(request))
    page.on("requestfailed", lambda request: waiting.discard(request))
    await page.add_init_script(_NOTE_VIOLATIONS)
    await page.goto(url, wait_until="domcontentloaded", timeout=limits.PROBE_SECONDS * 1000)
    with suppress(Error):  # A page that polls never falls quiet.
        await page.wait_for_load_state("networkidle", timeout=_SETTLING_MILLISECONDS)
    has_content = False
    for _ in range(_SETTLING_MILLISECONDS // 100):
        with suppress(Error):  # A script may be leading on to another page.
            if has_content := await page.evaluate(_HAS_CONTENT):
                break
        await asyncio.sleep(0.1)
    # A slow machine can look idle before the page is drawn. What it then asks for may fail, and
    # an error that only some rehearsals saw would be blamed on a fix.
    for _ in range(_SETTLING_MILLISECONDS // 100):
        was_waiting = bool(waiting)
        with suppress(Error):
            await page.evaluate(_NEXT_TURN)
        if not was_waiting and not waiting:
            break
        await asyncio.sleep(0.1)
    return has_content, await page.evaluate("window.__blocked ?? []")
