"""Who may change what. A store with no people in it is private, and its user may do anything."""

from scheduler_tui.errors import BadInput, NotAllowed, NotFound
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.team import people
from scheduler_tui.model.team.boundary import crossing
from scheduler_tui.model.team.people import Environment, Role, Team
from scheduler_tui.workspace.workspace import Workspace


def refusal(ws: Workspace, name: str, role: Role, environment: str | None) -> str | None:
    return people.refusal(ws.store.people.team_for(name), name, role, environment)


def environments_of(ws: Workspace, rule: Rule) -> list[str | None]:
    return people.environments_of(rule, ws.store.schedules.get)


def rule_refusal(ws: Workspace, rule: Rule) -> str | None:
    if (why := crossing(rule, ws.store.schedules.get)) and is_enforced(ws):
        return why
    return people.rule_refusal(ws.store.people.team_for(rule.owner), rule, ws.store.schedules.get)


def require_role(ws: Workspace, role: Role, environment: str | None = None) -> None:
    if reason := refusal(ws, ws.actor, role, environment):
        person = ws.store.people.team_for(ws.actor).get(ws.actor)
        if environment and person and any(person.may(role, each) for each in person.environments):
            own = ", ".join(person.environments)
            raise NotAllowed(f"{reason}, only in {own}; name that environment, or ask an admin")
        raise NotAllowed(f"{reason}; ask an admin")


def is_team(ws: Workspace) -> bool:
    return bool(ws.store.people.team_for(ws.actor))


def whole_team(ws: Workspace) -> Team:
    return {person.name: person for person in ws.store.people.all()}


def is_enforced(ws: Workspace) -> bool:
    return ws.store.boundary is not None and ws.store.info().enforced


def sees_all(ws: Workspace) -> bool:
    return not is_enforced(ws) or refusal(ws, ws.actor, "viewer", None) is None


def require_within(ws: Workspace, environment: str, other: str, field: str) -> None:
    """For a link from one environment to another."""
    if other != environment and is_enforced(ws):
        words = f"on an enforced store, nothing in {environment} can reach {other}; use a hook"
        raise NotAllowed(words, field=field)


def is_shared(ws: Workspace) -> bool:
    """Whether other people or machines use the store, so that jobs belong to its daemons."""
    return ws.store.is_server or is_team(ws)


def is_admin(ws: Workspace) -> bool:
    return refusal(ws, ws.actor, "admin", None) is None


def is_unclaimed_backup(ws: Workspace) -> bool:
    """Whether no admin of it can log in here, as when its team were PostgreSQL's roles.

    Whoever has the file may then restore it.
    """
    if ws.store.is_server or not ws.store.info().sealed:
        return False
    table = ws.store.people
    admins = [each.name for each in table.all() if each.may("admin", None)]
    return bool(admins) and not any(map(table.can_log_in, admins))


def may_change(ws: Workspace) -> bool:
    """Whether there is any environment in which this person may."""
    team = ws.store.people.team_for(ws.actor)
    if (person := team.get(ws.actor)) is None:
        return not team
    return person.may("member", next(iter(person.environments), None))


def find_environment(ws: Workspace, name: str) -> Environment:
    if environment := ws.store.environments.named(name):
        return environment
    known = [each.name for each in ws.store.environments.all()]
    if not sees_all(ws):
        words = f"{name!r} is not among your environments ({', '.join(known)})"
        raise NotFound(f"{words}; name one of those, or ask an admin", field="env")
    hint = suggestion(name, known) or "; make it with `scheduler env add`"
    raise NotFound(f"there is no environment {name!r}{hint}", field="env")


def authorize_in(ws: Workspace, environment: str, *, destructive: bool = False) -> None:
    """The check before every change to something in an environment."""
    require_role(ws, "member", environment)
    _require_grounds(ws, environment, destructive)


def authorize_start(ws: Workspace, schedule: Schedule) -> None:
    """The check before a run by hand, which is all that a runner may ask for."""
    person, spec = ws.store.people.team_for(ws.actor).get(ws.actor), schedule.spec
    if not (person and person.active and person.role == "runner"):
        authorize(ws, spec)
    elif person.is_runner_of(schedule.id):
        _require_grounds(ws, spec.env, is_destructive(ws, spec))
    else:
        raise NotAllowed(f"{ws.actor} is not a runner of {schedule.ref}; ask an admin")


def _require_grounds(ws: Workspace, environment: str, destructive: bool) -> None:
    if not find_environment(ws, environment).protected:
        return
    if not ws.change_ref:
        raise BadInput(f"{environment} is protected; give a change reference", field="change_ref")
    if destructive and not ws.reason:
        raise BadInput(
            f"{environment} is protected and this work is destructive; give a reason",
            field="reason",
        )


def authorize_everywhere(ws: Workspace) -> None:
    if not sees_all(ws):
        require_role(ws, "member")
    for environment in ws.store.environments.all():
        authorize_in(ws, environment.name)


def authorize(ws: Workspace, spec: Spec) -> None:
    authorize_in(ws, spec.env, destructive=is_destructive(ws, spec))


def is_destructive(ws: Workspace, spec: Spec) -> bool:
    """Marked so itself, by the version of the flow that it runs, or by a flow which that calls."""
    if spec.destructive or not spec.flow:
        return spec.destructive
    live = ws.store.deployments.live(spec.flow, spec.env)
    version = ws.store.versions.numbered(spec.flow, spec.pin or (live[0].version if live else 0))
    if version is None or version.destructive:
        return version is not None
    # Not at the top: they load the code for flows, which most commands do not need.
    from scheduler_tui.model.flows.stored import flow_of
    from scheduler_tui.workspace.flows.calls import destroys

    try:
        return destroys(ws, flow_of(version), spec.env)
    except BadInput:
        # It cannot run, and must not keep its schedule from being turned off.
        return False
