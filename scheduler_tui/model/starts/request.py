"""A runner's request for a run: the only thing that it writes. A loop makes the run."""

from typing import Protocol

from scheduler_tui.frozen import frozen


@frozen(kw_only=True)
class Request:
    """A runner may have written anything here, so the loop reads it as typed input."""

    id: int = 0
    schedule_id: int
    # On PostgreSQL the database fills it in, and a runner cannot.
    actor: str
    # A JSON object, to add to the run's data.
    data: str = "{}"
    key: str | None = None
    change_ref: str | None = None
    reason: str | None = None
    # The loop's answer. The request is kept as long as that run.
    run_id: int | None = None


class Requests(Protocol):
    def leave(self, request: Request) -> Request | None:
        """Outside a transaction. It commits, and wakes the loops. None if the store is sealed."""

    def get(self, id: int) -> Request | None: ...
    def unanswered(self, most: int) -> list[Request]:
        """The oldest first."""

    def update(self, value: Request, /, **changes: object) -> Request: ...
    def remove(self, value: Request) -> None: ...
