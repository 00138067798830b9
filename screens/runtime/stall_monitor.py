"""Looks for stalls on a thread of its own, because a long backlog takes time to count."""

import threading
import time
from contextlib import closing

from scheduler_tui.errors import StoreUnavailable
from scheduler_tui.model.alerts.stall import Stall
from scheduler_tui.workspace.workspace import Workspace, system_clock

# Seconds between looks while nothing changes.
_EVERY = 10.0
# After a look it rests this many times as long as the look took.
_REST = 20


class StallMonitor:
    def __init__(self, ws: Workspace) -> None:
        self.found: list[Stall] = []
        self._open = ws.open_another
        self._changed = threading.Event()
        self._stopping = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="stalls", daemon=True).start()

    def look_soon(self) -> None:
        self._changed.set()

    def stop(self) -> None:
        self._stopping.set()
        self._changed.set()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with closing(self._open()) as ws:
                    self._watch(ws)
            except StoreUnavailable:
                # The header learns of that from the app's own reads.
                self.found = []
            except Exception as error:  # A thread that died would say nothing.
                message = f"what is due cannot be checked: {error}"
                self.found = [Stall("unknown", message, "run `scheduler doctor`", system_clock())]
            self._stopping.wait(_EVERY)

    def _watch(self, ws: Workspace) -> None:
        # Not at the top: the first screen does not wait for it.
        from scheduler_tui.workspace.reports.stalls.search import find_stalls

        while not self._stopping.is_set():
            self._changed.clear()
            began = time.monotonic()
            self.found = find_stalls(ws).found
            self._stopping.wait(min(_EVERY, _REST * (time.monotonic() - began)))
            self._changed.wait(_EVERY)
