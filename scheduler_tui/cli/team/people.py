"""`team`, `user` and `chown`."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from scheduler_tui.cli.arguments import schedule_names
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM, LISTING
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.outcome import report_each
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.cli.team import team_enforce  # noqa: F401 (it declares `team enforce`)
from scheduler_tui.errors import BadInput
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.model.team.people import Person
from scheduler_tui.workspace.access import require_role
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.reports.selections import (
    all_people,
    select_schedules,
)
from scheduler_tui.workspace.team import people
from scheduler_tui.workspace.team.people import PersonChange, Stopping
from scheduler_tui.workspace.team.runners import may_run

Name = Annotated[str, typer.Argument(help="Their Unix user or, on PostgreSQL, database role.")]
Environments = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Limit the role to this environment. Repeatable."),
]
Schedules = Annotated[
    list[str] | None,
    typer.Option(
        metavar="REF",
        help="A runner may start and watch this schedule. Repeatable.",
        autocompletion=schedule_names,
    ),
]


@command("team init", CHANGE, examples=["scheduler team init --group ops"])
def init(
    call: Call,
    group: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Open a SQLite store's files to this Unix group."),
    ] = None,
) -> None:
    """Make this a team's store, with you as its first admin.

    Whoever can write to a store can run anything as the user of its loop.
    """
    founder, warnings = people.init_team(call.ws, group)
    call.report(
        _record(call, founder),
        f"This is a team's store now, and {founder.name} is an admin."
        " Add people with `scheduler user add`.",
    )
    for warning in warnings:
        text.warn(warning)
    call.warn_if_no_loop()


@command("user list", LISTING, examples=["scheduler user list"], default=True)
def list_command(call: Call) -> None:
    """List the team's people."""
    columns: list[Column[Person]] = [
        Column("Name", lambda person: person.name, least=16),
        Column("Role", lambda person: person.role),
        Column("Environments", _environment_words, least=12),
        Column("Status", lambda person: "active" if person.active else "disabled", state=True),
        Column("Schedules", lambda person: str(_owned(call, person))),
        Column("May run", lambda person: ", ".join(may_run(call.ws, person)), 16, wraps=True),
    ]
    call.listing(
        all_people(call.ws),
        lambda person: _record(call, person),
        columns,
        empty="This store has no team; `scheduler team init` makes one.",
        header=("name", "role", "environments", "active", "schedules", "may_run"),
    )


@command(
    "user add",
    CHANGE,
    examples=[
        "scheduler user add deploy --env staging",
        "scheduler user add audit --role viewer",
        "scheduler user add ci --role runner --schedule deploy",
    ],
)
def add(
    call: Call,
    name: Name,
    role: Annotated[
        str, typer.Option(help="runner, viewer, member (the default) or admin.")
    ] = "member",
    env: Environments = None,
    schedule: Schedules = None,
) -> None:
    """Add a person to the team."""
    change = people.add_person(call.ws, name, role, env or (), schedule or ())
    _report(call, change, f"Added {change.person.name}, {_role_words(change)}.", owned=0)


@command(
    "user edit",
    CHANGE,
    examples=["scheduler user edit deploy --all-envs", "scheduler user edit audit --enable"],
)
def edit(
    call: Call,
    name: Name,
    role: Annotated[str | None, typer.Option(help="runner, viewer, member or admin.")] = None,
    env: Environments = None,
    schedule: Schedules = None,
    all_envs: Annotated[
        bool, typer.Option("--all-envs", help="Let the role hold in every environment.")
    ] = False,
    enable: Annotated[bool, typer.Option("--enable", help="Undo `user disable`.")] = False,
) -> None:
    """Change a person's role, environments or schedules, and grant their access afresh.

    The environments or schedules that you name take the place of those that they had.
    """
    if env and all_envs:
        raise BadInput("cannot go with --env; give only one of them", field="all_envs")
    owned = _owned(call, people.find_person(call.ws, name))
    change = people.edit_person(
        call.ws,
        name,
        role=role,
        environments=() if all_envs else env,
        schedules=schedule,
        active=enable or None,
    )
    state = "" if change.person.active else ", and disabled"
    _report(call, change, f"{name} is {_role_words(change)}{state}.", owned)


