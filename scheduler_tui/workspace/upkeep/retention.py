"""Removes old runs with their output, one-time schedules, events, messages and pauses."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import get_args

from scheduler_tui.keeper.output import remove_output
from scheduler_tui.model import limits
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.store_tables import Aging
from scheduler_tui.workspace.access import require_role
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.runs.removal import remove_runs
from scheduler_tui.workspace.upkeep.keep_days import days_kept
from scheduler_tui.workspace.workspace import Workspace

_BATCH = 200
# A writer that waits for SQLite's lock only polls for it, so it needs a gap to get in.
_BREATHER = 0.01


class Sweep:
    """One pass over the store, a batch at a time."""

    def __init__(self, ws: Workspace, keep_days: int | None = None, dry_run: bool = False) -> None:
        self._ws = ws
        self._dry_run = dry_run
        self._keep_days = keep_days
        self._began = ws.now()
        self.removed: dict[Aging, int] = dict.fromkeys(get_args(Aging), 0)
        self._tables = list(self.removed)
        self._after_id = 0
        self._outputs: Iterator[int] = iter(()) if dry_run else ws.spool.output_ids()

    def advance(self) -> bool:
        """Returns whether there is more to do."""
        if not self._tables:
            return self._remove_stray_output()
        table = self._tables[0]
        ids, following = self._expired(table)
        if ids and not self._dry_run:
            with self._ws.transaction():
                ids, following = self._expired(table)
                self._remove(table, ids)
        self.removed[table] += len(ids)
        self._after_id = following or 0
        if following is None:
            del self._tables[0]
        return True

    def finish(self) -> dict[Aging, int]:
        total = 0
        while self.advance():
            if total != (total := sum(self.removed.values())) and not self._dry_run:
                time.sleep(_BREATHER)
        return self.removed

    def _cutoff(self) -> datetime:
        """Asked for each batch, so that raising the setting stops a sweep that is under way."""
        return self._began - timedelta(days=self._keep_days or days_kept(self._ws))

    def _expired(self, table: Aging) -> tuple[list[int], int | None]:
        store = self._ws.store
        ids, following = store.retention.expired(
            table, self._after_id, _BATCH, self._cutoff(), self._ws.now(), limits.LAST_RUNS_KEPT
        )
        runs = {id: self._runs(table, id) for id in ids}
        needed = store.runs.needed([run for own in runs.values() for run in own])
        return [id for id in ids if needed.isdisjoint(runs[id])], following

    def _runs(self, table: Aging, id: int) -> list[int]:
        """Those that would go with a row."""
        if table == "schedules":
            return self._ws.store.runs.ids(RunFilter(schedule_id=id))
        return [id] if table == "runs" else []

    def _remove(self, table: Aging, ids: list[int]) -> None:
        remove_runs(self._ws, [run for id in ids for run in self._runs(table, id)])
        if table != "runs":
            self._ws.store.retention.remove(table, ids)

    def _remove_stray_output(self) -> bool:
        """Another host may have pruned the runs whose output is on this one."""
        ids = list(islice(self._outputs, _BATCH // 2))
        cutoff = self._cutoff().timestamp()
        for id in ids:
            path = self._ws.spool.output_path(id)
            with suppress(FileNotFoundError):
                if os.stat(path).st_mtime >= cutoff:
                    return False
                if self._ws.store.attempts.get(id) is None:
                    remove_output(path)
        return bool(ids)


def prune(
    ws: Workspace, keep_days: int | None = None, *, dry_run: bool = False
) -> dict[Aging, int]:
    """Returns how many of each kind went, or would go."""
    if not dry_run:
        require_role(ws, "admin")
    removed = Sweep(ws, keep_days, dry_run).finish()
    if any(removed.values()) and not dry_run:
        with ws.transaction():
            days = keep_days or days_kept(ws)
            counts = {str(table): count for table, count in removed.items()}
            record_change(ws, "prune", "the store", None, {"keep_days": days, **counts})
    return removed
