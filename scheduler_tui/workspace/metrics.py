"""The store's state as numbers. All are gauges: pruning would make a counter go back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from scheduler_tui.model.rule import DeliveryFilter
from scheduler_tui.model.run import FAILURES, UNFINISHED, RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.model.status import Status
from scheduler_tui.workspace.listing import Listed, Lister
from scheduler_tui.workspace.presence import is_running, trouble_on
from scheduler_tui.workspace.workspace import Workspace

MEANINGS = {
    "scheduler_loops": "Loops that are running and not in trouble.",
    "scheduler_loop_up": "Whether the host's loop is running and not in trouble.",
    "scheduler_loop_last_seen_timestamp_seconds": "The host's latest heartbeat.",
    "scheduler_lag_seconds": "How long the longest-due schedule has been waiting for a loop.",
    "scheduler_schedules": "Schedules that have not finished, by status.",
    "scheduler_runs": "Runs that have not ended, by state.",
    "scheduler_inbox_runs": "Failed runs that are neither resubmitted nor dismissed.",
    "scheduler_messages_pending": "Messages that have not gone out yet.",
    "scheduler_schedule_status": "A repeat's status, in its label.",
    "scheduler_schedule_failure_streak": "A repeat's failures in a row.",
    "scheduler_schedule_next_run_timestamp_seconds": "When a repeat next starts.",
    "scheduler_schedule_last_success_timestamp_seconds": "The planned time of its last success.",
    "scheduler_schedule_last_duration_seconds": "How long its latest run with a result took.",
}


@dataclass(frozen=True)
class Sample:
    name: str
    labels: dict[str, str]
    value: float


def measure(ws: Workspace) -> list[Sample]:
    """In the order of `MEANINGS`."""
    order = list(MEANINGS)
    samples = [*_of_loops(ws), *_of_queues(ws), *_of_schedules(ws)]
    return sorted(samples, key=lambda sample: order.index(sample.name))


def _of_loops(ws: Workspace) -> Iterator[Sample]:
    working = 0
    for host in ws.store.hosts.all():
        up = int(is_running(ws, host) and not trouble_on(ws, host))
        working += up
        labels = {"host": host.name}
        yield Sample("scheduler_loop_up", labels, up)
        yield from _time("scheduler_loop_last_seen", labels, host.seen_at)
    yield Sample("scheduler_loops", {}, working)


def _of_queues(ws: Workspace) -> Iterator[Sample]:
    store, now = ws.store, ws.now()
    due = [schedule.due_at or now for schedule in store.schedules.due(now, 1)]
    yield Sample("scheduler_lag_seconds", {}, (now - min([now, *due])).total_seconds())
    for state in UNFINISHED:
        yield Sample(
            "scheduler_runs", {"state": state}, store.runs.count(RunFilter(states=(state,)))
        )
    yield Sample("scheduler_inbox_runs", {}, store.runs.count(RunFilter(in_inbox=True)))
    pending = store.deliveries.count(DeliveryFilter(pending=True))
    yield Sample("scheduler_messages_pending", {}, pending)


def _of_schedules(ws: Workspace) -> Iterator[Sample]:
    lister, statuses = Lister(ws), Counter[Status]()
    for schedule in ws.store.schedules.each(ScheduleFilter(finished=False)):
        statuses[lister.status(schedule)[0]] += 1
        # One-time schedules and reminders would each leave a series behind for ever.
        if schedule.kind == "repeat":
            yield from _of_repeat(ws, lister.listed(schedule, recent=0))
    for status in get_args(Status):
        if status not in ("deleted", "finished"):
            yield Sample("scheduler_schedules", {"status": status}, statuses[status])


def _of_repeat(ws: Workspace, listed: Listed) -> Iterator[Sample]:
    schedule = listed.schedule
    labels = {"schedule": schedule.name, "environment": schedule.environment}
    yield Sample("scheduler_schedule_status", labels | {"status": listed.status}, 1)
    yield Sample("scheduler_schedule_failure_streak", labels, schedule.failure_streak)
    yield from _time("scheduler_schedule_next_run", labels, listed.next_run)
    yield from _time("scheduler_schedule_last_success", labels, schedule.last_success_at)
    results = RunFilter(schedule_id=schedule.id, states=("succeeded", *FAILURES))
    for run in ws.store.runs.find(results, 1):
        if (took := run.duration(ws.now())) is not None:
            yield Sample("scheduler_schedule_last_duration_seconds", labels, took.total_seconds())


def _time(name: str, labels: dict[str, str], instant: datetime | None) -> Iterator[Sample]:
    if instant:
        yield Sample(f"{name}_timestamp_seconds", labels, instant.timestamp())
