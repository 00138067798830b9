"""The one look for stalls, behind `status`, `doctor`, the metrics and the app's header."""

from collections.abc import Iterator
from datetime import timedelta
from typing import get_args

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.event import EventFilter
from scheduler_tui.model.alerts.stall import Stall, StallCause
from scheduler_tui.model.team.host import SILENT_AFTER
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.stalls.loops import Loops
from scheduler_tui.workspace.reports.stalls.queues import MOST, stalls_of_runs
from scheduler_tui.workspace.reports.stalls.remote import stalls_elsewhere
from scheduler_tui.workspace.reports.stalls.triggers import stalls_of_triggers
from scheduler_tui.workspace.schedules.edits import CRON_NOT_SET
from scheduler_tui.workspace.schedules.unfinished_handovers import cut_short
from scheduler_tui.workspace.workspace import Workspace

# A shorter wait is ordinary. It is also how long a loop may go unheard.
PATIENCE = SILENT_AFTER
CAUSES: tuple[StallCause, ...] = get_args(StallCause)
_OF_LOOPS = ("sealed", "no_loop", "loop_frozen", "tick")


@frozen
class Stalls:
    # Root causes first.
    found: list[Stall]
    # The longest wait, even if it is too short to be a stall.
    lag: timedelta


def find_stalls(ws: Workspace) -> Stalls:
    """A pause, a flow's wait, a retry's delay and jitter are none: nothing is due during them."""
    now, loops = ws.now(), Loops(ws)
    waits = [*stalls_of_runs(ws, loops), *_unfired(ws, loops), *loops.stalls()]
    waits += stalls_elsewhere(ws)
    waits = [each for each in waits if each.since <= now]
    found = [each for each in waits if now - each.since >= PATIENCE] + list(_disarmed(ws))
    found += [
        Stall("crontab", move.trouble, move.remedy, min(noted, now), lags=False)
        for move, noted in cut_short(ws)
    ]
    found += stalls_of_triggers(ws)
    found.sort(key=lambda each: (not each.needs_action, CAUSES.index(each.cause), each.since))
    oldest = min((each.since for each in waits if each.lags), default=now)
    return Stalls(list(_without_echoes(found)), now - oldest)


def _without_echoes(found: list[Stall]) -> Iterator[Stall]:
    """What is wrong with a loop shows in all that waits for it, and is told once."""
    told = set()
    for stall in found:
        if stall.cause not in _OF_LOOPS or (stall.cause, stall.remedy) not in told:
            told.add((stall.cause, stall.remedy))
            yield stall


def _unfired(ws: Workspace, loops: Loops) -> Iterator[Stall]:
    count, first = ws.store.waits.unfired(ws.now())
    schedule = ws.store.schedules.get(first) if first else None
    if schedule is None or schedule.due_at is None:
        return
    others = f" and {counted(count - 1, 'other')} are" if count > 1 else " is"
    stall = loops.explain(f"{schedule.ref}{others} due", schedule.due_at, schedule.environment)
    # Where the store refused the hold as well, only an event tells of it.
    for event in ws.store.events.find(EventFilter(schedule_id=schedule.id), 1):
        if stall.cause == "unknown" and event.kind == "held" and event.at >= schedule.due_at:
            stall = Stall("held", event.message, "fix that in the database", stall.since)
    yield stall


def _disarmed(ws: Workspace) -> Iterator[Stall]:
    since, told = ws.store.waits.disarmed(), 0
    for position, id in enumerate(reversed(since), 1):
        schedule = ws.store.schedules.get(id)
        # One with no rule yet has nothing due.
        if schedule is None or schedule.held == CRON_NOT_SET:
            continue
        told += 1
        left = len(since) - position if told == MOST else 0
        cause: StallCause = "held" if schedule.held else "stopped"
        message = f"{schedule.ref} is {cause}: {schedule.held or 'its runs could not start'}"
        remedy = f"fix that, then run `scheduler on {schedule.id}`"
        if left:
            remedy += f"; `scheduler list --status {cause}` shows the others"
        yield Stall(cause, message, remedy, since[id], lags=False)
        if told == MOST:
            return
