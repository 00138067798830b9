"""When a schedule fires."""

from datetime import datetime, timedelta
from typing import Literal

from scheduler_tui.frozen import frozen

WhenKind = Literal["once", "cron", "calendar", "every", "trigger"]
# How long a file must stay the same, unless its schedule says otherwise.
SETTLE = timedelta(seconds=5)


@frozen
class When:
    """Instants are aware and in UTC; `zone` is an IANA name."""

    kind: WhenKind
    zone: str
    at: datetime | None = None
    # Empty in a flow's own schedule whose cron is not set yet.
    cron: tuple[str, ...] = ()
    every: str | None = None
    # Steps are counted from `start`, which is itself an occurrence, or else from `anchor`
    # (the moment of saving), which is not.
    anchor: datetime | None = None
    start: datetime | None = None
    until: datetime | None = None
    count: int | None = None
    weekdays: bool = False
    holidays: str | None = None
    # The most by which runs are delayed; each schedule's own delay is fixed.
    jitter: timedelta | None = None
    # In the form of systemd's OnCalendar.
    calendar: tuple[str, ...] = ()
    # Each step is counted from the end of the last run.
    from_end: bool = False
    # It also runs this long after each boot.
    after_boot: timedelta | None = None
    # No setting, but a fact that `Schedule.when` adds: one more occurrence, such as that one.
    extra_run: datetime | None = None
    # A trigger has no times, and one of these three.
    manual: bool = False
    after_success: tuple[str, ...] = ()
    on_file: str | None = None
    settle: timedelta | None = None

    @property
    def repeats(self) -> bool:
        return bool(self.cron or self.calendar or self.every)

    @property
    def at_boot(self) -> bool:
        return "@reboot" in self.cron or self.after_boot is not None
