"""Adding, editing and duplicating schedules."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import uuid4

from scheduler_tui import frozen
from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.model.change import ChangeFilter, snapshot
from scheduler_tui.model.fields.spec_fields import Fields, differences
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.names import NameUse
from scheduler_tui.model.schedule import (
    Schedule,
    ScheduleKind,
    listed_as,
    timing_after,
    timing_from_now,
)
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT, Spec
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.planner.firing import settle_before_change
from scheduler_tui.timing.occurrences import check_when
from scheduler_tui.timing.text.typed_times import check_booking
from scheduler_tui.workspace.access import authorize, find_environment
from scheduler_tui.workspace.lookup import Ref, calling_run, find_schedule
from scheduler_tui.workspace.loops import loop_is_running
from scheduler_tui.workspace.planning import carry_out
from scheduler_tui.workspace.records import record_schedule_change
from scheduler_tui.workspace.schedules.links import follow_along, save_links, trigger_facts
from scheduler_tui.workspace.workspace import Workspace

# `--start now` has passed by the time that it is saved.
_JUST_NOW = timedelta(seconds=5)
CRON_NOT_SET = "Cron is not set"


class UnseenChange(Conflict):
    """Somebody changed the schedule after it was read."""

    def __init__(self, current: Schedule, actor: str, changed: list[tuple[str, Any, Any]]) -> None:
        what = "; ".join(f"{name}: {old!r} → {new!r}" for name, old, new in changed)
        super().__init__(
            f"{actor} changed {current.ref} after you opened it ({what or 'and changed it back'});"
            " look at that, then save again"
        )
        self.current = current
        self.actor = actor
        self.changed = changed


def add_schedule(ws: Workspace, spec: Spec, *, off: bool = False, **facts: Any) -> Schedule:
    """`facts` are other fields of the schedule, such as its `source`."""
    with ws.transaction():
        return ScheduleAdder(ws).add(spec, off=off, **facts)


class ScheduleAdder:
    """Adds any number of schedules in one open transaction, checking once what they share."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._allowed: set[tuple[object, ...]] = set()
        self._caller = calling_run(ws)

    def add(self, spec: Spec, *, off: bool = False, **facts: Any) -> Schedule:
        ws, now = self._ws, self._ws.now()
        if (work := _work(spec)) not in self._allowed:
            authorize(ws, spec)
            self._allowed.add(work)
        reminder = facts.get("kind") == "reminder"
        spec = spec if reminder else as_saved(ws, spec)
        is_shared = require_free_name(ws, spec.name, spec.env).is_shared
        _check_settings(ws, spec, None, reminder, _is_of_flow(facts.get("source")))
        held = None if reminder else held_reason(ws, spec)
        kind: ScheduleKind = "once" if spec.when.kind == "once" else "repeat"
        facts = {"kind": kind, "owner": ws.actor, "held": held, **facts}
        if is_shared:
            facts["qualifier"] = spec.env
        if kind == "once" and self._caller:
            facts.setdefault("booked_by", self._caller.id)
        draft = Schedule(uuid=str(uuid4()), created_at=now, off=off, **listed_as(spec), **facts)
        timing = timing_from_now(draft, now)
        if spec.when.start and now - _JUST_NOW < spec.when.start <= now:
            timing |= timing_after(draft, spec.when.start - INSTANT, now)
        # Nobody else holds the draft yet, and `replace` would cost as much as storing it.
        vars(draft).update(timing)
        schedule = ws.store.schedules.add(draft)
        save_links(ws, None, schedule)
        record_schedule_change(ws, "create", None, schedule)
        return schedule


def edit_schedule(
    ws: Workspace,
    ref: Ref,
    typed: Mapping[str, Any],
    origin: Origin,
    *,
    seen: Schedule | None = None,
) -> Schedule:
    """Applies typed fields. `seen` is the schedule as the person last saw it."""
    with ws.transaction() as now:
        schedule = find_schedule(ws, ref)
        if seen is not None:
            require_seen(ws, schedule, seen)
        require_not_deleted(schedule)
        require_own_settings(schedule)
        return save_spec(ws, schedule, build_spec(typed, now, origin, schedule.spec))


