"""Finds what a person named."""

import os
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from fnmatch import fnmatchcase

from scheduler_tui.errors import BadInput, Conflict, NotFound
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.fields.kinds import read_wanted_tags
from scheduler_tui.model.fields.values import read_text, suggestion
from scheduler_tui.model.pause import Pause, pauses_of
from scheduler_tui.model.run import Run, RunFilter, RunState
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.workspace.workspace import Workspace

# A name, `environment/name`, an id or a UUID.
Ref = str | int
_TAG = "tag:"
# Each is a parameter of a query, and SQLite takes 32,766.
_MOST_LOOKED_AT = 30_000


def find_schedule(ws: Workspace, ref: Ref, environment: str | None = None) -> Schedule:
    """`environment` settles a name that several environments have."""
    schedules = ws.store.schedules
    text = read_text(ref, "schedule").strip()
    if (id := _as_id(text)) is not None:
        found = schedules.get(id)
    else:
        found = schedule_named(ws, text, environment) or schedules.with_uuid(text.lower())
    if found is None:
        where = "; ask an admin for it" if ws.is_runner else "; `scheduler list` shows them"
        hint = name_hint(ws, text) or where
        if _looks_like_pattern(text):
            hint = "; this takes one schedule's name, not a pattern"
        raise NotFound(f"there is no schedule {text[:200]!r}{hint}")
    return found


def schedule_named(ws: Workspace, text: str, environment: str | None = None) -> Schedule | None:
    """The one rule for names. One that is neither finished nor deleted comes first.

    A name may hold a slash, and then means itself rather than `environment/name`. But it does not
    hide a schedule whose name is shared, since that one has no shorter name to go by.
    """
    schedules = ws.store.schedules
    head, _, tail = text.partition("/")
    in_full = schedules.named(tail, head) if tail else None
    needing = in_full if in_full and in_full.qualifier else None
    live = schedules.live_named(text)
    if needing and needing.is_live:
        live.append(needing)
    if live:
        return _one_of(ws, text, live, environment)
    own = schedules.named(text, environment) if environment else None
    return own or needing or schedules.named(text) or in_full


def _one_of(ws: Workspace, text: str, found: list[Schedule], environment: str | None) -> Schedule:
    """Inside a job, its own environment settles it."""
    if len(found) == 1:
        return found[0]
    if not environment and (run := calling_run(ws)):
        environment = run.environment
    if len(own := [each for each in found if each.environment == environment]) == 1:
        return own[0]
    names = [
        f"{each.id} ({each.name} in {each.environment})"
        if str(each.full_name) == text
        else str(each.full_name)
        for each in found
    ]
    raise Conflict(f"{text!r} could mean {listed(names, 'or')}; give one of those")


def name_hint(ws: Workspace, text: str) -> str:
    """`; did you mean …?`, or nothing."""
    schedules = ws.store.schedules
    head, _, tail = text.partition("/")
    if tail and (elsewhere := schedules.live_named(tail)):
        return f"; did you mean {listed([str(each.full_name) for each in elsewhere], 'or')}?"
    within = schedules.names(environment=head) if tail else []
    return suggestion(tail, within, f"{head}/") or suggestion(text, schedules.names())


def refs_starting(ws: Workspace, start: str) -> list[str]:
    """Names; and in full, those that are shared or whose environment has been typed."""
    schedules = ws.store.schedules
    head, slash, tail = start.partition("/")
    refs = schedules.names(start)
    for each in ws.store.environments.all():
        if each.name == head if slash else each.name.startswith(head):
            names = schedules.names(tail, environment=each.name, only_shared=not slash)
            refs += (f"{each.name}/{name}" for name in names)
    return list(dict.fromkeys(refs))


def find_schedules(
    ws: Workspace, refs: Iterable[Ref], environment: str | None = None, *, finished: bool = False
) -> list[Schedule]:
    """Each once, however often it was named. A ref may be a pattern: `staging/*`, `tag:db`.

    A pattern passes over deleted schedules and, unless they are asked for, finished ones.
    """
    found: dict[int, Schedule] = {}
    for ref in refs:
        if is_pattern(ws, ref):
            named = ws.store.schedules.several(_matching(ws, ref, finished))
        else:
            named = [find_schedule(ws, ref, environment)]
        found |= {each.id: each for each in named}
    return list(found.values())


def schedule_ids(ws: Workspace, refs: Iterable[Ref], environment: str | None = None) -> list[int]:
    """For looking back, so a pattern takes in finished schedules too."""
    ids: list[int] = []
    for ref in refs:
        if is_pattern(ws, ref):
            ids += _matching(ws, ref, True)
        else:
            ids.append(find_schedule(ws, ref, environment).id)
    return ids


def runs_of(ws: Workspace, *refs: Ref | None, environment: str | None = None) -> RunFilter:
    """The runs of these schedules or patterns. With none, all runs."""
    ids = schedule_ids(ws, (ref for ref in refs if ref is not None), environment)
    if len(ids) > _MOST_LOOKED_AT:
        raise BadInput(f"over {_MOST_LOOKED_AT:,} schedules match; give a narrower pattern")
    return RunFilter(schedule_id=ids[0]) if len(ids) == 1 else RunFilter(schedule_ids=tuple(ids))


