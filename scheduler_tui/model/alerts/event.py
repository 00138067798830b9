"""Something that an operator may want to hear of."""

from datetime import datetime
from typing import Literal

from scheduler_tui.frozen import frozen
from scheduler_tui.model.names import ref_of

EventKind = Literal[
    "succeeded",
    "failed",
    "timed_out",
    "lost",
    "cancelled",
    "approval",
    "missed",
    "back_to_normal",
    "recovered",
    "overdue",
    "stopped",
    "held",
    "clock_changed",
    "loop_started",
    "loop_stopped",
    "host_silent",
    "slow",
    "started",
]


@frozen(kw_only=True)
class Event:
    id: int = 0
    kind: EventKind
    at: datetime
    message: str
    schedule_id: int | None = None
    # The schedule's name at the time.
    subject: str | None = None
    # As a schedule's.
    qualifier: str | None = None
    run_id: int | None = None
    # Failures in a row: up to this one, or before this success.
    streak: int = 0

    @property
    def ref(self) -> str | None:
        return self.subject and ref_of(self.qualifier, self.subject)


@frozen(kw_only=True)
class EventFilter:
    """Listings are newest first."""

    schedule_id: int | None = None
    kinds: tuple[EventKind, ...] = ()
    after_id: int | None = None
    search: str | None = None
