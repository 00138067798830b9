"""Records what a look at a folder has found. Several hosts may find the same."""

from collections.abc import Sequence
from datetime import timedelta

from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.starts.triggers import Arrival
from scheduler_tui.planner.triggers import set_off
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.planning import carry_out
from scheduler_tui.workspace.upkeep.keep_days import days_kept
from scheduler_tui.workspace.workspace import Workspace


def record_found(ws: Workspace, schedule: Schedule, found: Sequence[Arrival]) -> None:
    arrivals, new = ws.store.arrivals, []
    keys = [each.key for each in found]
    known = {each.key: each for each in arrivals.with_keys(schedule.id, keys)}
    for file in found:
        old = known.get(file.key)
        if old and old.gone_at and old.touched != file.touched:
            # It was taken away and put back, which is how a person asks for another run.
            arrivals.forget([old.id])
            old = None
        if old is None:
            new.append(file)
        elif old.gone_at or old.touched != file.touched:
            arrivals.update(old, gone_at=None, touched=file.touched)
    if new:
        arrivals.add_all(schedule, new)
        carry_out(ws, set_off, schedule)


def record_gone(ws: Workspace, schedule: Schedule, keys: Sequence[str]) -> None:
    """They are remembered for a while, since a folder that is not mounted looks empty too."""
    ws.store.arrivals.mark_gone(schedule.id, keys, ws.now())
    ws.store.arrivals.prune(schedule, ws.now() - timedelta(days=days_kept(ws)))


def record_trouble(ws: Workspace, schedule: Schedule, host: str, words: str | None) -> None:
    troubles = ws.store.triggers.troubles(schedule.id)
    troubles.pop(host, None)
    if words:
        troubles[host] = [words, format_instant(ws.now())]
    ws.store.triggers.set_troubles(schedule.id, troubles)
