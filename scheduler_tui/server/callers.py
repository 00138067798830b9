"""Keeps any one caller from taking the server from the others."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from aiohttp import web

from scheduler_tui.model import limits


class Allowance:
    """What one token may do: a burst of calls, then a steady rate, and one write at a time."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.turn = asyncio.Lock()
        self._clock = clock
        self._left, self._at = float(limits.HOOK_BURST), clock()

    def take(self) -> bool:
        now = self._clock()
        earned = (now - self._at) * limits.HOOK_CALLS_A_SECOND
        self._left, self._at = min(limits.HOOK_BURST, self._left + earned), now
        if self._left < 1:
            return False
        self._left -= 1
        return True


class Connections:
    """At the limit the oldest give way, so that idle ones cannot keep a new caller out."""

    def __init__(self) -> None:
        self._trusted: set[web.RequestHandler] = set()

    @contextmanager
    def trusting(self, request: web.Request) -> Iterator[None]:
        """For the length of a request that has shown a token."""
        self._trusted.add(request.protocol)
        try:
            yield
        finally:
            self._trusted.discard(request.protocol)

    def accept(self, server: web.Server) -> web.RequestHandler:
        connected = [each for each in server.connections if each.transport]
        if (excess := len(connected) + 1 - limits.CONNECTIONS) > 0:
            for each in [each for each in connected if each not in self._trusted][:excess]:
                # A gentle close would wait for a peer that does not read.
                assert each.transport
                each.transport.abort()
                each.force_close()
        return server()
