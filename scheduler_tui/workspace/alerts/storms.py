"""When a rule has much to tell in a short time, its messages wait and go out as one.

All that decides it is in the outbox's rows, which senders change in turn. So it holds through a
crash, and across hosts.
"""

from datetime import datetime, timedelta

from scheduler_tui.model.alerts.rule import LOOP_KINDS, Delivery, DeliveryFilter, Rule
from scheduler_tui.workspace.alerts.summaries import (
    IN_A_STORM,
    count_of,
    groups_of,
    ref_in,
    summary_of,
)
from scheduler_tui.workspace.workspace import Workspace

_MEMORY = timedelta(hours=1)
# So many events in that time go out at once, and so many more if each is news.
_SINGLY = 5
_NEWS_WAITS = timedelta(minutes=1)
_NEWS_WAITS_AT_MOST = timedelta(minutes=15)
_REPEATS_WAIT = timedelta(minutes=30)

# A schedule's name and a kind of event. What the rule has not told of lately is news.
_Topic = tuple[str | None, str]


def weather(ws: Workspace, rule: Rule, due: Delivery) -> Delivery | None:
    """What to send for a message that is due. None if it has been put off instead."""
    if not _may_wait(rule, due):
        return due
    deliveries, now = ws.store.deliveries, ws.now()
    told = deliveries.told_between(rule.id, now - _MEMORY, now)
    if sum(count_of(each.event) for each in told) < _SINGLY:
        return _tell(ws, [due])
    known, news_times = _known(told)
    ready = _waiting(ws, rule, due_by=now)
    news = next((each for each in ready if _topics(each) - known), None)
    if news and len(news_times) < _SINGLY:
        # A recovery must not overtake the failures before it.
        name = ref_in(news.event)
        own = (each for each in _waiting(ws, rule) if ref_in(each.event) == name)
        return _tell(ws, [each for each in own if each.id < news.id] or [news])
    if news:
        doublings = min(len(news_times) - _SINGLY, 10)
        until = news_times[-1] + min(_NEWS_WAITS * (1 << doublings), _NEWS_WAITS_AT_MOST)
    else:
        until = min(told[-1].told_at or now, ready[0].created_at) + _REPEATS_WAIT
    if until <= now:
        return _tell(ws, _waiting(ws, rule))
    deliveries.update_all([each.id for each in ready], due_at=until)
    return None


def _may_wait(rule: Rule, delivery: Delivery) -> bool:
    """Successes and cron's kind of mail are wanted for their output, and approvals hold runs up."""
    event = delivery.event
    apart = event.get("test") or event["kind"] in ("succeeded", "approval", *LOOP_KINDS)
    return not (apart or rule.one_by_one or rule.if_output or delivery.tries)


def _waiting(ws: Workspace, rule: Rule, due_by: datetime | None = None) -> list[Delivery]:
    """Oldest first."""
    where = DeliveryFilter(rule_id=rule.id, pending=True, due_by=due_by)
    return [each for each in ws.store.deliveries.find(where)[::-1] if _may_wait(rule, each)]


def _topics(delivery: Delivery) -> set[_Topic]:
    return {(ref_in(group), group["kind"]) for group in groups_of(delivery.event)}


def _known(told: list[Delivery]) -> tuple[set[_Topic], list[datetime]]:
    """All that these messages told of, and when each that had news left."""
    known, times = set[_Topic](), []
    for each in told:
        if each.told_at and (news := _topics(each) - known):
            known |= news
            times.append(each.told_at)
    return known, times


def _tell(ws: Workspace, messages: list[Delivery]) -> Delivery:
    """Of several, the first becomes their summary."""
    deliveries, (first, *others) = ws.store.deliveries, messages
    if not others:
        return deliveries.update(first, told_at=ws.now())
    deliveries.update_all([each.id for each in others], due_at=None, error=IN_A_STORM, event={})
    summary = summary_of([each.event for each in messages], "came in a storm")
    return deliveries.update(first, told_at=ws.now(), event=summary)
