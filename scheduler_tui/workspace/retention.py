"""Removes old runs with their output, and old events, messages and pauses. Changes stay."""

import time
from datetime import timedelta
from typing import get_args

from scheduler_tui.model import limits
from scheduler_tui.model.store import Aging
from scheduler_tui.workspace.access import require_role
from scheduler_tui.workspace.ending import forget_run
from scheduler_tui.workspace.recording import record_change
from scheduler_tui.workspace.workspace import Workspace

_BATCH = 200
# A writer that waits for SQLite's lock only polls for it, so it needs a gap to get in.
_BREATHER = 0.01


class Sweep:
    """One pass over the store, a batch at a time."""

    def __init__(self, ws: Workspace, keep_days: int | None = None, dry_run: bool = False) -> None:
        self._ws = ws
        self._dry_run = dry_run
        self._cutoff = ws.now() - timedelta(days=keep_days or ws.settings.keep_days)
        self._tables: list[Aging] = list(get_args(Aging))
        self._after_id = 0
        self.removed = dict.fromkeys(self._tables, 0)

    def advance(self) -> bool:
        """Returns whether there is more to do."""
        table = self._tables[0]
        ids, following = self._expired(table)
        if ids and not self._dry_run:
            with self._ws.writing():
                ids, following = self._expired(table)
                self._remove(table, ids)
        self.removed[table] += len(ids)
        self._after_id = following or 0
        if following is None:
            del self._tables[0]
        return bool(self._tables)

    def finish(self) -> dict[Aging, int]:
        total = 0
        while self.advance():
            if total != (total := sum(self.removed.values())) and not self._dry_run:
                time.sleep(_BREATHER)
        return self.removed

    def _expired(self, table: Aging) -> tuple[list[int], int | None]:
        store = self._ws.store
        ids, following = store.retention.expired(
            table, self._after_id, _BATCH, self._cutoff, self._ws.now(), limits.LAST_RUNS_KEPT
        )
        return [id for id in ids if table != "runs" or not store.runs.is_needed(id)], following

    def _remove(self, table: Aging, ids: list[int]) -> None:
        if table != "runs":
            self._ws.store.retention.remove(table, ids)
            return
        for run in filter(None, map(self._ws.store.runs.get, ids)):
            forget_run(self._ws, run)


def prune(
    ws: Workspace, keep_days: int | None = None, *, dry_run: bool = False
) -> dict[Aging, int]:
    """Returns how many of each kind went, or would go."""
    if not dry_run:
        require_role(ws, "admin")
    removed = Sweep(ws, keep_days, dry_run).finish()
    if any(removed.values()) and not dry_run:
        with ws.writing():
            days = keep_days or ws.settings.keep_days
            counts = {str(table): count for table, count in removed.items()}
            record_change(ws, "prune", "the store", None, {"keep_days": days, **counts})
    return removed
