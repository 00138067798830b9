"""`env`: the environments that flows are deployed to and schedules belong to."""

from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, LISTING, Flag
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.formats.flow_values import environment_record
from scheduler_tui.formats.records import Record
from scheduler_tui.model.fields.values import read_label
from scheduler_tui.model.team.people import Environment
from scheduler_tui.workspace.team import environments

Name = Annotated[str, typer.Argument(metavar="NAME", help="The environment's name.")]

_SETTINGS = (
    Flag("protected", None, "Every change in it needs --change-ref.", "pair"),
    Flag("var", "KEY=VALUE", "A variable for its commands and flows. Repeatable.", "many"),
)
_UNSET = (Flag("unset_var", "KEY", "Remove a variable. Repeatable.", "many"),)


@command("env list", LISTING, examples=["scheduler env list"], default=True)
def list_environments(
    call: Call,
    reveal: Annotated[bool, typer.Option("--reveal", help="Show variables' values.")] = False,
) -> None:
    """List the environments."""
    columns: list[Column[Record]] = [
        Column("Name", lambda each: each["name"]),
        Column("Status", lambda each: "off" if each["off"] else "active", state=True),
        Column("Protected", lambda each: "yes" if each["protected"] else None),
        Column("Flows", lambda each: _pairs(each["flows"], " v"), least=20),
        Column("Variables", lambda each: _pairs(each["var"], "="), least=20),
    ]
    listed = environments.list_environments(call.ws)
    records = [environment_record(each, reveal=reveal) for each in listed]
    call.listing(records, dict, columns, empty="There are no environments.")


@command(
    "env add", _SETTINGS, CHANGE, examples=["scheduler env add staging --var api=http://localhost"]
)
def add(call: Call, name: Name) -> None:
    """Make an environment."""
    added = environments.add_environment(call.ws, name, **call.given(_SETTINGS))
    _report(call, added, f"Added environment {added.name}.")


@command("env edit", _SETTINGS, _UNSET, CHANGE, examples=["scheduler env edit live --protected"])
def edit(call: Call, name: Name) -> None:
    """Change an environment's variables or protection. The next attempt sees the new values."""
    typed = call.given((*_SETTINGS, *_UNSET))
    edited = environments.edit_environment(call.ws, read_label(name, "env"), **typed)
    _report(call, edited, f"Saved environment {edited.name}.")


@command("env off", CHANGE, examples=["scheduler env off staging"])
def turn_off(call: Call, name: Name) -> None:
    """Turn an environment off.

    Its repeats let their occurrences pass. What happens only once is put off until it is back
    on: a one-off, a reminder or the end of a wait.
    """
    changed = environments.turn_environment_off(call.ws, read_label(name, "env"))
    _report(call, changed, f"Environment {changed.name} is off.")


@command("env on", CHANGE, examples=["scheduler env on staging"])
def turn_on(call: Call, name: Name) -> None:
    """Turn an environment back on."""
    changed = environments.turn_environment_on(call.ws, read_label(name, "env"))
    _report(call, changed, f"Environment {changed.name} is on.")


def _report(call: Call, environment: Environment, words: str) -> None:
    call.report(environment_record(environments.describe_environment(call.ws, environment)), words)


def _pairs(table: Record, joint: str) -> str:
    return ", ".join(f"{name}{joint}{value}" for name, value in table.items())
