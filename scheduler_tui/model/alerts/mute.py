"""A time in which rules send no messages: about one schedule, or about anything."""

from collections.abc import Iterable
from datetime import datetime

from scheduler_tui.frozen import frozen


@frozen(kw_only=True)
class Mute:
    id: int = 0
    # None covers all schedules, and the loops.
    schedule_id: int | None = None
    ends_at: datetime
    actor: str
    reason: str | None = None


class Muted:
    """The mutes that hold at one moment. A schedule has at most one, and so has the store."""

    def __init__(self, mutes: Iterable[Mute]) -> None:
        self.own = {mute.schedule_id: mute for mute in mutes}

    def over(self, schedule_id: int | None) -> Mute | None:
        """Of the schedule's own and that of everything, the one that ends last."""
        covering = filter(None, (self.own.get(schedule_id), self.own.get(None)))
        return max(covering, key=lambda mute: mute.ends_at, default=None)
