"""A schedule's status. The store holds only facts; this is the one place that reads them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from scheduler_tui.model import limits
from scheduler_tui.model.pause import Pause, pause_at
from scheduler_tui.model.schedule import Schedule

Status = Literal["deleted", "finished", "off", "held", "stopped", "paused", "retrying", "active"]


def status_of(
    schedule: Schedule, pauses: Iterable[Pause], awaits_retry: bool, now: datetime
) -> tuple[Status, str | None]:
    """The status and the reason for it. `pauses` are those that apply to this schedule."""
    if schedule.deleted_at:
        return "deleted", None
    if schedule.finished_at:
        return "finished", "its end is reached" if schedule.kind == "repeat" else None
    if halted := _halted(schedule):
        return halted
    if pause := pause_at(pauses, now):
        return "paused", pause.words_with_end
    # Without a next time nothing tries again, and it is a failure like any other.
    if schedule.start_failures and schedule.next_at:
        return "retrying", "its last run could not start"
    if awaits_retry:
        return "retrying", "a run awaits another attempt"
    return "active", None


def halting_status(schedule: Schedule) -> Status | None:
    """The status that keeps all its runs from starting until a person acts, if it has one."""
    return halted[0] if (halted := _halted(schedule)) else None


def failures_shown(schedule: Schedule, status: Status) -> int:
    """Its failures in a row, where the status alone would let it pass for sound."""
    return schedule.failure_streak if status in ("active", "paused") else 0


def _halted(schedule: Schedule) -> tuple[Status, str | None] | None:
    if schedule.off:
        return "off", None
    if held := schedule.held or schedule.spec.fault:
        return "held", held
    if schedule.stopped:
        return "stopped", f"{limits.START_FAILURES} runs in a row could not start"
    return None
