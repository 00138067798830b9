"""Messages on their way out. They are stored first, so a crash can repeat one but not lose it."""

from datetime import timedelta

from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.rule import Delivery, DeliveryFilter, Rule
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.workspace import Workspace

# Longer than a try can take. If its sender dies, a message is due again after this.
LEASE = timedelta(seconds=60)
_FIRST_DELAY = timedelta(seconds=10)
_LONGEST_DELAY = timedelta(hours=1)
_LONGEST_HOLD_UP = timedelta(minutes=5)
_PERSEVERANCE = timedelta(days=1)
_LEAST_TRIES = 5


def post(ws: Workspace, rule: Rule, event: Data) -> None:
    deliveries, now = ws.store.deliveries, ws.now()
    pending = DeliveryFilter(rule_id=rule.id, pending=True)
    for oldest in deliveries.find(pending, offset=limits.PENDING_MESSAGES - 1):
        reason = f"{limits.PENDING_MESSAGES:,} newer messages were waiting"
        deliveries.update(oldest, due_at=None, error=f"given up: {reason}")
    deliveries.add(Delivery(rule_id=rule.id, created_at=now, event=event, due_at=now))


def take_next(ws: Workspace, but_rules: list[int]) -> tuple[Delivery, Rule] | None:
    """Leases the message that has waited longest, so that no other sender takes it."""
    deliveries = ws.store.deliveries
    # Looked at first without the write lock, which the loop needs.
    if deliveries.first_due(ws.now(), but_rules) is None:
        return None
    with ws.writing() as now:
        while delivery := deliveries.first_due(now, but_rules):
            rule = ws.store.rules.get(delivery.rule_id)
            if rule is None or ws.store.info().sealed:
                break
            if reason := rule_refusal(ws, rule):
                for unsent in deliveries.each(DeliveryFilter(rule_id=rule.id, pending=True)):
                    deliveries.update(unsent, due_at=None, error=f"given up: {reason}")
                continue
            return deliveries.update(delivery, due_at=now + LEASE, tries=delivery.tries + 1), rule
    return None


def record_try(ws: Workspace, delivery: Delivery, error: str | None) -> None:
    deliveries = ws.store.deliveries
    with ws.writing() as now:
        if error is None:
            # The output has its own place, and its own limits.
            event = delivery.event | {"output": ""}
            deliveries.update(delivery, due_at=None, sent_at=now, error=None, event=event)
            return
        # Waiting as long again as it has waited so far doubles the delay each time.
        age = now - delivery.created_at
        delay = min(max(age, _FIRST_DELAY), _LONGEST_DELAY)
        # The others would meet the same, but they go first next time: this one may be at fault.
        deliveries.put_off(delivery.rule_id, now, now + min(delay / 2, _LONGEST_HOLD_UP))
        if age > _PERSEVERANCE and delivery.tries >= _LEAST_TRIES:
            deliveries.update(delivery, due_at=None, error=f"given up: {error}")
        else:
            deliveries.update(delivery, due_at=now + delay, error=error)
