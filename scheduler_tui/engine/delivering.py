"""Empties the outbox. Rules are served side by side, so that a silent target holds up no other."""

import threading
import time
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from scheduler_tui.model.event import Event
from scheduler_tui.model.rule import MESSAGE_WAYS, Delivery, Rule
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.alerting import event_data, start_run
from scheduler_tui.workspace.outbox import record_try, take_next
from scheduler_tui.workspace.rules import authorize_rule
from scheduler_tui.workspace.runs import starting_by_hand
from scheduler_tui.workspace.sending import PATIENCE, send
from scheduler_tui.workspace.workspace import Workspace

_AT_ONCE = 8
_POLL = 0.2
# For a target that keeps a try going by answering a little at a time.
DEADLINE = 2 * PATIENCE


@dataclass
class Sent:
    count: int = 0
    # The latest failure of each rule that had one, by its id.
    errors: dict[int, str] = field(default_factory=dict)


class _Tries:
    """Each runs on a thread that touches no store, and that is left behind if it hangs."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._ended: SimpleQueue[tuple[Delivery, str | None]] = SimpleQueue()
        self.going: dict[int, tuple[Delivery, float]] = {}

    def begin(self, delivery: Delivery, rule: Rule) -> None:
        self.going[rule.id] = delivery, time.monotonic() + self._deadline
        threading.Thread(
            target=lambda: self._ended.put((delivery, send(rule, delivery.event))), daemon=True
        ).start()

    def next_end(self) -> tuple[Delivery, str | None] | None:
        try:
            delivery, error = self._ended.get(timeout=_POLL)
        except Empty:
            delivery, ends = min(self.going.values(), key=lambda each: each[1])
            if time.monotonic() < ends:
                return None
            error = f"it gave no whole answer in {self._deadline:g} s"
        # It may be the late end of a try that was given up on.
        if self.going.get(delivery.rule_id, [None])[0] is not delivery:
            return None
        del self.going[delivery.rule_id]
        return delivery, error


def send_pending(ws: Workspace, deadline: float = DEADLINE) -> Sent:
    """Tries all that is due. A rule that fails gets no second try here, so that this ends."""
    tries, sent = _Tries(deadline), Sent()
    while True:
        while len(tries.going) < _AT_ONCE and (
            taken := take_next(ws, [*tries.going, *sent.errors])
        ):
            tries.begin(*taken)
        if not tries.going:
            return sent
        if ended := tries.next_end():
            delivery, error = ended
            record_try(ws, delivery, error)
            if error:
                sent.errors[delivery.rule_id] = error
            else:
                sent.count += 1


def try_rule(ws: Workspace, rule: Rule) -> Run | str | None:
    """Acts on a made-up event. Gives the run that this starts, or else why the message failed."""
    authorize_rule(ws, rule)
    if reason := rule_refusal(ws, rule):
        return reason
    schedule = ws.store.schedules.get(rule.schedule_id) if rule.schedule_id else None
    message = f"This is a test of rule {rule.id}, by {ws.actor}; nothing has happened"
    event = Event(
        kind=rule.kinds[0],
        at=ws.now(),
        message=message,
        subject=schedule.name if schedule else None,
    )
    data = event_data(rule, event) | {"test": True}
    if rule.via not in MESSAGE_WAYS:
        with starting_by_hand(ws):
            return start_run(ws, rule, data)
    tries = _Tries(DEADLINE)
    tries.begin(Delivery(rule_id=rule.id, created_at=ws.now(), event=data, due_at=None), rule)
    while (ended := tries.next_end()) is None:
        pass
    return ended[1]