def duplicate_schedule(
    ws: Workspace, ref: Ref, typed: Mapping[str, Any], origin: Origin, *, off: bool = False
) -> Schedule:
    with ws.transaction() as now:
        spec = build_spec(typed, now, origin, find_schedule(ws, ref, environment_in(typed)).spec)
        return add_schedule(ws, spec, off=off)


def save_spec(
    ws: Workspace, schedule: Schedule, spec: Spec, action: str = "edit", **facts: Any
) -> Schedule:
    """Gives a schedule new settings, inside a transaction. Saving no change writes nothing."""
    facts = {name: value for name, value in facts.items() if getattr(schedule, name) != value}
    authorize(ws, spec if schedule.spec.is_blank else schedule.spec)
    reminder = schedule.kind == "reminder"
    spec = spec if reminder else as_saved(ws, spec)
    if spec == schedule.spec and not facts:
        return schedule
    if _work(spec) != _work(schedule.spec):
        authorize(ws, spec)
    check_spec(ws, spec, schedule, reminder=reminder, may_be_held=_is_of_flow(schedule.source))
    held = None if reminder else held_reason(ws, spec)
    facts = listed_as(spec) | {"owner": ws.actor, "held": held} | facts
    if schedule.kind == "repeat":
        # A later end sets a finished repeat going again.
        facts["finished_at"] = None
    if spec.when != schedule.spec.when:
        facts["skips"] = {}
        new, old = spec.when, schedule.spec.when
        if (new.every, new.anchor, new.start) != (old.every, old.anchor, old.start):
            facts["counted_from"] = None
        if new.after_boot != old.after_boot or not new.repeats:
            facts["extra_run"] = None
    return change_schedule(ws, schedule, action, **facts)


def change_schedule(ws: Workspace, schedule: Schedule, action: str, **facts: Any) -> Schedule:
    """Writes a checked change and its history, and works out its next run from now."""
    now = ws.now()
    is_due = schedule.next_at is not None and schedule.next_at + schedule.delay <= now
    if schedule.kind == "repeat" and is_due and not schedule.spec.fault:
        run = replace(schedule, **facts).armed and loop_is_running(ws)
        schedule = carry_out(ws, settle_before_change, schedule, ws.actor, run=run)
    facts |= trigger_facts(ws, schedule, frozen.changed(schedule, facts))
    facts |= timing_from_now(frozen.changed(schedule, facts), now)
    changed = frozen.changed(schedule, facts)
    if changed.is_live and not (schedule.is_live and changed.full_name == schedule.full_name):
        require_free_name(ws, changed.name, changed.environment, schedule)
    changed = ws.store.schedules.update(schedule, revision=schedule.revision + 1, **facts)
    if changed.full_name != schedule.full_name:
        changed = find_schedule(ws, changed.id)
        if not schedule.deleted_at:
            _move_followers(ws, schedule, changed)
    save_links(ws, schedule, changed)
    record_schedule_change(ws, action, schedule, changed)
    return changed


def _move_followers(ws: Workspace, old: Schedule, new: Schedule) -> None:
    # A finished schedule may have left its name, and so its followers, to another.
    if not ws.store.schedules.use_of(old.name, old.environment).holder:
        for follower in ws.store.triggers.followers(old.full_name):
            if facts := follow_along(ws, follower, old, new):
                change_schedule(ws, follower, "edit", **facts)


def environment_in(typed: Mapping[str, Any]) -> str | None:
    """The `env` among typed fields, which also says which schedule of a shared name is meant."""
    return str(typed.get("env") or "").strip() or None


