"""The loop inside the app: on a thread of its own, for as long as no daemon runs.

On a shared store it stands by: opening the app must not run other people's jobs as oneself.
"""

import threading
from contextlib import closing

from scheduler_tui.engine.daemon.runner import Runner
from scheduler_tui.engine.isolation import unforeseen
from scheduler_tui.errors import SchedulerError
from scheduler_tui.workspace.access import is_shared
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace


class BackgroundLoop:
    def __init__(self, ws: Workspace) -> None:
        # What keeps it from working just now, or what ended it.
        self.trouble: str | None = None
        self._open = ws.open_another
        self._runner: Runner | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="loop", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns when the lock is free. Running jobs go on."""
        self._stopping.set()
        if self._runner:
            self._runner.stop()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                ws = self._open()
                with closing(ws.store):
                    if is_shared(ws):
                        self.trouble = None
                        return
                    self._runner = Runner(ws, host_name(), "app", on_trouble=self._note)
                    self.trouble = None
                    if self._stopping.is_set():
                        self._runner.stop()
                    self._runner.serve()
            except Exception as error:  # A thread that died would say nothing.
                known = isinstance(error, SchedulerError | OSError)
                self.trouble = str(error) if known else unforeseen(error)
                self._stopping.wait(5)

    def _note(self, trouble: str | None) -> None:
        self.trouble = trouble
