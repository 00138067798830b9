"""The relay's main thread: it reads the desk, and gives each attempt to its target's thread."""

import os
import resource
import select
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

from scheduler_tui.executors.executor import Target
from scheduler_tui.executors.relay.desk import DONE, JOB, STOP, WATCH, Desk, read_news
from scheduler_tui.executors.relay.errand import Errand
from scheduler_tui.executors.relay.link import IDLE, Link
from scheduler_tui.keeper.files import ring

_LOOK_EVERY = 1.0


def serve(desk: Desk, lock: int, wakeup: Path) -> None:
    """Until it has had nothing to do for a while. It inherits the desk's lock from a loop."""
    os.set_inheritable(lock, False)
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    # Each attempt that prints has an open file.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    relay, bell = Relay(desk, wakeup), os.open(desk.bell, os.O_RDWR | os.O_NONBLOCK)
    busy_at = time.monotonic()
    while os.fstat(lock).st_nlink:
        if relay.tend():
            busy_at = time.monotonic()
        elif time.monotonic() - busy_at > IDLE:
            # A loop that saw the lock as held may have left work just now, and gone.
            os.close(lock)
            if not relay.has_mail() or (again := desk.take_lock()) is None:
                break
            lock = again
        if select.select([bell], [], [], _LOOK_EVERY)[0]:
            os.read(bell, 1 << 16)


class Relay:
    def __init__(self, desk: Desk, wakeup: Path) -> None:
        self._desk = desk
        self._wakeup = wakeup
        self._errands: dict[str, Errand] = {}
        self._links: dict[Target, Link] = {}
        self._files: dict[str, set[str]] = {}
        # An end that the last relay told of stands, though the far side may have lost it since.
        self._told = read_news(desk.news_text())
        self._lock = threading.Lock()

    def has_mail(self) -> bool:
        return self._desk.files() != self._files

    def tend(self) -> bool:
        """Returns whether there is work left."""
        with self._lock:
            for errand in [each for each in self._errands.values() if each.is_forgotten]:
                self._desk.remove(errand.handle, JOB, STOP, WATCH, DONE)
                del self._errands[errand.handle]
            used = {each.watch.target for each in self._errands.values()}
            for target in self._links.keys() - used:
                if self._links[target].retire():
                    del self._links[target]
            self._files = self._desk.files()
            for handle, kinds in self._files.items():
                self._take_in(handle, kinds)
        for link in self._links.values():
            link.look_if_asked()
        is_told = self.publish()
        return not is_told or any(each.has_work for each in self._errands.values())

    def publish(self) -> bool:
        """From any thread. False if the disk is full."""
        with self._lock:
            errands = (each for each in self._errands.values() if not each.is_done)
            news = {each.handle: each.news for each in errands}
            if news != self._told:
                try:
                    self._desk.publish(news)
                except OSError:
                    return False
                self._told = news
                ring(self._wakeup)
        return True

    def _take_in(self, handle: str, kinds: set[str]) -> None:
        if handle not in self._errands:
            if (watch := self._desk.watch(handle) if WATCH in kinds else None) is None:
                if DONE in kinds:
                    self._desk.remove(handle, JOB, STOP, WATCH, DONE)
                return
            # Not by `kinds`: a listing may show a new file, and miss the one written before it.
            is_sent = not self._desk.has(handle, JOB)
            errand = Errand(handle, watch, self._told.get(handle), is_sent=is_sent)
            errand.hear(is_stopped=STOP in kinds, is_done=DONE in kinds)
            if watch.target not in self._links:
                self._links[watch.target] = Link(watch.target, self._desk, self.publish)
            self._errands[handle] = errand
            self._links[watch.target].add(errand)
        errand = self._errands[handle]
        if errand.hear(is_stopped=STOP in kinds, is_done=DONE in kinds):
            self._links[errand.watch.target].is_asked = True
