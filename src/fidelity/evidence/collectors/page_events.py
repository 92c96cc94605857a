"""What a page does while it is open: its responses, its messages and its exceptions."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from fidelity.evidence.collectors.quoting import one_line
from fidelity.evidence.collectors.scene import Scene

if TYPE_CHECKING:
    from playwright.async_api import ConsoleMessage, Error, Page, Request, Response

Level = Literal["error", "exception", "warning"]
_LEVELS: dict[str, Level] = {"error": "error", "assert": "error", "warning": "warning"}
_KEPT_OF_A_LEVEL = 10
# Names from Chromium's net/base/net_error_list.h.
_OUT_OF_REACH = (
    r"net::ERR_(?:NAME_|INTERNET_DISCONNECTED|ADDRESS_UNREACHABLE|NETWORK_|PROXY_|TUNNEL_|CERT_"
    r"|SSL_|CONNECTION_(?:REFUSED|TIMED_OUT))"
)
_FAVICON = r"/favicon[\w-]*\.\w+(?:\?|$)"


class PageEvents:
    def __init__(self, scene: Scene, ignore: Sequence[str]) -> None:
        self.status: int | None = None
        """Of the last document, since a script may have led on from the first."""
        self.documents = 0
        self.counts: Counter[Level] = Counter()
        self.messages: list[tuple[Level, str]] = []
        self.out_of_reach = ""
        """The first thing that the page asked for and this machine could not reach."""
        self._scene = scene
        self._ignore = ignore

    def listen_to(self, page: "Page") -> None:
        def on_response(response: "Response") -> None:
            if response.request.is_navigation_request() and response.frame == page.main_frame:
                self.status = response.status
                self.documents += 1

        page.on("response", on_response)
        page.on("requestfailed", self._on_failure)
        page.on("console", self._on_message)
        page.on("pageerror", self._on_exception)

    def _on_failure(self, request: "Request") -> None:
        said = f"{request.url} ({request.failure})"
        is_excused = re.search(_FAVICON, request.url) or self._is_ignored(said)
        if re.match(_OUT_OF_REACH, request.failure or "") and not is_excused:
            self.out_of_reach = self.out_of_reach or one_line(said, self._scene)

    def _on_message(self, message: "ConsoleMessage") -> None:
        text, source = message.text, message.location.get("url", "")
        if text.startswith("Failed to load resource"):
            if re.search(_FAVICON, source):
                return
            text = f"{text} ({source})"
        if level := _LEVELS.get(message.type):
            self._count(level, text)

    def _on_exception(self, error: "Error") -> None:
        self._count("exception", f"Uncaught {error.name or 'exception'}: {error.message}")

    def _count(self, level: Level, text: str) -> None:
        if not self._is_ignored(text):
            self.counts[level] += 1
            if self.counts[level] <= _KEPT_OF_A_LEVEL:
                self.messages.append((level, one_line(text, self._scene)))

    def _is_ignored(self, text: str) -> bool:
        return any(part in text for part in self._ignore)
