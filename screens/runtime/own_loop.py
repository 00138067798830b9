"""The loop that the app runs while no daemon does. It is imported after the first screen."""

import os
import time
from typing import TYPE_CHECKING

from scheduler_tui.model.team.host import Host
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from scheduler_tui.engine.daemon.background import BackgroundLoop

# Seconds in which having no loop yet is no cause for alarm.
_START_UP = 3.0


class OwnLoop:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._loop: BackgroundLoop | None = None
        self._made = time.monotonic()

    def start(self) -> None:
        from scheduler_tui.engine.daemon.background import BackgroundLoop

        self._loop = BackgroundLoop(self._ws)
        self._loop.start()

    def stop(self) -> None:
        if self._loop:
            self._loop.stop()

    @property
    def starting(self) -> bool:
        return time.monotonic() - self._made < _START_UP

    @property
    def trouble(self) -> str | None:
        return self._loop.trouble if self._loop else None

    def leads(self, host: Host) -> bool:
        return host.mode == "app" and host.pid == os.getpid() and host.name == host_name()
