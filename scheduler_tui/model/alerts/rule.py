"""A rule sends chosen events somewhere. A delivery is one of its messages, on its way."""

from datetime import datetime
from typing import Literal

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.event import EventKind
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.masks import mask_credentials, mask_url
from scheduler_tui.model.spec import Spec

Via = Literal["url", "mail", "command", "flow", "run"]

MESSAGE_WAYS: tuple[Via, ...] = ("url", "mail")
FAILURE_KINDS: tuple[EventKind, ...] = ("failed", "timed_out", "lost")
# The events that can follow when a run's process ends.
RESULT_KINDS: tuple[EventKind, ...] = ("succeeded", *FAILURE_KINDS)
RUN_KINDS: tuple[EventKind, ...] = (
    *RESULT_KINDS,
    "cancelled",
    "approval",
    "back_to_normal",
    "stopped",
    "recovered",
    "slow",
    "started",
)
LOOP_KINDS: tuple[EventKind, ...] = ("clock_changed", "loop_started", "loop_stopped", "host_silent")


@frozen(kw_only=True)
class Rule:
    id: int = 0
    kinds: tuple[EventKind, ...]
    # None hears of all schedules, and of the loops.
    schedule_id: int | None = None
    # In place of that: only those in this environment, and only those with any of these tags.
    environment: str | None = None
    tags: tuple[str, ...] = ()
    after_failures: int | None = None
    if_output: bool = False
    # Whether each event gets its own message even in a storm.
    one_by_one: bool = False

    via: Via
    # A URL, mail addresses, a command or a flow. For `run` it is empty, and `runs_id` says.
    target: str
    runs_id: int | None = None
    # How its command or flow is run.
    spec: Spec | None = None

    owner: str
    created_at: datetime
    # The file or crontab line that declares it, as "apply:…" or "crontab:…".
    source: str | None = None

    @property
    def shown_target(self) -> str:
        return mask_url(self.target) if self.via == "url" else mask_credentials(self.target)

    @property
    def meaning(self) -> tuple[object, ...]:
        """Equal for two rules that do the same."""
        hears = (frozenset(self.kinds), self.schedule_id, self.after_failures, self.if_output)
        does = (self.via, self.target, self.runs_id, self.spec and self.spec.env, self.one_by_one)
        return (*hears, self.environment, self.tags, *does)

    def covers(self, spec: Spec | None) -> bool:
        """Whether its environment and tags let it hear of these settings. None is a loop."""
        if spec is None:
            return not (self.environment or self.tags)
        tagged = not self.tags or not set(self.tags).isdisjoint(spec.tags)
        return tagged and self.environment in (None, spec.env)


@frozen(kw_only=True)
class Delivery:
    id: int = 0
    rule_id: int
    created_at: datetime
    # As a rule's command would get it. A summary also has `summary`, and a message that some of
    # its recipients have taken has `reached`.
    event: Data
    # When a sender may next take it. None once it is sent or given up.
    due_at: datetime | None
    tries: int = 0
    # When it was first tried, if it is one of those that can make a storm.
    told_at: datetime | None = None
    sent_at: datetime | None = None
    error: str | None = None


@frozen(kw_only=True)
class DeliveryFilter:
    """Listings are newest first."""

    rule_id: int | None = None
    pending: bool | None = None
    sent: bool | None = None
    failed: bool | None = None
    error: str | None = None
    since: datetime | None = None
    due_by: datetime | None = None
    after_id: int | None = None
