"""The front that holds a service's port, and passes each connection to the live release."""

import asyncio
import socket
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass

from fidelity.model import limits
from fidelity.system.ports import LOOPBACK

_DOWN = (
    b"HTTP/1.1 503 Service Unavailable\r\nContent-Type: text/plain\r\nContent-Length: 22\r\n"
    b"Connection: close\r\n\r\nNo release is running\n"
)
_CHUNK = 64 * 1024
_QUIET_SECONDS = 0.5
_LINGER_SECONDS = 5


@dataclass(eq=False)
class _Connection:
    port: int
    moved: float
    awaits_answer: bool = True

    @property
    def is_busy(self) -> bool:
        return self.awaits_answer or time.monotonic() - self.moved < _QUIET_SECONDS


class Relay:
    def __init__(self, port: int) -> None:
        """Raises OSError if the port is taken."""
        self.target: int | None = None
        """The port of the release that new connections go to."""
        self._listener = socket.create_server((LOOPBACK, port), backlog=512)
        self._open: set[_Connection] = set()
        threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True).start()

    def drain(self, port: int | None) -> None:
        """Waits for the requests that a replaced release is still answering."""
        deadline = time.monotonic() + limits.LOCAL_DRAIN_SECONDS
        while time.monotonic() < deadline:
            if not any(one.port == port and one.is_busy for one in self._open.copy()):
                return
            time.sleep(0.05)

    async def _serve(self) -> None:
        await (await asyncio.start_server(self._pass_on, sock=self._listener)).serve_forever()

    async def _pass_on(self, asked: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        with closing(client), suppress(OSError):
            # The release is chosen at the first byte: a browser connects ahead of its need.
            if not (first := await asked.read(_CHUNK)):
                return
            connection = _Connection(self.target or 0, time.monotonic())
            self._open.add(connection)
            try:
                await self._join(connection, first, asked, client)
            finally:
                self._open.discard(connection)

    async def _join(
        self,
        connection: _Connection,
        first: bytes,
        asked: asyncio.StreamReader,
        client: asyncio.StreamWriter,
    ) -> None:
        if not (ends := await _connect(connection.port)):
            client.write(_DOWN)
            await client.drain()
            return
        answered, app = ends
        with closing(app):
            app.write(first)
            up = asyncio.create_task(_pump(asked, app, connection, is_request=True))
            await _pump(answered, client, connection, is_request=False)
            # Closing with a request half read would reset the connection, and lose the answer.
            connection.awaits_answer = False
            await asyncio.wait_for(up, _LINGER_SECONDS)


async def _connect(port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter] | None:
    for address in (LOOPBACK, "::1") if port else ():
        with suppress(OSError):
            return await asyncio.open_connection(address, port)
    return None


async def _pump(
    source: asyncio.StreamReader,
    sink: asyncio.StreamWriter,
    connection: _Connection,
    *,
    is_request: bool,
) -> None:
    try:
        while chunk := await source.read(_CHUNK):
            connection.moved, connection.awaits_answer = time.monotonic(), is_request
            sink.write(chunk)
            await sink.drain()
        sink.write_eof()
    except OSError:
        sink.close()
