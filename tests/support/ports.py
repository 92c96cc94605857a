"""Ports below those that the system hands out, so that none is taken while a server starts."""

import itertools
import os
import socket

_FIRST, _EACH, _WORKERS = 16_000, 2_000, 8
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % _WORKERS
# Every other one, since a service takes the next port too. Two runs at once start apart.
_OFFSETS = itertools.count(74 * os.getpid(), 2)


def free_port():
    for offset in itertools.islice(_OFFSETS, _EACH // 2):
        port = _FIRST + _WORKER * _EACH + offset % _EACH
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise OSError("no port is free")
