"""What a runner can reach: the commands that start and watch, and only its own schedules."""

from dataclasses import replace

from scheduler_tui.errors import NotAllowed
from scheduler_tui.model.team.people import Person
from scheduler_tui.timing.text.phrases import listed, some_of
from scheduler_tui.workspace.workspace import Workspace

# Any other command is refused, and so is the app.
COMMANDS = ("run", "show", "runs", "logs", "why")


def confine(ws: Workspace, command: str | None) -> Workspace:
    """For every workspace that a person opens. A runner's shows nothing but its schedules."""
    person = ws.store.people.team_for(ws.actor).get(ws.actor)
    if person is None or person.role != "runner":
        return ws
    if not person.active:
        raise NotAllowed(f"{person.name} is disabled; ask an admin")
    if command not in COMMANDS:
        raise NotAllowed(
            f"{person.name} is a runner, which may only use {listed(COMMANDS)},"
            f" for {some_of(may_run(ws, person) or ['no schedule'], 10)}; ask an admin"
        )
    ws.store.narrow_to(person.schedules)
    return replace(ws, is_runner=True)


def may_run(ws: Workspace, person: Person) -> list[str]:
    """A runner's schedules, as REFs. A deleted one's name may be another's by now."""
    found = ws.store.schedules.several(person.schedules)
    return sorted(str(each.full_name) for each in found if not each.deleted_at)
