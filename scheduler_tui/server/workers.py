"""The store is used on threads, so that the one which answers requests never waits for it."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from scheduler_tui.workspace.workspace import Workspace

Value = TypeVar("Value")
# In seconds. A writer that waits for SQLite's lock only polls for it, so it needs a gap to get in.
_LONGEST_REST = 0.05
_LONGEST_GAP_BETWEEN_READS = 1.0


class Worker:
    """One thread, with a connection of its own."""

    def __init__(self, open_workspace: Callable[[], Workspace]) -> None:
        self._open = open_workspace
        self._ws: Workspace | None = None
        self._thread = ThreadPoolExecutor(1)

    async def read(self, work: Callable[[Workspace], Value]) -> Value:
        return await asyncio.wrap_future(self._thread.submit(lambda: work(self._opened())))

    async def write(self, work: Callable[[Workspace], Value]) -> Value:
        """Rests afterwards for as long as it took, which leaves the loop half of the time."""

        took = 0.0

        def timed(ws: Workspace) -> Value:
            nonlocal took
            began = time.monotonic()
            try:
                return work(ws)
            finally:
                took = time.monotonic() - began

        done = self._thread.submit(lambda: timed(self._opened()))
        self._thread.submit(lambda: time.sleep(min(took, _LONGEST_REST)))
        return await asyncio.wrap_future(done)

    def close(self) -> None:
        self._thread.submit(lambda: self._ws.close() if self._ws else None)
        self._thread.shutdown()

    def _opened(self) -> Workspace:
        self._ws = self._ws or self._open()
        return self._ws


class SharedRead(Generic[Value]):
    """All who ask share the next read, and reads are spaced, so a flood costs the store little."""

    def __init__(self, worker: Worker, work: Callable[[Workspace], Value]) -> None:
        self._worker = worker
        self._work = work
        self._next: asyncio.Task[Value] | None = None
        self._turn = asyncio.Lock()
        self._not_before = 0.0

    async def get(self) -> Value:
        self._next = self._next or asyncio.create_task(self._read())
        return await asyncio.shield(self._next)

    async def _read(self) -> Value:
        async with self._turn:
            await asyncio.sleep(max(0, self._not_before - time.monotonic()))
            self._next, began = None, time.monotonic()
            try:
                return await self._worker.read(self._work)
            finally:
                now = time.monotonic()
                self._not_before = now + min(2 * (now - began), _LONGEST_GAP_BETWEEN_READS)
