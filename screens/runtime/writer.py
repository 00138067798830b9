"""Makes a person's changes on a thread of its own, one at a time and in the order asked for."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from textual.notifications import SeverityLevel
from textual.screen import Screen

from scheduler_tui.errors import SchedulerError, StoreBusy, StoreUnavailable
from scheduler_tui.workspace.workspace import Workspace

Result = TypeVar("Result")

# In seconds: until a change counts as slow, until it is given up, and until an unused
# connection is closed.
SLOW, PATIENCE, _UNUSED = 0.4, 60.0, 10.0
_WAITING = "Waiting for the store to take your change…"
_LOCKED = "Waiting for the store, which another process has locked. Your change is not made yet."


class _App(Protocol):
    """What the writer needs of the app that owns it."""

    ws: Workspace

    @property
    def page(self) -> object: ...
    @property
    def screen(self) -> Screen[Any]: ...
    def complain(self, error: SchedulerError) -> None: ...
    def is_saying(self, words: str) -> bool: ...
    def notify(self, message: str, *, severity: SeverityLevel, timeout: float) -> None: ...
    def clear_notifications(self) -> None: ...


@dataclass
class _Request:
    work: Callable[[Workspace], Any] | None
    done: Callable[[Any], object]
    failed: Callable[[SchedulerError], object]
    page: object
    asked_at: float = field(default_factory=time.monotonic)


class Writer:
    def __init__(self, app: _App) -> None:
        self._app = app
        # The first stays here until it has been answered.
        self._requests: deque[_Request] = deque()
        self._asked = asyncio.Event()
        self._is_answering = False
        self._thread = ThreadPoolExecutor(1, "writer")
        # Only that thread touches it.
        self._ws: Workspace | None = None

    @property
    def busy(self) -> bool:
        return bool(self._requests)

    @property
    def slow(self) -> bool:
        return self.busy and time.monotonic() - self._requests[0].asked_at > SLOW

    def works_for(self, page: object) -> bool:
        return any(request.page is page for request in self._requests)

    def submit(
        self,
        work: Callable[[Workspace], Result] | None,
        done: Callable[[Result], object],
        failed: Callable[[SchedulerError], object],
    ) -> None:
        """`work` is tried again while the store is locked. The others run on the app's thread."""
        # A follow-up to the change being answered goes ahead of changes asked for later.
        place = 1 if self._is_answering else len(self._requests)
        self._requests.insert(place, _Request(work, done, failed, self._app.page))
        self._asked.set()

    def afterwards(self, call: Callable[[], object]) -> None:
        """Makes the call once all changes asked for so far have been answered."""
        self.submit(None, lambda _: call(), self._app.complain)

    async def serve(self) -> None:
        try:
            while True:
                while self._requests:
                    await self._answer(self._requests[0])
                    self._requests.popleft()
                self._asked.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._asked.wait(), _UNUSED if self._ws else None)
                if not self._requests:
                    await asyncio.wrap_future(self._thread.submit(self._close))
        finally:
            self._thread.submit(self._close)
            self._thread.shutdown(wait=False)

    async def _answer(self, request: _Request) -> None:
        try:
            result = request.work and await self._work(request.work, request.asked_at)
        except SchedulerError as error:
            self._call(request.failed, error)
        else:
            self._call(request.done, result)

    def _call(self, answer: Callable[[Any], object], value: object) -> None:
        self._is_answering = True
        try:
            answer(value)
        except SchedulerError as error:
            self._app.complain(error)
        finally:
            self._is_answering = False

    async def _work(self, work: Callable[[Workspace], Result], asked_at: float) -> Result:
        words, has_told = _WAITING, False
        try:
            while True:
                attempt = asyncio.wrap_future(self._thread.submit(self._attempt, work))
                while not (await asyncio.wait([attempt], timeout=SLOW))[0]:
                    has_told = self._tell(words) or has_told
                try:
                    return attempt.result()
                except StoreBusy as error:
                    if time.monotonic() - asked_at > PATIENCE:
                        raise StoreBusy(f"Your change was not made: {error.message}") from None
                    words = _LOCKED
        finally:
            if has_told:
                self._app.clear_notifications()

    def _tell(self, words: str) -> bool:
        """Not over a dialog, whose keys it would cover."""
        if self._app.screen.is_modal or self._app.is_saying(words):
            return False
        self._app.notify(words, severity="warning", timeout=PATIENCE)
        return True

    def _attempt(self, work: Callable[[Workspace], Result]) -> Result:
        own = self._app.ws
        try:
            self._ws = self._ws or own.open_another()
            return work(replace(self._ws, actor=own.actor, settings=own.settings))
        except StoreUnavailable:
            self._close()
            raise
        except OSError as error:
            raise SchedulerError(str(error)) from None

    def _close(self) -> None:
        ws, self._ws = self._ws, None
        if ws:
            ws.close()