def is_pattern(ws: Workspace, ref: Ref) -> bool:
    """A name means itself, even once it is deleted: a second `delete` must not reach further."""
    text = read_text(ref, "schedule").strip()
    return _looks_like_pattern(text) and not (
        ws.store.schedules.named(text) or schedule_named(ws, text)
    )


def _looks_like_pattern(text: str) -> bool:
    return text.startswith(_TAG) or any(sign in text for sign in "*?[")


def _matching(ws: Workspace, ref: Ref, finished: bool) -> list[int]:
    pattern = str(ref).strip()
    table, by_tag = ws.store.schedules, pattern.startswith(_TAG)
    tags = read_wanted_tags(pattern.removeprefix(_TAG)) if by_tag else ()
    where = ScheduleFilter(tags=tags, finished=None if finished else False)
    names = table.sort_values(where, "name")
    head, _, tail = pattern.partition("/")
    within = {
        id
        for each in (ws.store.environments.all() if tail else ())
        if fnmatchcase(each.name, head)
        for id in table.ids(replace(where, environment=each.name))
    }

    def matches(id: int, name: str) -> bool:
        return fnmatchcase(name, pattern) or (id in within and fnmatchcase(name, tail))

    ids = [id for id, name in names.items() if tags or (not by_tag and matches(id, name))]
    if not ids:
        raise NotFound(f"no schedule matches {pattern[:200]!r}; `scheduler list` shows them")
    return ids


def find_run(ws: Workspace, ref: Ref) -> Run:
    if run := ws.store.runs.get(_require_id(ref, "run")):
        return run
    raise NotFound(f"there is no run {ref}; `scheduler runs` shows them")


def find_change(ws: Workspace, ref: Ref) -> Change:
    if change := ws.store.changes.get(_require_id(ref, "change")):
        return change
    raise NotFound(f"there is no change {ref}; `scheduler history` shows them")


def run_or_latest(ws: Workspace, ref: Ref) -> Run:
    """A number is a run; anything else is a schedule, and means its latest run that started."""
    if is_number(ref):
        return find_run(ws, ref)
    schedule = find_schedule(ws, ref)
    runs = ws.store.runs.each(RunFilter(schedule_id=schedule.id))
    if run := next((run for run in runs if run.state not in ("skipped", "missed")), None):
        return run
    raise NotFound(f"{schedule.ref} has not run yet; `scheduler run` starts it now")


def run_in_state(ws: Workspace, ref: Ref, states: tuple[RunState, ...]) -> Run:
    """A number is a run; anything else is a schedule, and means its one run in these states."""
    if is_number(ref):
        return find_run(ws, ref)
    schedule = find_schedule(ws, ref)
    runs = ws.store.runs.find(RunFilter(schedule_id=schedule.id, states=states), 5)
    if not runs:
        raise Conflict(f"{schedule.ref} has no run that is {listed(states, 'or')}")
    if len(runs) > 1:
        ids = listed([str(run.id) for run in runs])
        raise Conflict(f"{schedule.ref} has several such runs, among them {ids}; give one's id")
    return runs[0]


def change_or_deletion(ws: Workspace, ref: Ref) -> Change:
    """A number is a change; anything else is a deleted schedule, and means its deletion."""
    if is_number(ref):
        return find_change(ws, ref)
    schedule = find_schedule(ws, ref)
    changes = ws.store.changes.each(ChangeFilter(schedule_id=schedule.id))
    # A run by hand is a change too, and may have come after the deletion.
    deletion = next((each for each in changes if each.before and not each.after), None)
    if not (schedule.deleted_at and deletion):
        raise BadInput(
            f"{schedule.ref} is not deleted; give a change's id, from `scheduler history`",
            field="change",
        )
    return deletion


def schedule_of(ws: Workspace, run: Run) -> Schedule | None:
    return ws.store.schedules.get(run.schedule_id) if run.schedule_id else None


def pauses_over(ws: Workspace, schedule: Schedule, since: datetime) -> list[Pause]:
    """Those that apply to the schedule and end after `since`."""
    return pauses_of(ws.store.pauses.ending_after(since), schedule.id, schedule.environment)


def calling_run(ws: Workspace) -> Run | None:
    """The run inside whose job this command was given, if there is one."""
    id = _as_id(os.environ.get("SCHEDULER_RUN_ID", ""))
    run = ws.store.runs.get(id) if id else None
    # A job may name another store, where that number is some other run's.
    return run if run and os.environ.get("SCHEDULER_NAME", run.name) == run.name else None


def _as_id(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 100 else None


def is_number(ref: Ref) -> bool:
    return _as_id(str(ref).strip().removeprefix("#")) is not None


def _require_id(ref: Ref, field: str) -> int:
    id = _as_id(str(ref).strip().removeprefix("#"))
    if id is None:
        raise BadInput(f"{str(ref)[:60]!r} is not an id; give its number", field=field)
    return id
