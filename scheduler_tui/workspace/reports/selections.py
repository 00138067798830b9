"""Plain reads for commands, pages and file formats, none of which touches the store itself."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Generic, TypeVar

from scheduler_tui.model.alerts.event import Event, EventFilter
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.flow_records import Deployment
from scheduler_tui.model.pause import Pause, pause_at, pauses_of
from scheduler_tui.model.plans.passes import Scope, StoreInfo
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.store_tables import ListedRows
from scheduler_tui.model.task import Attempt
from scheduler_tui.model.team.host import Host
from scheduler_tui.model.team.people import Environment, Person
from scheduler_tui.workspace.workspace import Workspace

Value = TypeVar("Value")
Filter = TypeVar("Filter")


class Selection(Generic[Value]):
    """What a filter selects, read only as far as it is asked for."""

    def __init__(self, table: ListedRows[Value, Filter], where: Filter) -> None:
        self.count = partial(table.count, where)
        self.ids = partial(table.ids, where)
        self.each: Callable[[], Iterator[Value]] = partial(table.each, where)
        self.page: Callable[[int, int], list[Value]] = partial(table.find, where)

    def first(self, limit: int) -> list[Value]:
        return self.page(limit, 0)


def select_schedules(ws: Workspace, where: ScheduleFilter) -> Selection[Schedule]:
    return Selection(ws.store.schedules, where)


def select_runs(ws: Workspace, where: RunFilter) -> Selection[Run]:
    return Selection(ws.store.runs, where)


def select_changes(ws: Workspace, where: ChangeFilter) -> Selection[Change]:
    return Selection(ws.store.changes, where)


def select_events(ws: Workspace, where: EventFilter) -> Selection[Event]:
    return Selection(ws.store.events, where)


def schedules_by_id(ws: Workspace, ids: Sequence[int]) -> list[Schedule]:
    """Those that are still kept, in this order."""
    return ws.store.schedules.several(ids)


def kept_schedule(ws: Workspace, id: int | None) -> Schedule | None:
    """Also a deleted one. None once it has been pruned."""
    return ws.store.schedules.get(id) if id else None


def name_holder(ws: Workspace, name: str) -> Schedule | None:
    """A schedule that has this name and is not deleted, in any environment."""
    found = ws.store.schedules.named(name)
    return None if found is None or found.deleted_at else found


def schedules_due(ws: Workspace, by: datetime, limit: int) -> list[Schedule]:
    return ws.store.schedules.due(by, limit)


def count_by_flow(ws: Workspace, where: ScheduleFilter) -> dict[str, int]:
    return ws.store.schedules.count_by_flow(where)


def kept_run(ws: Workspace, id: int | None) -> Run | None:
    """None once it has been pruned."""
    return ws.store.runs.get(id) if id else None


def attempts_of(ws: Workspace, run: Run) -> list[Attempt]:
    return ws.store.attempts.of_run(run.id)


def remote_attempt(ws: Workspace, run: Run) -> Attempt | None:
    """The one that tells best where the run is, if it went elsewhere."""
    may_have = run.started_at and (run.spec.job.via or run.spec.flow)
    return ws.store.attempts.remote_of(run.id) if may_have else None


def whereabouts(ws: Workspace, run: Run) -> str | None:
    """Where a run is at work elsewhere just now, and what it waits for there."""
    attempt = remote_attempt(ws, run) if run.state == "running" else None
    return attempt.whereabouts if attempt and not attempt.finished_at else None


def open_attempts(ws: Workspace, host: str) -> list[Attempt]:
    return ws.store.attempts.open_on(host)


def next_work(ws: Workspace, host: str) -> datetime | None:
    """When a loop on this host would next have something to do."""
    return ws.store.outlook(Scope(host=host, targets=(host,))).next_due(ws.now())


def all_environments(ws: Workspace) -> list[Environment]:
    return ws.store.environments.all()


def all_rules(ws: Workspace) -> list[Rule]:
    return ws.store.rules.all()


def all_people(ws: Workspace) -> list[Person]:
    return ws.store.people.all()


def all_hosts(ws: Workspace) -> list[Host]:
    return ws.store.hosts.all()


def live_deployments(ws: Workspace, flow: str) -> list[Deployment]:
    return ws.store.deployments.live(flow)


def live_versions(ws: Workspace, flow: str) -> dict[str, int]:
    """By environment."""
    return {each.environment: each.version for each in live_deployments(ws, flow)}


def pauses_after(ws: Workspace, instant: datetime) -> list[Pause]:
    return ws.store.pauses.ending_after(instant)


def present_pause(ws: Workspace, schedule: Schedule) -> Pause | None:
    now = ws.now()
    return pause_at(pauses_of(pauses_after(ws, now), schedule.id, schedule.environment), now)


def latest_change_id(ws: Workspace) -> int:
    return next((change.id for change in ws.store.changes.find(ChangeFilter(), 1)), 0)


def schedule_changes(ws: Workspace, ids: range) -> Iterator[Change]:
    """Newest first, and read only as far as they are asked for."""
    for start in range(0, len(ids), 100):
        found = ws.store.changes.several(ids[::-1][start : start + 100])
        yield from (each for each in found if each.alters_schedule)


def store_generation(ws: Workspace) -> int:
    """Differs once another connection has written."""
    return ws.store.generation()


def store_location(ws: Workspace) -> str:
    return ws.store.location


def store_info(ws: Workspace) -> StoreInfo:
    """Fails while the store cannot be read."""
    return ws.store.info()
