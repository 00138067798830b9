"""When too many messages wait for one rule, one summary stands for the oldest."""

from collections import Counter
from datetime import datetime, timedelta

from scheduler_tui.model import limits
from scheduler_tui.model.alerts.rule import Delivery, DeliveryFilter, Rule
from scheduler_tui.model.data import Data
from scheduler_tui.workspace.alerts.outbox import outbox_transaction
from scheduler_tui.workspace.workspace import Workspace

DROPPED_DAYS = 7
_SUMMED_UP = "a summary stands for it"
# For one transaction, so that the loop does not wait long for the store.
_BATCH = 500
_NAMES = 20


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


def dropped_lately(ws: Workspace, rule: Rule) -> tuple[int, int]:
    """How many of its messages went into a summary, and how many were given up."""
    since, count = ws.now() - timedelta(days=DROPPED_DAYS), ws.store.deliveries.count
    dropped = count(DeliveryFilter(rule_id=rule.id, pending=False, sent=False, since=since))
    summed = dropped and count(DeliveryFilter(rule_id=rule.id, error=_SUMMED_UP, since=since))
    return summed, dropped - summed


def _sum_up(ws: Workspace, oldest: list[Delivery], now: datetime) -> None:
    """The first becomes the summary, which thus goes first and is taken into the next one."""
    deliveries, (first, *others) = ws.store.deliveries, oldest
    deliveries.update(first, event=_summary([each.event for each in oldest]), created_at=now)
    for each in others:
        deliveries.update(each, due_at=None, tries=0, error=_SUMMED_UP, event={})
    if "summary" not in first.event:
        deliveries.add(
            Delivery(rule_id=first.rule_id, created_at=now, event={}, due_at=None, error=_SUMMED_UP)
        )


def _summary(events: list[Data]) -> Data:
    """Shaped as an event, for receivers that know of no other."""
    parts = [event.get("summary") or _part(event) for event in events]
    kinds = sum((Counter(part["kinds"]) for part in parts), Counter[str]())
    names = list(dict.fromkeys(name for part in parts for name in part["schedules"]))[:_NAMES]
    count, last = kinds.total(), events[-1]
    tally = ", ".join(f"{number:,} {kind.replace('_', ' ')}" for kind, number in kinds.items())
    among = f" Among their schedules: {', '.join(names)}." if names else ""
    message = (
        f"{count:,} events get no message of their own, because {limits.PENDING_MESSAGES:,} newer"
        f" ones were waiting: {tally}.{among} See `scheduler events`."
    )
    no_run = dict.fromkeys(("schedule", "run", "environment", "planned_at", "exit_code"))
    return {
        **no_run,
        **{name: last[name] for name in ("at", "rule", "host")},
        "kind": kinds.most_common(1)[0][0],
        "message": message,
        "streak": 0,
        "output": "",
        "summary": {"count": count, "kinds": dict(kinds), "schedules": names},
    }


def _part(event: Data) -> Data:
    return {"kinds": {event["kind"]: 1}, "schedules": list(filter(None, [event["schedule"]]))}