def as_saved(ws: Workspace, spec: Spec) -> Spec:
    """For a flow, values that were typed as text take the types of its inputs."""
    if not spec.flow:
        return spec
    # Here and below: a command's schedule does not pay for loading flows.
    from scheduler_tui.workspace.flows.compatibility import with_typed_data

    return with_typed_data(ws, spec)


def check_spec(
    ws: Workspace,
    spec: Spec,
    replacing: Schedule | None = None,
    *,
    reminder: bool = False,
    may_be_held: bool = False,
) -> None:
    """Refuses what saving would refuse, apart from permissions. Writes nothing."""
    find_environment(ws, spec.env)
    if replacing is None or replacing.full_name != (spec.env, spec.name):
        require_free_name(ws, spec.name, spec.env, replacing)
    _check_settings(ws, spec, replacing, reminder, may_be_held)


def _check_settings(
    ws: Workspace, spec: Spec, replacing: Schedule | None, reminder: bool, may_be_held: bool
) -> None:
    now = ws.now()
    if replacing and (replacing.kind == "repeat") == (spec.when.kind == "once"):
        raise BadInput(
            "a saved schedule stays a one-off or a repeat; for the other kind, duplicate it",
            field="when",
        )
    old = replacing.spec if replacing else None
    if spec.when.at and (old is None or old.when.at != spec.when.at):
        if replacing and replacing.fired_through:
            raise Conflict(f"{replacing.ref} has run, and cannot run again; duplicate it instead")
        check_booking(spec.when.at, now, ws.settings.max_ahead, zone=spec.when.zone)
    elif spec.when.repeats and (old is None or old.when != spec.when):
        check_when(spec.when, now)
    expires = spec.data_expires
    if expires and expires <= now and (old is None or old.data_expires != expires):
        raise BadInput("has passed; give a later time", field="data_expires")
    if spec.flow and not may_be_held:
        from scheduler_tui.workspace.flows.compatibility import check_fit

        check_fit(ws, spec, replacing, reminder=reminder)


def held_reason(ws: Workspace, spec: Spec) -> str | None:
    """What keeps these settings from running."""
    if spec.when.kind == "cron" and not spec.when.cron:
        return CRON_NOT_SET
    if not spec.flow:
        return None
    from scheduler_tui.workspace.flows.compatibility import misfit

    return misfit(ws, spec)


def require_free_name(
    ws: Workspace, name: str, environment: str, holder: Schedule | None = None
) -> NameUse:
    use = ws.store.schedules.use_of(name, environment)
    if use.holder and not (holder and holder.id == use.holder):
        where = f" in {environment}" if use.is_shared or environment != DEFAULT_ENVIRONMENT else ""
        advice = "rename that one first" if holder and holder.deleted_at else "choose another"
        raise Conflict(f"{name!r} is taken{where} by schedule {use.holder}; {advice}", field="name")
    return use


def require_not_deleted(schedule: Schedule) -> None:
    if schedule.deleted_at:
        raise Conflict(f"{schedule.ref} is deleted; `scheduler restore NAME` brings it back")


def require_own_settings(schedule: Schedule) -> None:
    if _is_of_flow(schedule.source):
        raise Conflict(
            f"{schedule.ref} comes from the file of flow {schedule.flow}; edit that and deploy it"
        )


def require_seen(ws: Workspace, schedule: Schedule, seen: Schedule) -> None:
    if schedule.revision != seen.revision:
        (latest,) = ws.store.changes.find(ChangeFilter(schedule_id=schedule.id), limit=1)
        raise UnseenChange(schedule, latest.actor, differences(_facts(seen), _facts(schedule)))


def _work(spec: Spec) -> tuple[object, ...]:
    """All that `authorize` goes by."""
    return spec.env, spec.destructive, spec.flow, spec.pin


def _is_of_flow(source: str | None) -> bool:
    return (source or "").startswith("flow:")


def _facts(schedule: Schedule) -> Fields:
    return snapshot(schedule) | ({"deleted": True} if schedule.deleted_at else {})
