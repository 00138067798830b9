"""A team's people: founding it, roles, disabling, and who owns which schedule."""

from collections.abc import Sequence
from dataclasses import field, replace
from typing import get_args

from scheduler_tui.errors import BadInput, Conflict, NotAllowed, NotFound
from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.fields.values import read_choice, read_label, suggestion
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.team.people import Person, Role, run_refusal
from scheduler_tui.workspace.access import (
    environments_of,
    find_environment,
    is_enforced,
    is_team,
    refusal,
    require_role,
)
from scheduler_tui.workspace.flows.progress import outermost_run
from scheduler_tui.workspace.lookup import Ref, find_schedule, find_schedules
from scheduler_tui.workspace.records import record_change, record_schedule_change
from scheduler_tui.workspace.schedules.enable import changeable
from scheduler_tui.workspace.team.boundary import refused_loops, unheld_people
from scheduler_tui.workspace.team.runners import may_run
from scheduler_tui.workspace.team.sharing import group_for, share
from scheduler_tui.workspace.upkeep.keep_days import days_kept
from scheduler_tui.workspace.workspace import Workspace


@frozen
class Stopping:
    """What a person owns now and could no longer run."""

    schedules: list[Schedule] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.schedules or self.runs or self.rules)


@frozen
class PersonChange:
    person: Person
    # Read before the change, which may take away the caller's own access.
    may_run: list[str]
    stopping: Stopping
    # Where the database or the file system does not agree with the role.
    warnings: list[str]


def found_team(ws: Workspace) -> Person:
    """The founder is the first admin, and takes over all that others own: it would not run."""
    with ws.transaction():
        if is_team(ws):
            raise Conflict("this store has a team already; see `scheduler user list`")
        ws.store.retention.set_days(days_kept(ws))
        founder = make_admin(ws, "init_team")
        for schedule in ws.store.schedules.each(ScheduleFilter(finished=False)):
            _give(ws, schedule, founder.name)
        for run in _unstarted(ws):
            ws.store.runs.update(run, owner=founder.name)
        for rule in ws.store.rules.all():
            ws.store.rules.update(rule, owner=founder.name)
        ws.store.people.admit()
        return founder


def init_team(ws: Workspace, group: str | None) -> tuple[Person, list[str]]:
    """The admin, and warnings. With a group, it may be repeated to open the files again."""
    group_id = group_for(ws, group)
    with ws.transaction():
        if group and is_team(ws):
            require_role(ws, "admin")
            admin = find_person(ws, ws.actor)
        else:
            admin = found_team(ws)
        if group_id is not None:
            return admin, share(ws, group_id)
    private = "its files are still private; `scheduler team init --group NAME` opens them"
    return admin, [] if ws.store.is_server else [private]


def make_admin(ws: Workspace, action: str) -> Person:
    """Unchecked, inside a transaction: for whoever has just made the team or the store."""
    before = ws.store.people.named(ws.actor)
    admin = Person(id=before.id if before else 0, name=ws.actor, role="admin")
    return admin if admin == before else _write(ws, action, before, admin)


def add_person(
    ws: Workspace,
    name: str,
    role: str = "member",
    environments: Sequence[str] = (),
    schedules: Sequence[Ref] = (),
) -> PersonChange:
    with ws.transaction():
        _require_admin(ws)
        name = read_label(name, "name")
        if ws.store.people.named(name):
            raise Conflict(f"{name} is in the team already; use `scheduler user edit`")
        if not ws.store.people.can_log_in(name):
            if ws.store.is_server:
                raise NotFound(f"there is no database role {name!r}; make it with `createuser`")
            raise NotFound(f"there is no Unix user {name!r} on this machine")
        person = _limited(ws, Person(name=name, role=_role(role)), environments, schedules)
        return _save(ws, "add_user", None, person)


def edit_person(
    ws: Workspace,
    name: str,
    *,
    role: str | None = None,
    environments: Sequence[str] | None = None,
    schedules: Sequence[Ref] | None = None,
    active: bool | None = None,
) -> PersonChange:
    """None leaves a field as it is. Even with no change, their access is granted afresh."""
    with ws.transaction():
        _require_admin(ws)
        before = person = find_person(ws, name)
        if role is not None:
            person = replace(person, role=_role(role))
        if before.role == "runner" and person.role != "runner" and environments is None:
            environments = _reached_by(ws, before)
        person = _limited(ws, person, environments, schedules)
        if active is not None:
            person = replace(person, active=active)
        others = [each for each in ws.store.people.all() if each.id != person.id]
        if not any(each.may("admin", None) for each in (person, *others)):
            raise Conflict(f"{name} is the last admin; make somebody else an admin first")
        action = "disable_user" if before.active and not person.active else "edit_user"
        return _save(ws, action, before, person)


def find_person(ws: Workspace, name: str) -> Person:
    _require_team(ws)
    if person := ws.store.people.named(name):
        return person
    known = [each.name for each in ws.store.people.all()]
    hint = suggestion(name, known) or "; see `scheduler user list`"
    raise NotFound(f"{name!r} is not in the team{hint}")


