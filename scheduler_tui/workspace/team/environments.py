"""Environments: their variables, their protection, and turning them off and on."""

from scheduler_tui.errors import Conflict
from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.kinds import read_variables
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.fields.values import read_list, read_plain_name
from scheduler_tui.model.flow_records import Deployment
from scheduler_tui.model.pause import FOREVER, Pause
from scheduler_tui.model.team.people import Environment
from scheduler_tui.workspace.access import authorize_in, find_environment, require_role
from scheduler_tui.workspace.flows.holds import holds_of, review_holds
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.schedules.pauses import end_pause
from scheduler_tui.workspace.workspace import Workspace


@frozen
class ListedEnvironment:
    environment: Environment
    off: bool
    deployments: list[Deployment]


def list_environments(ws: Workspace) -> list[ListedEnvironment]:
    return [describe_environment(ws, each) for each in ws.store.environments.all()]


def describe_environment(ws: Workspace, environment: Environment) -> ListedEnvironment:
    deployments = ws.store.deployments.live(environment=environment.name)
    return ListedEnvironment(environment, _off_since(ws, environment) is not None, deployments)


def add_environment(
    ws: Workspace, name: str, *, protected: bool = False, var: object = ()
) -> Environment:
    """`var` holds `KEY=VALUE` texts, or is a table."""
    with ws.transaction():
        name = read_plain_name(name, "name")
        require_role(ws, "admin", name)
        if ws.store.environments.named(name):
            raise Conflict(f"environment {name} exists; change it with `scheduler env edit`")
        environment = ws.store.environments.add(
            Environment(name=name, protected=protected, variables=read_variables(var))
        )
        record_change(ws, "create", _subject(environment), None, _fields(environment))
        return environment


def edit_environment(
    ws: Workspace,
    name: str,
    *,
    protected: bool | None = None,
    var: object = (),
    unset_var: object = (),
) -> Environment:
    with ws.transaction():
        old = _changeable(ws, name)
        variables = old.variables | read_variables(var)
        unwanted = read_list(unset_var)
        new = ws.store.environments.update(
            old,
            protected=old.protected if protected is None else protected,
            variables=read_variables({k: v for k, v in variables.items() if k not in unwanted}),
        )
        if new != old:
            record_change(ws, "edit", _subject(new), _fields(old), _fields(new))
            # A variable can stand in for an input.
            for deployment in ws.store.deployments.live(environment=name):
                review_holds(ws, name, deployment.flow, holds_of(ws, name, deployment.flow))
        return new


def turn_environment_off(ws: Workspace, name: str) -> Environment:
    """Its repeats let their occurrences pass. One-time runs, reminders and waits are put off."""
    with ws.transaction() as now:
        environment = _changeable(ws, name)
        if not _off_since(ws, environment):
            ws.store.pauses.add(
                Pause(
                    environment=name,
                    starts_at=now,
                    ends_at=FOREVER,
                    actor=ws.actor,
                    reason=ws.reason,
                )
            )
            record_change(ws, "off", _subject(environment), {"off": False}, {"off": True})
        return environment


def turn_environment_on(ws: Workspace, name: str) -> Environment:
    with ws.transaction():
        environment = _changeable(ws, name)
        if pause := _off_since(ws, environment):
            end_pause(ws, pause)
            record_change(ws, "on", _subject(environment), {"off": True}, {"off": False})
        return environment


def _changeable(ws: Workspace, name: str) -> Environment:
    require_role(ws, "admin", name)
    authorize_in(ws, name)
    return find_environment(ws, name)


def _off_since(ws: Workspace, environment: Environment) -> Pause | None:
    endless = (each for each in ws.store.pauses.ending_after(ws.now()) if each.ends_at == FOREVER)
    return next((each for each in endless if each.environment == environment.name), None)


def _subject(environment: Environment) -> str:
    return f"environment {environment.name}"


def _fields(environment: Environment) -> Fields:
    """Under `var`, the values are masked like a schedule's."""
    return {"protected": environment.protected, "var": environment.variables}
