"""One schedule's files: which have stopped changing, and which have gone."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from datetime import datetime, timedelta
from hashlib import sha256
from typing import TypeVar

from scheduler_tui.engine.triggers.arrivals import record_found, record_gone, record_trouble
from scheduler_tui.engine.triggers.signals import beside_passes
from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.starts.triggers import Arrival
from scheduler_tui.timing.when import SETTLE
from scheduler_tui.workspace.schedules.globs import folder_of, matching_files
from scheduler_tui.workspace.workspace import Workspace

Item = TypeVar("Item")
Listing = dict[str, os.stat_result]

LONGEST_LISTING = timedelta(seconds=60)
# However old a file seems, it is seen twice: a file server's clock may be behind.
_SECOND_LOOK = timedelta(milliseconds=250)
_AT_ONCE = 500


class Watch:
    def __init__(self, ws: Workspace, host: str, schedule: Schedule) -> None:
        self.schedule = schedule
        self._pattern = schedule.spec.when.on_file or ""
        self.folder = folder_of(self._pattern)
        self.trouble: str | None = ws.store.triggers.troubles(schedule.id).get(host, [None])[0]
        self._ws, self._host = ws, host
        self._settle = schedule.spec.when.settle or SETTLE
        self._recorded = ws.store.arrivals.present(schedule.id)
        # When each other file will have settled, by its key. None before the first look.
        self._settling: dict[str, datetime] | None = None
        self._listing: tuple[datetime, Future[Listing]] | None = None

    @property
    def is_sound(self) -> bool:
        return not (self.trouble or self._listing)

    @property
    def settling(self) -> list[datetime]:
        return list((self._settling or {}).values())

    def look(self, patience: timedelta) -> None:
        """A mount that hangs holds up only its own listing, which a later look takes up."""
        began, listing = self._listing = self._listing or (self._ws.now(), _list(self._pattern))
        wait([listing], max(0, (began + patience - self._ws.now()).total_seconds()))
        if not listing.done():
            if self._ws.now() - began >= LONGEST_LISTING:
                self._tell(f"the folder {self.folder} does not answer")
            return
        self._listing = None
        try:
            files = listing.result()
        except SchedulerError as error:
            self._settling = {}
            self._tell(str(error))
        else:
            self._tell(None)
            self._take_in(files, began)

    def _take_in(self, files: Listing, began: datetime) -> None:
        now, before, settling, found = self._ws.now(), self._settling, {}, []
        present = {_key(path, facts): (path, facts) for path, facts in files.items()}
        for key, (path, facts) in present.items():
            if self._recorded.get(key) == facts.st_ctime_ns:
                continue
            settled_at = (before or {}).get(key) or now + self._wait_for(facts, before is None)
            if settled_at <= began:
                found.append((facts.st_mtime_ns, path, key))
            else:
                # The bound is for a clock that was set back.
                settling[key] = min(settled_at, now + self._settle)
        arrivals = [self._arrival(key, *present[key]) for _, _, key in sorted(found)]
        self._in_batches(record_found, arrivals)
        self._recorded |= {each.key: each.touched for each in arrivals}
        gone = list(self._recorded.keys() - present.keys())
        self._in_batches(record_gone, gone)
        for key in gone:
            del self._recorded[key]
        self._settling = settling

    def _wait_for(self, facts: os.stat_result, is_first_look: bool) -> timedelta:
        """Only for the time when nobody was looking is the file's own word taken."""
        age = timedelta(seconds=max(0, time.time() - facts.st_ctime) if is_first_look else 0)
        return max(self._settle - age, _SECOND_LOOK)

    def _arrival(self, key: str, path: str, facts: os.stat_result) -> Arrival:
        shown = os.fsencode(path).decode(errors="backslashreplace")
        return Arrival(
            schedule_id=self.schedule.id,
            key=key,
            path=shown,
            is_named=shown == path,
            touched=facts.st_ctime_ns,
            found_at=self._ws.now(),
        )

    def _tell(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            self._write(record_trouble, self._host, trouble)
            self.trouble = trouble

    def _in_batches(
        self, record: Callable[[Workspace, Schedule, list[Item]], None], items: list[Item]
    ) -> None:
        for start in range(0, len(items), _AT_ONCE):
            self._write(record, items[start : start + _AT_ONCE])

    def _write(self, record: Callable[..., None], *news: object) -> None:
        """Not if a person has changed the schedule: a new watch will then look again."""
        with beside_passes(self._ws, f"files of {self.schedule.id}"):
            for current in self._ws.store.triggers.lock([self.schedule.id]):
                if current.revision == self.schedule.revision:
                    record(self._ws, current, *news)


def _key(path: str, facts: os.stat_result) -> str:
    """Without the inode, which hosts that share a mount need not agree on."""
    version = b"%d %d %s" % (facts.st_size, facts.st_mtime_ns, os.fsencode(path))
    return sha256(version).hexdigest()[:32]


def _list(pattern: str) -> Future[Listing]:
    """An executor's threads would keep the program from ending."""
    listing: Future[Listing] = Future()

    def fill() -> None:
        try:
            listing.set_result(matching_files(pattern))
        except Exception as error:
            listing.set_exception(error)

    threading.Thread(target=fill, name="listing", daemon=True).start()
    return listing
