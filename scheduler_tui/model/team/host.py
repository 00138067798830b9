"""A host is a name under which one loop at a time runs."""

from datetime import datetime, timedelta
from typing import Literal

from scheduler_tui.frozen import frozen

LoopMode = Literal["daemon", "app", "tick"]

HEARTBEAT = timedelta(seconds=30)
SILENT_AFTER = 3 * HEARTBEAT
# Cron may run `tick` less often than each minute.
TICK_GAP = timedelta(minutes=16)


@frozen(kw_only=True)
class Host:
    id: int = 0
    name: str
    labels: tuple[str, ...] = ()
    boot_id: str
    # Its latest loop.
    mode: LoopMode
    pid: int
    started_at: datetime
    seen_at: datetime
    stopped_at: datetime | None = None
    # The random id of its journals' folder, which tells apart two machines with one name.
    spool: str | None = None
    # Whether its silence has been reported.
    silent: bool = False
    retired_at: datetime | None = None
    # Who ran its latest loop: the person, and the Unix user's id.
    login: str | None = None
    unix_user: int | None = None
    # Of its latest loop's program. Version 0.1.0 did not note it.
    version: str | None = None
    # Since then it takes no new work.
    drained_at: datetime | None = None

    def is_heard(self, now: datetime) -> bool:
        return self.stopped_at is None and now - self.seen_at < SILENT_AFTER
