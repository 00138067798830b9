"""Who may change what. A store with no people in it is private, and its user may do anything."""

from scheduler_tui.errors import BadInput, NotAllowed, NotFound
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.team import Environment, Role
from scheduler_tui.model.values import suggestion
from scheduler_tui.workspace.workspace import Workspace


def refusal(ws: Workspace, name: str, role: Role, environment: str | None) -> str | None:
    """Why this person may not act in that role there, if they may not."""
    people = {person.name: person for person in ws.store.people.all()}
    person = people.get(name)
    if not people or (person and person.may(role, environment)):
        return None
    if person is None:
        return f"{name} is not in this store's team"
    if not person.active:
        return f"{name} is disabled"
    where = f"in {environment}" if environment else "in every environment"
    return f"{name} is not {'an' if role == 'admin' else 'a'} {role} {where}"


def require_role(ws: Workspace, role: Role, environment: str | None = None) -> None:
    if reason := refusal(ws, ws.actor, role, environment):
        raise NotAllowed(f"{reason}; ask an admin")


def find_environment(ws: Workspace, name: str) -> Environment:
    if environment := ws.store.environments.named(name):
        return environment
    known = [each.name for each in ws.store.environments.all()]
    hint = suggestion(name, known) or "; make it with `scheduler env add`"
    raise NotFound(f"there is no environment {name!r}{hint}", field="env")


def authorize_in(ws: Workspace, environment: str, *, destructive: bool = False) -> None:
    """The check before every change to something in an environment."""
    require_role(ws, "member", environment)
    if not find_environment(ws, environment).protected:
        return
    if not ws.change_ref:
        raise BadInput(f"{environment} is protected; give a change reference", field="change_ref")
    if destructive and not ws.reason:
        raise BadInput(
            f"{environment} is protected and this work is destructive; give a reason",
            field="reason",
        )


def authorize(ws: Workspace, spec: Spec) -> None:
    authorize_in(ws, spec.env, destructive=spec.destructive)
