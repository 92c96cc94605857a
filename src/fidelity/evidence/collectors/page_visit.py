"""Opens a page in a fresh browser profile, lets it settle, and says what it showed."""

import contextlib
import re
import time
from typing import TYPE_CHECKING, Any, NamedTuple

from fidelity.evidence.collectors.addresses import Address, address_of
from fidelity.evidence.collectors.browser import chromium_for, gist
from fidelity.evidence.collectors.page_events import PageEvents
from fidelity.evidence.collectors.quoting import one_line, shown
from fidelity.evidence.collectors.scene import Scene
from fidelity.model import limits
from fidelity.model.checks import Console, Screenshot
from fidelity.model.errors import CannotRunError
from fidelity.model.evidence import Observation, Outcome

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Locator, Page

PATIENCE_SECONDS = 10.0
"""How long a script is given to put content on a page that has loaded."""
_QUIET_SECONDS = 3.0
_NOT_TEXT = "img, svg, canvas, video, iframe, embed, object, input, button, select, textarea"
_AREA = "document.documentElement.scrollWidth * document.documentElement.scrollHeight"


class Visit(NamedTuple):
    name: str
    """Its address, and the one that it led to."""
    fault: str
    """Why it cannot pass, whatever else is asked of it."""
    png: bytes | None
    """None after an error status with no page to show."""
    events: PageEvents
    data: dict[str, Any]

    def failed(self, fault: str, data: dict[str, Any], remedy: str = "") -> Observation:
        """A page that lacked its scripts or its API through no fault of its own is not accused."""
        if self.events.out_of_reach and (self.events.status or 0) < 400:
            problem = f"{self.name} needs {self.events.out_of_reach}, which is out of reach"
            raise CannotRunError(problem, "Start that service, or run where it can be reached.")
        return Observation(Outcome.FAILED, f"{self.name} {fault}", remedy, data)


def visit(check: Screenshot | Console, scene: Scene) -> Visit:
    address = address_of(check.url, scene)
    text = scene.expand(check.text or "")
    chromium = chromium_for(scene)
    browser = chromium.browser()
    from playwright.async_api import Error

    url, deadline = one_line(address.url, scene), time.monotonic() + check.timeout
    events = PageEvents(scene, check.ignore if isinstance(check, Console) else ())
    try:
        context = chromium.run(_profile(browser, check, address), check.timeout)
        try:
            looking = _look(context, check, address.url, text, events, deadline)
            sight = chromium.run(looking, deadline - time.monotonic())
        finally:
            chromium.close(context.close)
    except TimeoutError as error:
        problem = f"{url} did not finish loading in {check.timeout:g} s"
        raise CannotRunError(problem, "See why it is slow, or raise `timeout`.") from error
    except Error as error:
        # Chromium refuses to open an error status that comes with no body.
        if (events.status or 0) < 400 or events.status == 407:
            said = one_line(re.sub(r" at http\S+$", "", gist(error)), scene)
            remedy = "Start the app, or check `url`, its certificate and the network."
            raise CannotRunError(f"{url} could not be opened: {said}", remedy) from error
        sight = _Sight(address.url, "", None, has_content=False, has_text=False)
    final_url = one_line(sight.url, scene)
    title = one_line(sight.title, scene)
    data = {"url": url, "final_url": final_url, "status": events.status, "title": title}
    name = url if final_url.rstrip("/") == url.rstrip("/") else f"{url}, which led to {final_url},"
    return Visit(name, _fault(sight, events.status, shown(text, scene)), sight.png, events, data)


class _Sight(NamedTuple):
    url: str
    title: str
    png: bytes | None
    has_content: bool
    has_text: bool


def _fault(sight: _Sight, status: int | None, text: str) -> str:
    from fidelity.evidence.collectors.pixels import is_one_colour

    if (status or 0) >= 400:
        return f"answered {status}; expected a page"
    if not sight.has_content or not sight.png or is_one_colour(sight.png):
        return "is blank; expected a page"
    return "" if sight.has_text else f"does not show the expected text {text}"


async def _profile(
    browser: "Browser", check: Screenshot | Console, address: Address
) -> "BrowserContext":
    user, password = address.login or ("", "")
    # Playwright compares the origin as a browser writes it, without a default port.
    origin = "/".join(address.url.split("/")[:3]).partition("?")[0].partition("#")[0]
    origin = origin.removesuffix(":443" if origin.startswith("https") else ":80")
    context = await browser.new_context(
        viewport={"width": check.viewport.width, "height": check.viewport.height},
        http_credentials=address.login
        and {"username": user, "password": password, "origin": origin},
        accept_downloads=False,
        # So that a baseline holds on another person's machine.
        locale="en-US",
        timezone_id="UTC",
        reduced_motion="reduce",
    )
    context.set_default_timeout(0)
    return context


async def _look(
    context: "BrowserContext",
    check: Screenshot | Console,
    url: str,
    text: str,
    events: PageEvents,
    deadline: float,
) -> _Sight:
    from playwright.async_api import Error
    from playwright.async_api import TimeoutError as NotYetError

    def milliseconds(most: float) -> float:
        return max(1, 1000 * min(most, (deadline - time.monotonic()) / 2))

    page = await context.new_page()
    events.listen_to(page)
    await page.goto(url)
    content = _visible(page.get_by_text(re.compile(r"\S")).or_(page.locator(_NOT_TEXT)))
    wanted = _visible(page.get_by_text(text)) if text else content
    # A page that reloads or leads on is looked at again, or it might be caught half drawn.
    looked_at = None
    while looked_at != events.documents:
        looked_at = events.documents
        await page.wait_for_load_state()
        if (events.status or 0) < 400:
            with contextlib.suppress(NotYetError):
                await wanted.first.wait_for(timeout=milliseconds(PATIENCE_SECONDS))
            # A page that polls is never quiet.
            with contextlib.suppress(NotYetError):
                await page.wait_for_load_state("networkidle", timeout=milliseconds(_QUIET_SECONDS))
        has_content, has_text = await content.count() > 0, await wanted.count() > 0
        png = await _picture(page, full_page=isinstance(check, Screenshot) and check.full_page)
    if page.url.startswith("chrome-error:"):
        raise Error(f"it led on to {events.out_of_reach or 'a page that did not load'}")
    return _Sight(page.url, await page.title(), png, has_content, has_text)


def _visible(elements: "Locator") -> "Locator":
    return elements.locator("visible=true")


async def _picture(page: "Page", *, full_page: bool) -> bytes:
    if full_page and await page.evaluate(_AREA) > limits.IMAGE_PIXELS:
        problem = f"the whole page is over {limits.IMAGE_PIXELS:,} pixels"
        raise CannotRunError(problem, "Leave out `full_page`.")
    return await page.screenshot(full_page=full_page, animations="disabled")
