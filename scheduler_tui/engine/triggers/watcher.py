"""Looks for files: on a thread beside a loop, or once for `tick`.

Only a listing counts. The system's news of a change just brings the next one forward, so nothing
is lost on a network mount, where there is no such news.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import timedelta

from scheduler_tui.engine.isolation import unforeseen
from scheduler_tui.engine.triggers.watch import LONGEST_LISTING, Watch
from scheduler_tui.errors import SchedulerError
from scheduler_tui.workspace.workspace import Workspace

# In seconds.
_LOOK_EVERY = 5.0
_AFTER_A_FAILURE = 2.0
_TURN = 0.25
# A large folder is left alone for this many times as long as its look took.
_REST = 4
_PATIENCE = timedelta(seconds=1)
_TICK_WAITS = timedelta(seconds=10)


def look_once(ws: Workspace, host: str, targets: tuple[str, ...]) -> None:
    """Waits a little for files that are about to settle. The others are the next tick's."""
    watches = [Watch(ws, host, each) for each in ws.store.triggers.watching(targets)]
    for watch in watches:
        watch.look(LONGEST_LISTING)
    now = ws.now()
    if soon := [at - now for each in watches for at in each.settling if at - now <= _TICK_WAITS]:
        time.sleep(max(0, max(soon).total_seconds()) + 0.01)
        for watch in watches:
            watch.look(LONGEST_LISTING)


class Watcher:
    def __init__(
        self, ws: Workspace, host: str, targets: tuple[str, ...], on_failure: Callable[[str], None]
    ) -> None:
        self.targets = targets
        self._on_failure = on_failure
        self._failure: str | None = None
        self._open, self._host = ws.open_another, host
        self._watches: dict[int, Watch] = {}
        # By the monotonic clock: when each schedule may, and when it must, be looked at again.
        self._times: dict[int, tuple[float, float]] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="files", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(_AFTER_A_FAILURE)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with closing(self._open()) as ws:
                    self._watches.clear()
                    self._serve(ws)
            except Exception as error:  # A thread that died would say nothing.
                known = isinstance(error, SchedulerError | OSError)
                earlier, self._failure = self._failure, str(error) if known else unforeseen(error)
                if self._failure != earlier:
                    self._on_failure(f"looking for files has to wait: {self._failure}")
                self._stopping.wait(_AFTER_A_FAILURE)

    def _serve(self, ws: Workspace) -> None:
        generation, folders = None, set[str]()
        news, changed = self._news_of(folders), set[str]()
        while not self._stopping.is_set():
            if generation != (generation := ws.store.generation()):
                self._follow_schedules(ws)
            for id, watch in self._watches.items():
                self._look_if_due(ws, id, watch, watch.folder in changed)
            self._failure = None
            sound = {watch.folder for watch in self._watches.values() if watch.is_sound}
            if sound != folders:
                folders, news = sound, self._news_of(sound)
            changed = next(news, set())

    def _follow_schedules(self, ws: Workspace) -> None:
        watches = {}
        for schedule in ws.store.triggers.watching(self.targets):
            watch = self._watches.get(schedule.id)
            if watch is None or watch.schedule.revision != schedule.revision:
                watch = Watch(ws, self._host, schedule)
                self._times[schedule.id] = (0, 0)
            watches[schedule.id] = watch
        self._watches = watches

    def _look_if_due(self, ws: Workspace, id: int, watch: Watch, has_news: bool) -> None:
        began, (may, must) = time.monotonic(), self._times[id]
        if has_news:
            self._times[id] = may, must = may, may
        if began < must or self._stopping.is_set():
            return
        watch.look(_PATIENCE)
        ended = time.monotonic()
        wait = _LOOK_EVERY
        if settling := watch.settling:
            wait = min(wait, (min(settling) - ws.now()).total_seconds())
        may = ended + _REST * (ended - began)
        self._times[id] = may, max(may, ended + wait)

    def _news_of(self, folders: set[str]) -> Iterator[set[str]]:
        """The folders in which something changed, at least every turn."""
        # It fails on a name that is not UTF-8, or once the system's watches are used up.
        with suppress(Exception):
            if folders:
                import watchfiles

                for changes in watchfiles.watch(
                    *folders,
                    watch_filter=None,
                    debounce=int(_TURN * 1000),
                    step=int(_TURN * 500),
                    rust_timeout=int(_TURN * 1000),
                    yield_on_timeout=True,
                    stop_event=self._stopping,
                    force_polling=False,
                    recursive=False,
                ):
                    yield {os.path.dirname(path) for _, path in changes}
        while not self._stopping.wait(_TURN):
            yield set()
