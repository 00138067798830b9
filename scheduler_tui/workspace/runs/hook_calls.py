"""Starts a schedule for whoever holds the token of one of its hooks."""

from scheduler_tui.errors import BadInput, Conflict, NotAllowed, NotFound, SchedulerError
from scheduler_tui.model.data import Data
from scheduler_tui.model.pause import pause_at
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.lookup import pauses_over
from scheduler_tui.workspace.runs.keys import run_once, run_with_key
from scheduler_tui.workspace.schedules.hooks import as_owner, hook_refusal
from scheduler_tui.workspace.workspace import Workspace

# The scheduler's own part of a run's data.
_BUILT_IN = ("schedule", "state", "reminder", "is_test")
# These would make the same `DATA_` variables.
_FLATTENED = ("schedule_", "state_")


class WrongToken(SchedulerError):
    """It tells nothing of which schedules there are."""

    def __init__(self) -> None:
        super().__init__("send this schedule's token as `Authorization: Bearer TOKEN`")


def token_digests(ws: Workspace) -> set[str]:
    return ws.store.hooks.digests()


def call_hook(
    ws: Workspace, digest: str, name: str, data: Data, key: str | None
) -> tuple[Run, bool]:
    """The run, and whether it is new. The token says which schedule of a shared name is meant."""
    with ws.transaction():
        hook = ws.store.hooks.with_digest(digest)
        schedule = ws.store.schedules.get(hook.schedule_id) if hook else None
        if not (hook and schedule and name in _refs(schedule)):
            raise WrongToken
        if schedule.deleted_at:
            raise NotFound(f"{schedule.ref} is deleted")
        if refusal := hook_refusal(ws, hook, schedule):
            raise NotAllowed(f"hook {hook.id} is refused: {refusal}; add a new one")
        if earlier := run_with_key(ws, schedule.id, key):
            return earlier, False
        require_may_call(ws, schedule, data, "body")
        return run_once(as_owner(ws, hook), schedule.id, data, key, "hook")


def require_may_call(ws: Workspace, schedule: Schedule, data: Data, field: str) -> None:
    """What holds for a hook's caller and for a runner. `field` is where the data came from."""
    _require_on(ws, schedule)
    _require_only_data(ws, schedule, data, field)


def _refs(schedule: Schedule) -> tuple[str, ...]:
    return schedule.name, str(schedule.full_name), str(schedule.id), schedule.uuid


def _require_on(ws: Workspace, schedule: Schedule) -> None:
    """Unlike a person, a caller overrules no switch. A body may give a held flow its inputs."""
    if not schedule.is_live:
        raise NotFound(f"{schedule.ref} is {'deleted' if schedule.deleted_at else 'finished'}")
    if schedule.off or schedule.stopped:
        raise Conflict(f"{schedule.ref} is {'off' if schedule.off else 'stopped'}")
    now = ws.now()
    if pause := pause_at(pauses_over(ws, schedule, now), now):
        raise Conflict(f"{schedule.ref} does not start now: {pause.words_with_end}")


def _require_only_data(ws: Workspace, schedule: Schedule, data: Data, field: str) -> None:
    supplied = find_environment(ws, schedule.environment).variables
    if isinstance(event := data.get("event"), dict) and "rule" in event:
        # It would pass for the rule that started the run, and keep that rule from acting.
        raise BadInput("'event.rule' is the scheduler's to set; use another name", field=field)
    for name in data:
        if name in _BUILT_IN or name.startswith(_FLATTENED) or name in supplied:
            whose = "the environment's" if name in supplied else "the scheduler's"
            raise BadInput(f"{name[:60]!r} is {whose} to set; use another name", field=field)
