"""Messages on their way out. They are stored first, so a crash can repeat one but not lose it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from scheduler_tui.model.alerts.rule import Delivery, DeliveryFilter, Rule
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.alerts.storms import weather
from scheduler_tui.workspace.workspace import Workspace

# Longer than a try can take. If its sender dies, a message is due again after this.
LEASE = timedelta(seconds=60)
_FIRST_DELAY = timedelta(seconds=10)
_LONGEST_DELAY = timedelta(hours=1)
_LONGEST_HOLD_UP = timedelta(minutes=5)
_PERSEVERANCE = timedelta(days=1)
_LEAST_TRIES = 5
# For a message that some of its URL's recipients have taken.
_TRIES_FOR_THE_REST = 8


@contextmanager
def outbox_transaction(ws: Workspace) -> Iterator[datetime]:
    """Senders take turns, but hold up no loop: a pass only adds messages."""
    with ws.within(ws.store.beside_passes("the outbox")):
        yield ws.now()


def take_next(ws: Workspace, but_rules: list[int]) -> tuple[Delivery, Rule] | None:
    """Leases the message that has waited longest, so that no other sender takes it."""
    deliveries = ws.store.deliveries
    # Looked at first without a lock, which on SQLite the loop needs too.
    if deliveries.first_due(ws.now(), but_rules) is None:
        return None
    with outbox_transaction(ws) as now:
        while delivery := deliveries.first_due(now, but_rules):
            rule = ws.store.rules.get(delivery.rule_id)
            if rule is None or ws.store.info().sealed:
                break
            if reason := rule_refusal(ws, rule):
                unsent = deliveries.ids(DeliveryFilter(rule_id=rule.id, pending=True))
                deliveries.update_all(unsent, due_at=None, error=f"given up: {reason}")
            elif going := weather(ws, rule, delivery):
                return deliveries.update(going, due_at=now + LEASE, tries=going.tries + 1), rule
    return None


def record_try(
    ws: Workspace, delivery: Delivery, error: str | None, reached: Collection[str] = ()
) -> None:
    """`reached` marks the recipients that have the message, although the try failed."""
    deliveries = ws.store.deliveries
    with outbox_transaction(ws) as now:
        stored = deliveries.get(delivery.id)
        if stored is None or stored.event != delivery.event:
            # Meanwhile it went into a summary, or became one.
            if stored and stored.due_at:
                deliveries.update(stored, due_at=now)
        elif error is None:
            # The output has its own place, and its own limits.
            event = delivery.event | {"output": ""}
            deliveries.update(delivery, due_at=None, sent_at=now, error=None, event=event)
        elif delivery.event.get("test"):
            deliveries.update(delivery, due_at=None, error=error)
        elif reached:
            event = delivery.event | {"reached": sorted(reached)}
            error = f"only some of its recipients took it: {error}"
            delivery = deliveries.update(delivery, event=event)
            _try_later(ws, delivery, error, give_up=delivery.tries >= _TRIES_FOR_THE_REST)
        else:
            # The rule's other messages wait too, but go first next time: this one may be at fault.
            hold_up = min(_delay(_failures_in_a_row(ws, delivery)) / 2, _LONGEST_HOLD_UP)
            deliveries.put_off(delivery.rule_id, now, now + hold_up)
            is_old = now - delivery.created_at > _PERSEVERANCE
            _try_later(ws, delivery, error, give_up=is_old and delivery.tries >= _LEAST_TRIES)


def _try_later(ws: Workspace, delivery: Delivery, error: str, give_up: bool) -> None:
    if give_up:
        ws.store.deliveries.update(delivery, due_at=None, error=f"given up: {error}")
    else:
        ws.store.deliveries.update(delivery, due_at=ws.now() + _delay(delivery.tries), error=error)


def _delay(failures: int) -> timedelta:
    """Not by the message's age, which may have been spent behind others."""
    doublings = min(max(failures - 2, 0), 20)
    return min(_FIRST_DELAY * (1 << doublings), _LONGEST_DELAY)


def _failures_in_a_row(ws: Workspace, delivery: Delivery) -> int:
    """At least so many tries of its rule have failed since a message last went out."""
    deliveries, rule_id = ws.store.deliveries, delivery.rule_id
    sent = deliveries.find(DeliveryFilter(rule_id=rule_id, sent=True), limit=1)
    after_id = sent[0].id if sent else None
    failed = DeliveryFilter(rule_id=rule_id, pending=True, failed=True, after_id=after_id)
    return deliveries.count(failed) + 1