@command("user disable", CHANGE, CONFIRM, examples=["scheduler user disable deploy"])
def disable(call: Call, name: Name) -> None:
    """Take away a person's access, and list what of theirs will stop."""
    person = people.find_person(call.ws, name)
    require_role(call.ws, "admin")
    if stopping := people.what_would_stop(call.ws, replace(person, active=False)):
        call.confirm(f"{_stopping_words(stopping)}\nDisable {name}?")
    owned = _owned(call, person)
    _report(call, people.edit_person(call.ws, name, active=False), f"Disabled {name}.", owned)


_GIVEN = typer.Argument(
    metavar="REF... USER",
    help="The schedules, by name, id or pattern; then their new owner.",
    autocompletion=schedule_names,
)


@command("chown", CHANGE, examples=["scheduler chown backup report deploy"])
def chown(call: Call, refs: Annotated[list[str], _GIVEN]) -> None:
    """Give schedules to another person."""
    if len(refs) < 2:
        raise BadInput("name the schedules, and then the person who is to own them")
    given = people.transfer(call.ws, refs[:-1], refs[-1])
    lister = Lister(call.ws)
    sentences = [
        f"{schedule.ref} belongs to {schedule.owner}."
        + (" It is stopped; `scheduler on` starts it again." if schedule.stopped else "")
        for schedule in given
    ]
    report_each(call, [lister.listed(schedule) for schedule in given], sentences)


def _report(call: Call, change: PersonChange, words: str, owned: int) -> None:
    """Reads nothing: the change may have taken away the caller's own access."""
    stopping = change.stopping
    if stopping:
        words += f"\n{_stopping_words(stopping)}"
    if stopping.schedules:
        words += "\n`scheduler chown` keeps a schedule going."
    if stopping.rules:
        words += "\nTo keep a rule going, add the same one with `scheduler notify add`."
    will_stop = {
        "will_stop": [schedule.ref for schedule in stopping.schedules],
        "runs_will_fail": [run.id for run in stopping.runs],
        "rules_will_stop": [rule.id for rule in stopping.rules],
    }
    call.report(_fields(change.person, owned, change.may_run) | will_stop, words)
    for warning in change.warnings:
        text.warn(warning)


def _stopping_words(stopping: Stopping) -> str:
    lines = [f"{each.name} (in {each.environment})" for each in stopping.schedules]
    lines += [f"run {run.id} of {run.ref}, which is queued" for run in stopping.runs]
    lines += [
        f"rule {rule.id}, to {rule.shown_target or f'schedule {rule.runs_id}'}"
        for rule in stopping.rules
    ]
    return "\n  ".join(["These will stop, because their owner may not run them:", *lines])


def _environment_words(person: Person) -> str:
    return ", ".join(person.environments) or ("" if person.role == "runner" else "all")


def _role_words(change: PersonChange) -> str:
    person = change.person
    if person.role == "runner":
        return f"a runner of {', '.join(change.may_run) or 'no schedule'}"
    where = f" in {', '.join(person.environments)}" if person.environments else ""
    return f"{'an' if person.role == 'admin' else 'a'} {person.role}{where}"


def _record(call: Call, person: Person) -> dict[str, Any]:
    return _fields(person, _owned(call, person), may_run(call.ws, person))


def _fields(person: Person, owned: int, refs: list[str]) -> dict[str, Any]:
    return {
        "name": person.name,
        **people.person_fields(person),
        "schedules": owned,
        "may_run": refs,
    }


def _owned(call: Call, person: Person) -> int:
    return select_schedules(call.ws, ScheduleFilter(owner=person.name, finished=False)).count()
