"""Keeps what schedules wait for true through people's changes."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.model.names import FullName
from scheduler_tui.model.schedule import Schedule, heard_all
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.starts.triggers import Senders
from scheduler_tui.workspace.access import require_within
from scheduler_tui.workspace.lookup import name_hint, schedule_named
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
    triggers, names = ws.store.triggers, after.spec.when.after_success
    if after.spec.when.kind == "trigger" or (before and before.spec.when.kind == "trigger"):
        kept = triggers.senders(after.id) if before else {}
        own = partial(FullName, after.environment)
        triggers.set(after, {name: kept.get(name, own(name)) for name in names})
        if names:
            ws.before_commit(partial(_settle, ws, after.id, set(kept)))
    is_new_here = not before or before.deleted_at or before.full_name != after.full_name
    if after.qualifier and is_new_here and not after.deleted_at:
        triggers.follow_own(after.full_name)


def check_links(ws: Workspace, spec: Spec, replacing: Schedule | None = None) -> None:
    if spec.when.after_success:
        _senders(ws, spec, ws.store.triggers.senders(replacing.id) if replacing else {})


def follow_along(ws: Workspace, follower: Schedule, old: Schedule, new: Schedule) -> dict[str, Any]:
    """Keeps its link to a schedule that is renamed or moved. Returns its facts that change."""
    triggers, when = ws.store.triggers, follower.spec.when
    own = ws.store.schedules.undeleted_named([new.name], follower.environment).get(new.name)
    may_be_bare = own is None or follower.environment == new.environment
    senders, renamed = triggers.senders(follower.id), {}
    for name in [name for name, sender in senders.items() if sender == old.full_name]:
        renamed[name] = new.name if name == old.name and may_be_bare else str(new.full_name)
        triggers.rename_sender(follower.id, name, renamed[name])
        del senders[name]
    triggers.set(follower, senders | dict.fromkeys(renamed.values(), new.full_name))
    names = tuple(dict.fromkeys(renamed.get(name, name) for name in when.after_success))
    if names == when.after_success:
        return {}
    heard = {renamed.get(name, name): run for name, run in (follower.heard or {}).items()}
    return {"spec": replace(follower.spec, when=replace(when, after_success=names)), "heard": heard}


def senders_of(ws: Workspace, schedule: Schedule) -> dict[str, Schedule | None]:
    """By each name in its `after_success`. None if that one is deleted."""
    names = schedule.spec.when.after_success
    senders = ws.store.triggers.senders(schedule.id) if names else {}
    found = _undeleted(ws, senders.values())
    return {name: found.get(senders[name]) if name in senders else None for name in names}


def _settle(ws: Workspace, id: int, known: Collection[str]) -> None:
    if (schedule := ws.store.schedules.get(id)) and not schedule.deleted_at:
        stored = ws.store.triggers.senders(id)
        kept = {name: sender for name, sender in stored.items() if name in known}
        if (senders := _senders(ws, schedule.spec, kept)) != stored:
            ws.store.triggers.set(schedule, senders)


def _senders(ws: Workspace, spec: Spec, kept: Senders) -> Senders:
    """Its own environment comes first. Else a name keeps its meaning, even if that has gone."""
    names, senders = spec.when.after_success, {}
    own = ws.store.schedules.undeleted_named(names, spec.env)
    itself = FullName(spec.env, spec.name)
    for name in names:
        if name in own:
            senders[name] = FullName(spec.env, name)
        elif name in (spec.name, str(itself)):
            senders[name] = itself
        else:
            senders[name] = kept.get(name) or _find_sender(ws, spec, name)
    if cycle := _cycle(ws, itself, senders.values()):
        is_plain = all(each.environment == spec.env for each in cycle)
        words = " after ".join(each.name if is_plain else str(each) for each in cycle)
        raise BadInput(f"would make a cycle, {words}; take one of them out", field=_FIELD)
    return senders


def _find_sender(ws: Workspace, spec: Spec, name: str) -> FullName:
    try:
        found = schedule_named(ws, name, spec.env)
    except Conflict as error:
        raise BadInput(error.message, field=_FIELD) from None
    if found is None or found.deleted_at:
        hint = name_hint(ws, name) or "; add that first"
        words = f"{spec.name or 'it'} cannot wait for {name!r}, as no schedule has that name"
        raise BadInput(words + hint, field=_FIELD)
    require_within(ws, spec.env, found.environment, _FIELD)
    return found.full_name


def _cycle(ws: Workspace, start: FullName, senders: Iterable[FullName]) -> list[FullName]:
    """From this schedule back to itself, each waiting for the next."""
    paths = {each: [start, each] for each in senders}
    level = list(paths)
    while level and start not in paths:
        found, level = _undeleted(ws, level), []
        for name, schedule in found.items():
            waits = schedule.spec.when.after_success
            for earlier in ws.store.triggers.senders(schedule.id).values() if waits else ():
                if earlier not in paths:
                    paths[earlier] = [*paths[name], earlier]
                    level.append(earlier)
    return paths.get(start, [])


def _undeleted(ws: Workspace, wanted: Collection[FullName]) -> dict[FullName, Schedule]:
    found = {}
    for environment in sorted({each.environment for each in wanted}):
        names = [each.name for each in wanted if each.environment == environment]
        for schedule in ws.store.schedules.undeleted_named(names, environment).values():
            found[schedule.full_name] = schedule
    return found
