"""A period in which nothing fires: for one schedule, one environment or everything."""

from collections.abc import Iterable
from datetime import UTC, datetime

from scheduler_tui.frozen import frozen
from scheduler_tui.timing.text.instants import format_instant

# The end of the pause that an environment is in while it is turned off.
FOREVER = datetime(9000, 1, 1, tzinfo=UTC)


@frozen(kw_only=True)
class Pause:
    id: int = 0
    schedule_id: int | None = None
    environment: str | None = None
    starts_at: datetime
    ends_at: datetime
    catch_up: bool = False
    actor: str
    reason: str | None = None

    def applies_to(self, schedule_id: int | None, environment: str) -> bool:
        if self.schedule_id is not None:
            return self.schedule_id == schedule_id
        return self.environment in (None, environment)

    def covers(self, instant: datetime) -> bool:
        return self.starts_at <= instant < self.ends_at

    @property
    def words(self) -> str:
        if self.ends_at == FOREVER:
            return f"environment {self.environment} is off"
        return "paused" if self.schedule_id else "maintenance window"

    @property
    def words_with_end(self) -> str:
        until = "" if self.ends_at == FOREVER else f" until {format_instant(self.ends_at)}"
        return self.words + until


def pauses_of(pauses: Iterable[Pause], schedule_id: int | None, environment: str) -> list[Pause]:
    return [pause for pause in pauses if pause.applies_to(schedule_id, environment)]


class PauseIndex:
    """As `pauses_of`, for many schedules, each of which may have a pause of its own."""

    def __init__(self, pauses: Iterable[Pause]) -> None:
        self.by_schedule: dict[int | None, list[Pause]] = {}
        for pause in pauses:
            self.by_schedule.setdefault(pause.schedule_id, []).append(pause)
        self.windows = self.by_schedule.pop(None, [])

    def of(self, schedule_id: int, environment: str) -> list[Pause]:
        own = self.by_schedule.get(schedule_id, [])
        return own + pauses_of(self.windows, schedule_id, environment)


def pause_at(pauses: Iterable[Pause], instant: datetime) -> Pause | None:
    """Of the pauses that cover the instant, the one that ends last."""
    covering = [pause for pause in pauses if pause.covers(instant)]
    return max(covering, key=lambda pause: pause.ends_at, default=None)