def what_would_stop(ws: Workspace, person: Person) -> Stopping:
    """If `person` were saved as given. Runs that have started go on."""

    def stops(owner: str, environment: str | None) -> bool:
        return owner == person.name and not person.may("member", environment)

    def fails(run: Run) -> bool:
        schedule_id = outermost_run(ws, run).schedule_id
        return bool(run_refusal({person.name: person}, run, schedule_id))

    own = ws.store.schedules.each(ScheduleFilter(owner=person.name, finished=False))
    return Stopping(
        [each for each in own if not each.off and stops(each.owner, each.environment)],
        [run for run in _unstarted(ws) if run.owner == person.name and fails(run)],
        [
            rule
            for rule in ws.store.rules.all()
            if any(stops(rule.owner, each) for each in environments_of(ws, rule))
        ],
    )


def transfer(ws: Workspace, refs: Sequence[Ref], name: str) -> list[Schedule]:
    """A member may take a schedule, or give their own away; an admin may move anybody's."""
    with ws.transaction():
        find_person(ws, name)
        given = []
        for found in find_schedules(ws, refs):
            schedule = changeable(ws, found.id)
            if ws.actor not in (schedule.owner, name):
                require_role(ws, "admin", schedule.environment)
            if reason := refusal(ws, name, "member", schedule.environment):
                raise NotAllowed(f"{schedule.ref} would not run: {reason}")
            given.append(_give(ws, schedule, name))
        return given


def person_fields(person: Person) -> Fields:
    return {"role": person.role, "environments": list(person.environments), "active": person.active}


def _recorded(ws: Workspace, person: Person) -> Fields:
    return person_fields(person) | ({"may_run": may_run(ws, person)} if person.schedules else {})


def _give(ws: Workspace, schedule: Schedule, name: str) -> Schedule:
    if schedule.owner == name:
        return schedule
    changed = ws.store.schedules.update(schedule, owner=name, revision=schedule.revision + 1)
    record_schedule_change(ws, "chown", schedule, changed)
    for run in _unstarted(ws, schedule.id):
        if run.cause == "schedule":
            ws.store.runs.update(run, owner=name)
    return changed


def _unstarted(ws: Workspace, schedule_id: int | None = None) -> list[Run]:
    queued = ws.store.runs.each(RunFilter(schedule_id=schedule_id, states=("queued",)))
    return [run for run in queued if not run.started_at]


def _save(ws: Workspace, action: str, before: Person | None, person: Person) -> PersonChange:
    stopping = what_would_stop(ws, person)
    if person != before:
        person = _write(ws, action, before, person)
    findings = [*refused_loops(ws), *unheld_people(ws)] if is_enforced(ws) else []
    schedules, warnings = may_run(ws, person), [each.message for each in findings]
    # Last, because admins may be giving up their own access.
    return PersonChange(person, schedules, stopping, warnings + ws.store.people.admit())


def _write(ws: Workspace, action: str, before: Person | None, person: Person) -> Person:
    old = _recorded(ws, before) if before else None
    record_change(ws, action, person.name, old, _recorded(ws, person))
    if before is None:
        return ws.store.people.add(person)
    return ws.store.people.update(
        before,
        role=person.role,
        environments=person.environments,
        schedules=person.schedules,
        active=person.active,
    )


def _limited(
    ws: Workspace, person: Person, environments: Sequence[str] | None, refs: Sequence[Ref] | None
) -> Person:
    """A runner is limited to schedules, and anybody else to environments. None keeps those."""
    if person.role != "runner":
        if refs:
            raise BadInput("is for a runner; give --role runner too", field="schedule")
        if environments is not None:
            person = replace(person, environments=_environments(ws, environments))
        return replace(person, schedules=())
    if environments:
        raise BadInput("is not for a runner; name its schedules with --schedule", field="env")
    ids = person.schedules if refs is None else {_granted(ws, ref) for ref in refs}
    if not ids:
        raise BadInput("is needed for a runner; name each that it may start", field="schedule")
    return replace(person, environments=(), schedules=tuple(sorted(ids)))


def _reached_by(ws: Workspace, runner: Person) -> list[str]:
    """A runner has no environments, which in any other role would mean all of them."""
    schedules = filter(None, map(ws.store.schedules.get, runner.schedules))
    if environments := [each.environment for each in schedules]:
        return environments
    raise BadInput(f"is needed, or --all-envs: {runner.name}'s schedules are gone", field="env")


def _granted(ws: Workspace, ref: Ref) -> int:
    schedule = find_schedule(ws, ref)
    if schedule.deleted_at:
        raise NotFound(f"{schedule.ref} is deleted", field="schedule")
    return schedule.id


def _role(typed: str) -> Role:
    roles: tuple[Role, ...] = get_args(Role)
    return read_choice(typed, "role", roles)


def _environments(ws: Workspace, typed: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({find_environment(ws, read_label(name, "env")).name for name in typed}))


def _require_team(ws: Workspace) -> None:
    if not is_team(ws):
        raise Conflict("this store has no team; make it one with `scheduler team init`")


def _require_admin(ws: Workspace) -> None:
    _require_team(ws)
    require_role(ws, "admin")
