"""The failed runs that nobody has dealt with yet: their groups, and dealing with them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from scheduler_tui.errors import Conflict, NotFound, SchedulerError, StoreUnavailable
from scheduler_tui.model.failures.group import FailureGroup, Member
from scheduler_tui.model.fields.values import read_outcomes, read_text, read_words
from scheduler_tui.model.limits import LARGEST_NUMBER
from scheduler_tui.model.run import FAILURES, Run, RunFilter, RunState
from scheduler_tui.timing.text.phrases import quoted
from scheduler_tui.workspace.access import authorize_in, find_environment
from scheduler_tui.workspace.alerts.mutes import ListedMute, mute_schedules
from scheduler_tui.workspace.lookup import Ref, find_run, runs_of
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.runs.actions import retry_run
from scheduler_tui.workspace.workspace import Workspace

# Keeps a transaction short, so that the loop gets its turn.
_BATCH = 100


@dataclass
class Tally:
    matched: int
    succeeded: int = 0
    # Why each of the others could not be dealt with, by its run's id.
    errors: dict[int, SchedulerError] = field(default_factory=dict)
    # The runs that resubmitting made.
    new_runs: list[int] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        return {
            "matched": self.matched,
            "processed": self.succeeded + len(self.errors),
            "succeeded": self.succeeded,
            "failed": len(self.errors),
        }


def inbox_filter(
    ws: Workspace,
    *,
    schedule: Sequence[Ref] = (),
    state: Sequence[str] = (),
    environment: str | None = None,
    search: str | None = None,
    older_than: timedelta | None = None,
    newer_than: timedelta | None = None,
    groups: Sequence[str] = (),
) -> RunFilter:
    """Selects runs in the inbox. A run's age counts from its end."""
    states: tuple[RunState, ...] = read_outcomes(read_words(state, "state"), "state", FAILURES)
    return replace(
        runs_of(ws, *schedule, environment=environment),
        in_inbox=True,
        states=states,
        environment=find_environment(ws, environment).name if environment else None,
        search=search,
        symptom_keys=tuple(_find_group(ws, id) for id in groups),
        finished_through=None if older_than is None else ws.now() - older_than,
        finished_from=None if newer_than is None else ws.now() - newer_than,
    )


def failure_groups(ws: Workspace, where: RunFilter) -> list[FailureGroup]:
    """The largest first."""
    return ws.store.runs.failure_groups(where)


def in_groups(where: RunFilter, groups: Iterable[FailureGroup]) -> RunFilter:
    return replace(where, symptom_keys=tuple(group.id for group in groups))


def members_of(ws: Workspace, where: RunFilter, most: int = LARGEST_NUMBER) -> list[Member]:
    return ws.store.runs.members(where, most)


def mute(ws: Workspace, where: RunFilter, until: datetime) -> list[ListedMute]:
    """Mutes the alerts of these runs' schedules. The runs stay in the inbox."""
    ids = [member.schedule_id for member in members_of(ws, where) if member.schedule_id]
    if not (live := [each.id for each in ws.store.schedules.several(ids) if not each.deleted_at]):
        raise Conflict("none of these runs has a schedule to mute")
    return mute_schedules(ws, live, until)


def resubmit(ws: Workspace, chosen: RunFilter | Sequence[Ref]) -> Tally:
    """Oldest first. One that cannot be resubmitted stays in the inbox, and stops no other."""
    return _deal_with(ws, chosen, lambda run: retry_run(ws, run.id).id)


def dismiss(ws: Workspace, chosen: RunFilter | Sequence[Ref]) -> Tally:
    """The runs stay on record."""

    def take_off(run: Run) -> None:
        authorize_in(ws, run.environment)
        ws.store.runs.update(run, in_inbox=False)
        if ws.change_ref or ws.reason:
            record_change(ws, "dismiss", run.ref, None, {"run": run.id})

    return _deal_with(ws, chosen, take_off)


def _deal_with(
    ws: Workspace, chosen: RunFilter | Sequence[Ref], act: Callable[[Run], int | None]
) -> Tally:
    if isinstance(chosen, RunFilter):
        ids = sorted(ws.store.runs.ids(chosen))
    else:
        ids = sorted({find_run(ws, ref).id for ref in chosen})
    tally = Tally(len(ids))
    for start in range(0, len(ids), _BATCH):
        with ws.transaction():
            for id in ids[start : start + _BATCH]:
                try:
                    with ws.transaction():
                        made = act(_in_inbox(ws, id))
                except StoreUnavailable:
                    raise
                except SchedulerError as error:
                    tally.errors[id] = error
                else:
                    tally.succeeded += 1
                    tally.new_runs += [made] if made else []
    return tally


def _find_group(ws: Workspace, typed: str) -> str:
    key = read_text(typed, "group").strip().lower()
    if not ws.store.runs.find(RunFilter(in_inbox=True, symptom_keys=(key,)), 1):
        raise NotFound(f"there is no group {quoted(typed)}; `scheduler inbox --group` shows them")
    return key


def _in_inbox(ws: Workspace, id: int) -> Run:
    run = find_run(ws, id)
    if not run.in_inbox:
        why = "it has been dealt with" if run.state in FAILURES else f"its state is {run.state}"
        raise Conflict(f"run {id} is not in the inbox: {why}")
    return run
