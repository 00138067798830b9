"""The store's state as numbers."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from typing import NamedTuple, get_args

from scheduler_tui.model.alerts.rule import DeliveryFilter
from scheduler_tui.model.pause import pause_at, pauses_of
from scheduler_tui.model.run import UNFINISHED, RunFilter
from scheduler_tui.model.schedule import Vitals
from scheduler_tui.model.status import Status
from scheduler_tui.workspace.reports.counters import DURATIONS, ENDED, counters
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.reports.stalls.search import CAUSES, find_stalls
from scheduler_tui.workspace.team.hosts import list_hosts
from scheduler_tui.workspace.workspace import Workspace

_PAGE = 500

MEANINGS = {
    "scheduler_loops": "Loops that are running and not in trouble.",
    "scheduler_loop_up": "Whether the host's loop is running and not in trouble.",
    "scheduler_loop_last_seen_timestamp_seconds": "The host's latest heartbeat.",
    "scheduler_lag_seconds": "How long the longest-due schedule or run has been waiting.",
    "scheduler_stalled": "Whether this cause keeps something that is due from starting.",
    "scheduler_stall_seconds": "How long a cause's first stall has lasted, with its remedy.",
    "scheduler_schedules": "Schedules that have not finished, by status.",
    "scheduler_runs": "Runs that have not ended, by state.",
    ENDED: "Runs that have ended, by state.",
    DURATIONS: "How long runs took, from their start to their end.",
    "scheduler_http_requests_total": "Requests that this server has answered, by status.",
    "scheduler_inbox_runs": "Failed runs that are neither resubmitted nor dismissed.",
    "scheduler_messages_pending": "Messages that have not gone out yet.",
    "scheduler_schedule_status": "A repeat's status, in its label.",
    "scheduler_schedule_failure_streak": "A repeat's failures in a row.",
    "scheduler_schedule_next_run_timestamp_seconds": "When a repeat next starts.",
    "scheduler_schedule_last_success_timestamp_seconds": "The planned time of its last success.",
    "scheduler_schedule_last_duration_seconds": "How long its latest run with a result took.",
}


class Sample(NamedTuple):
    name: str
    labels: dict[str, str]
    value: float

    @property
    def family(self) -> str:
        return DURATIONS if self.name.startswith(DURATIONS) else self.name

    @property
    def kind(self) -> str:
        if self.family == DURATIONS:
            return "histogram"
        return "counter" if self.name.endswith("_total") else "gauge"


def measure(ws: Workspace) -> list[Sample]:
    """In the order of `MEANINGS`."""
    families: dict[str, list[Sample]] = {name: [] for name in MEANINGS}
    for sample in chain(_of_loops(ws), _of_stalls(ws), _of_queues(ws), _of_schedules(ws)):
        families[sample.name].append(sample)
    for sample in map(Sample._make, counters(ws)):
        families[sample.family].append(sample)
    return list(chain.from_iterable(families.values()))


def _of_loops(ws: Workspace) -> Iterator[Sample]:
    working = 0
    for status in list_hosts(ws):
        if status.state == "retired":
            continue
        host, up = status.host, int(status.state == "running" and not status.trouble)
        working += up
        labels = {"host": host.name}
        yield Sample("scheduler_loop_up", labels, up)
        yield Sample("scheduler_loop_last_seen_timestamp_seconds", labels, host.seen_at.timestamp())
    yield Sample("scheduler_loops", {}, working)


def _of_stalls(ws: Workspace) -> Iterator[Sample]:
    stalls = find_stalls(ws)
    yield Sample("scheduler_lag_seconds", {}, stalls.lag.total_seconds())
    for cause in CAUSES:
        stall = next((each for each in stalls.found if each.cause == cause), None)
        yield Sample("scheduler_stalled", {"cause": cause}, int(stall is not None))
        if stall:
            labels = {
                "cause": cause,
                "needs_action": str(stall.needs_action).lower(),
                "remedy": stall.remedy,
            }
            seconds = (ws.now() - stall.since).total_seconds()
            yield Sample("scheduler_stall_seconds", labels, seconds)


def _of_queues(ws: Workspace) -> Iterator[Sample]:
    store = ws.store
    for state in UNFINISHED:
        yield Sample(
            "scheduler_runs", {"state": state}, store.runs.count(RunFilter(states=(state,)))
        )
    yield Sample("scheduler_inbox_runs", {}, store.runs.count(RunFilter(in_inbox=True)))
    pending = store.deliveries.count(DeliveryFilter(pending=True))
    yield Sample("scheduler_messages_pending", {}, pending)


def _of_schedules(ws: Workspace) -> Iterator[Sample]:
    statuses = Counter[Status]()
    for vitals, status, next_run in _standings(ws):
        statuses[status] += 1
        # One-time schedules and reminders would each leave a series behind for ever.
        if vitals.kind == "repeat":
            yield from _of_repeat(vitals, status, next_run)
    for status in get_args(Status):
        if status not in ("deleted", "finished"):
            yield Sample("scheduler_schedules", {"status": status}, statuses[status])


def _standings(ws: Workspace) -> Iterator[tuple[Vitals, Status, float | None]]:
    """With each one's next run. Of those that share a status key, only one is read."""
    lister, table, now = Lister(ws), ws.store.schedules, ws.now()
    unlike = lister.singled_out
    windows = [pause for pause in ws.store.pauses.ending_after(now) if not pause.schedule_id]

    def is_plain(vitals: Vitals) -> bool:
        if windows and vitals.due:
            start = max(now, datetime.fromtimestamp(vitals.due, UTC))
            if pause_at(pauses_of(windows, vitals.id, vitals.environment), start):
                return False
        return not vitals.diverted and vitals.id not in unlike

    known: dict[str, Status] = {}
    rest = iter(table.vitals())
    while page := list(islice(rest, _PAGE)):
        plain = {each.id for each in page if is_plain(each)}
        unknown = [each.id for each in page if each.id not in plain or each.status_key not in known]
        read = {schedule.id: schedule for schedule in table.several(unknown)}
        for vitals in page:
            if schedule := read.get(vitals.id):
                listed = lister.listed(schedule, recent=0)
                if vitals.id in plain and listed.status != "held":
                    known[vitals.status_key] = listed.status
                next_run = listed.next_run.timestamp() if listed.next_run else None
                yield vitals, listed.status, next_run
            else:
                yield vitals, known[vitals.status_key], vitals.due


def _of_repeat(vitals: Vitals, status: Status, next_run: float | None) -> Iterator[Sample]:
    labels = {"schedule": vitals.name, "environment": vitals.environment}
    yield Sample("scheduler_schedule_status", labels | {"status": status}, 1)
    for name, value in (
        ("scheduler_schedule_failure_streak", vitals.failure_streak),
        ("scheduler_schedule_next_run_timestamp_seconds", next_run),
        ("scheduler_schedule_last_success_timestamp_seconds", vitals.last_success),
        ("scheduler_schedule_last_duration_seconds", vitals.last_duration),
    ):
        if value is not None:
            yield Sample(name, labels, value)
