"""A token that lets its holder start one schedule over HTTP."""

from datetime import datetime

from scheduler_tui.frozen import frozen


@frozen(kw_only=True)
class Hook:
    id: int = 0
    schedule_id: int
    # The token's SHA-256. A token is random and long, so a slower hash would add nothing.
    digest: str
    # Its runs are this person's, and it works only while they could start them.
    owner: str
    created_at: datetime
    # Where it was allowed, and on what grounds.
    environment: str
    change_ref: str | None = None
    reason: str | None = None
