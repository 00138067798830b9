"""When too many messages wait for one rule, one summary stands for the oldest."""

from datetime import datetime, timedelta

from scheduler_tui.model import limits
from scheduler_tui.model.alerts.rule import Delivery, DeliveryFilter, Rule
from scheduler_tui.workspace.alerts.outbox import outbox_transaction
from scheduler_tui.workspace.alerts.summaries import IN_A_STORM, OVERFLOWED, summary_of
from scheduler_tui.workspace.workspace import Workspace

DROPPED_DAYS = 7
# For one transaction, so that the loop does not wait long for the store.
_BATCH = 500


def sum_up_excess(ws: Workspace) -> None:
    deliveries = ws.store.deliveries
    if deliveries.count(DeliveryFilter(pending=True)) <= limits.PENDING_MESSAGES:
        return
    for rule in ws.store.rules.all():
        pending = DeliveryFilter(rule_id=rule.id, pending=True)
        # The summary itself does not count towards the limit.
        while deliveries.count(pending) > limits.PENDING_MESSAGES + 1:
            with outbox_transaction(ws) as now:
                excess = deliveries.count(pending) - limits.PENDING_MESSAGES
                offset = limits.PENDING_MESSAGES + max(0, excess - _BATCH)
                if oldest := deliveries.find(pending, offset=offset)[::-1]:
                    _sum_up(ws, oldest, now)


def unsent_lately(ws: Workspace, rule: Rule) -> tuple[int, int, int]:
    """How many of its messages overflowed, were given up, and went with another in a storm."""
    since, count = ws.now() - timedelta(days=DROPPED_DAYS), ws.store.deliveries.count
    unsent = count(DeliveryFilter(rule_id=rule.id, pending=False, sent=False, since=since))
    overflowed, in_storms = (
        unsent and count(DeliveryFilter(rule_id=rule.id, error=fate, since=since))
        for fate in (OVERFLOWED, IN_A_STORM)
    )
    return overflowed, unsent - overflowed - in_storms, in_storms


def _sum_up(ws: Workspace, oldest: list[Delivery], now: datetime) -> None:
    """The first becomes the summary, which thus goes first and is taken into the next one."""
    deliveries, (first, *others) = ws.store.deliveries, oldest
    why = (
        f"get no message of their own, because {limits.PENDING_MESSAGES:,} newer ones were waiting"
    )
    deliveries.update(first, event=summary_of([each.event for each in oldest], why), created_at=now)
    ids = [each.id for each in others]
    deliveries.update_all(ids, due_at=None, told_at=None, tries=0, error=OVERFLOWED, event={})
    if "summary" not in first.event:
        deliveries.add(
            Delivery(rule_id=first.rule_id, created_at=now, event={}, due_at=None, error=OVERFLOWED)
        )
