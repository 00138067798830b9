"""Keeps what schedules wait for true through people's changes."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.schedule import Schedule, heard_all
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.workspace import Workspace

_FIELD = "after_success"


def trigger_facts(ws: Workspace, before: Schedule, after: Schedule) -> dict[str, Any]:
    """What is left of all that had set it off. Successes do not outlast being off; files do."""
    when, since = after.spec.when, before.triggered_at or ws.now()
    if "trigger" not in (before.spec.when.kind, when.kind):
        return {}
    names = () if after.off or after.deleted_at else when.after_success
    heard = {name: run for name, run in (after.heard or {}).items() if name in names} or None
    has_files = when.on_file and ws.store.arrivals.waiting(after, 1)
    is_set_off = has_files or heard_all(replace(after, heard=heard))
    return {"heard": heard, "triggered_at": since if is_set_off else None}


def save_links(ws: Workspace, before: Schedule | None, after: Schedule) -> None:
    """They are checked at the commit, so a file may name a schedule that it has yet to make."""
    known = before.spec.when.after_success if before else ()
    if after.spec.when.kind == "trigger" or (before and before.spec.when.kind == "trigger"):
        ws.store.triggers.set(after)
    if after.spec.when.after_success:
        ws.before_commit(partial(_check_saved, ws, after.id, known))


def check_links(ws: Workspace, spec: Spec, known: Collection[str] = ()) -> None:
    """A name that is `known` may stay although its schedule has gone."""
    schedules, names = ws.store.schedules, spec.when.after_success
    if not names:
        return
    if cycle := _cycle(ws, spec):
        words = " after ".join(cycle)
        raise BadInput(f"would make a cycle, {words}; take one of them out", field=_FIELD)
    found = schedules.undeleted_named(names)
    for name in names:
        if name not in found and name not in known:
            hint = suggestion(name, schedules.names()) or "; add that first"
            words = f"{spec.name or 'it'} cannot wait for {name!r}, as no schedule has that name"
            raise BadInput(words + hint, field=_FIELD)


def renamed_in(follower: Schedule, old: str, new: str) -> dict[str, Any]:
    """Its facts once a schedule that it waits for has another name."""
    when = follower.spec.when
    names = tuple(dict.fromkeys(new if name == old else name for name in when.after_success))
    heard = {new if name == old else name: run for name, run in (follower.heard or {}).items()}
    return {"spec": replace(follower.spec, when=replace(when, after_success=names)), "heard": heard}


def _check_saved(ws: Workspace, id: int, known: Collection[str]) -> None:
    if (schedule := ws.store.schedules.get(id)) and not schedule.deleted_at:
        check_links(ws, schedule.spec, known)


def _cycle(ws: Workspace, spec: Spec) -> list[str]:
    """The names from this schedule back to itself, each waiting for the next."""
    paths = {name: [spec.name, name] for name in spec.when.after_success}
    level = list(paths)
    while level and spec.name not in paths:
        found, level = ws.store.schedules.undeleted_named(level), []
        for name, schedule in found.items():
            for earlier in schedule.spec.when.after_success:
                if earlier not in paths:
                    paths[earlier] = [*paths[name], earlier]
                    level.append(earlier)
    return paths.get(spec.name, [])
