"""Changing several schedules at once: what an edit would change, and making it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.lookup import Ref, find_schedule, find_schedules, is_pattern
from scheduler_tui.workspace.records import as_one_change
from scheduler_tui.workspace.schedules.edits import (
    as_saved,
    require_not_deleted,
    require_own_settings,
    require_seen,
    save_spec,
)
from scheduler_tui.workspace.schedules.enable import turn_off
from scheduler_tui.workspace.workspace import Workspace

Result = TypeVar("Result")


class Edit(NamedTuple):
    schedule: Schedule
    spec: Spec
    turns_off: bool = False

    @property
    def changes(self) -> bool:
        return self.turns_off or self.spec != self.schedule.spec


def change_each(
    ws: Workspace,
    refs: Sequence[Ref],
    change: Callable[[Workspace, int], Result],
    *,
    finished: bool = False,
) -> list[tuple[Schedule, Result]]:
    """All or none. With a pattern it is one undo; schedules that are named are undone singly."""
    with as_one_change(ws) as together:
        own = together if any(is_pattern(ws, ref) for ref in refs) else ws
        return [
            (each, change(own, each.id)) for each in find_schedules(ws, refs, finished=finished)
        ]


def plan_edits(
    ws: Workspace,
    schedules: Sequence[Schedule],
    typed: Mapping[str, Any],
    origin: Origin,
    *,
    off: bool = False,
) -> list[Edit]:
    """Writes nothing and holds nobody up, so a person can take their time over it."""
    if "name" in typed and len(schedules) > 1:
        raise BadInput("cannot be given to several schedules; rename one at a time", field="name")
    now, edits = ws.now(), []
    for each in schedules:
        with _naming(each):
            require_not_deleted(each)
            spec = each.spec
            if typed:
                require_own_settings(each)
                spec = build_spec(typed, now, origin, spec)
                spec = spec if each.kind == "reminder" else as_saved(ws, spec)
        edits.append(Edit(each, spec, off and not (each.off or each.finished_at)))
    return edits


def make_edits(ws: Workspace, edits: Sequence[Edit]) -> list[Schedule]:
    """All or none, and one undo. It is refused if somebody has changed one since the plan."""
    with as_one_change(ws) as ws:
        present = {
            each.id: each for each in ws.store.schedules.several([e.schedule.id for e in edits])
        }
        made = []
        for seen, spec, turns_off in edits:
            with _naming(seen):
                schedule = present.get(seen.id) or find_schedule(ws, seen.id)
                require_seen(ws, schedule, seen)
                if spec != schedule.spec:
                    schedule = save_spec(ws, schedule, spec)
                made.append(turn_off(ws, seen.id) if turns_off else schedule)
        return made


@contextmanager
def _naming(schedule: Schedule) -> Iterator[None]:
    try:
        yield
    except SchedulerError as error:
        if schedule.ref not in error.message:
            error.message += f" (for {schedule.ref})"
            error.args = (f"{error} (for {schedule.ref})",)
        raise
