"""Schedules that wait for what cannot come."""

from collections.abc import Iterator
from datetime import datetime

from scheduler_tui.model.alerts.stall import Stall
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.workspace.reports.stalls.queues import MOST
from scheduler_tui.workspace.reports.triggers import troubles_of
from scheduler_tui.workspace.workspace import Workspace


def stalls_of_triggers(ws: Workspace) -> Iterator[Stall]:
    store, now = ws.store, ws.now()
    for id, name, sender in store.triggers.orphans()[:MOST]:
        schedule, gone = (
            store.schedules.get(id),
            store.schedules.named(sender.name, sender.environment),
        )
        if schedule:
            changes = store.changes.find(ChangeFilter(schedule_id=id), 1)
            since = (gone and gone.deleted_at) or (changes[0].at if changes else now)
            message = (
                f"{schedule.ref} waits for {gone.ref if gone else name}, which no longer exists"
            )
            remedy = f"bring that back, or run `scheduler edit {id} --after-success NAMES`"
            yield Stall("trigger", message, remedy, min(since, now), lags=False)
    for schedule in store.triggers.unwatched()[:MOST]:
        remedy = "fix that, or name the host that has the folder with --host"
        for words, noted in troubles_of(ws, schedule):
            since = min(datetime.fromisoformat(noted), now)
            yield Stall(
                "trigger", f"{schedule.ref} sees no files: {words}", remedy, since, lags=False
            )
