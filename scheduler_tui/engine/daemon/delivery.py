"""Empties the outbox. Rules are served side by side, so that a silent target holds up no other."""

import threading
import time
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import NamedTuple

from scheduler_tui.errors import NotAllowed
from scheduler_tui.model.alerts.rule import Delivery, Rule
from scheduler_tui.model.team.boundary import loop_refusal
from scheduler_tui.workspace.access import is_enforced, whole_team
from scheduler_tui.workspace.alerts.outbox import record_try, take_next
from scheduler_tui.workspace.alerts.overflow import sum_up_excess
from scheduler_tui.workspace.alerts.senders import PATIENCE, send
from scheduler_tui.workspace.workspace import Workspace

_AT_ONCE = 8
_POLL = 0.2
_SUM_UP_EVERY = 5.0
# For a target that keeps a try going by answering a little at a time.
DEADLINE = 2 * PATIENCE


@dataclass
class Sent:
    count: int = 0
    # The latest failure of each rule that had one, by its id.
    errors: dict[int, str] = field(default_factory=dict)


class _End(NamedTuple):
    delivery: Delivery
    error: str | None
    reached: set[str]


class _Tries:
    """Each runs on a thread that touches no store, and that is left behind if it hangs."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._ended: SimpleQueue[_End] = SimpleQueue()
        self.going: dict[int, tuple[Delivery, float]] = {}

    def begin(self, delivery: Delivery, rule: Rule) -> None:
        self.going[rule.id] = delivery, time.monotonic() + self._deadline
        reached = set(delivery.event.get("reached", ()))

        def attempt() -> None:
            self._ended.put(_End(delivery, send(rule, delivery.event, reached), reached))

        threading.Thread(target=attempt, daemon=True).start()

    def next_end(self) -> _End | None:
        try:
            delivery, error, reached = self._ended.get(timeout=_POLL)
        except Empty:
            delivery, ends = min(self.going.values(), key=lambda each: each[1])
            if time.monotonic() < ends:
                return None
            error = f"it gave no whole answer in {self._deadline:g} s"
            reached = set(delivery.event.get("reached", ()))
        # It may be the late end of a try that was given up on.
        if self.going.get(delivery.rule_id, [None])[0] is not delivery:
            return None
        del self.going[delivery.rule_id]
        return _End(delivery, error, reached)


def send_pending(ws: Workspace, deadline: float = DEADLINE) -> Sent:
    """Tries all that is due.

    A rule that fails gets more tries only while others are being served, so that this ends.
    """
    if is_enforced(ws) and loop_refusal(whole_team(ws), ws.actor):
        # Or a member of one environment could have calls made from another's machine.
        raise NotAllowed("on an enforced store, each environment's loop sends its messages")
    tries, sent = _Tries(deadline), Sent()
    failing: set[int] = set()
    sum_up_at = 0.0

    def begin_all(but_rules: set[int]) -> None:
        while len(tries.going) < _AT_ONCE and (taken := take_next(ws, [*tries.going, *but_rules])):
            tries.begin(*taken)

    while True:
        if time.monotonic() >= sum_up_at:
            sum_up_excess(ws)
            sum_up_at = time.monotonic() + _SUM_UP_EVERY
        begin_all(failing)
        if failing and tries.going.keys() - failing:
            begin_all(set())
        if not tries.going:
            return sent
        if end := tries.next_end():
            record_try(ws, *end)
            rule_id = end.delivery.rule_id
            if end.error:
                sent.errors[rule_id] = end.error
            else:
                sent.count += 1
            if end.error and not end.reached:
                failing.add(rule_id)
            else:
                failing.discard(rule_id)


def send_unstored(rule: Rule, delivery: Delivery) -> str | None:
    """One try. Returns why it failed."""
    tries = _Tries(DEADLINE)
    tries.begin(delivery, rule)
    while (end := tries.next_end()) is None:
        pass
    return end.error
