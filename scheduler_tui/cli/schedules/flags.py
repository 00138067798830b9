"""The flags that describe a schedule. The field table says what they are."""

import os
import shlex
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.flags import Flag
from scheduler_tui.cli.output import text
from scheduler_tui.errors import BadInput
from scheduler_tui.model.commands.lookalikes import lookalike_advice
from scheduler_tui.model.fields import job_table, table
from scheduler_tui.model.fields.field import Field

Program = Annotated[list[str] | None, typer.Argument(metavar="-- PROGRAM ARG...", hidden=True)]


def _section(title: str, *fields: Field) -> tuple[Flag, ...]:
    return tuple(Flag(each.name, each.value, each.help, each.kind.flag, title) for each in fields)


RENAME = _section("Options", table.NAME)
WHAT = _section("What runs", *table.WHAT)
WHEN = _section("When", *table.WHEN)
JOB = _section("The job's surroundings", *table.JOB)
OPTIONS = (
    *_section("Description and data", *table.ABOUT),
    *_section("Policies", *table.POLICIES),
    *JOB,
    *_section("Limits", *job_table.LIMITS),
)
UNSET = (*_section(OPTIONS[0].section, table.UNTAG), *_section(JOB[0].section, table.UNSET_VAR))
OFF = (Flag("off", None, "Save it turned off.", section="Policies"),)
REMINDER_WHEN = (
    *(flag for flag in WHEN if flag.name in ("at", "in", "zone")),
    Flag("before", "DURATION", "This long before --of.", section="When"),
    Flag("after", "DURATION", "This long after --of.", section="When"),
    Flag("of", "TIME", "The time that --before or --after counts from.", section="When"),
)


def typed_fields(call: Call, flags: Iterable[Flag], program: list[str] | None) -> dict[str, Any]:
    typed = {
        name: value[0] if value in ([""], ["none"]) else value
        for name, value in call.given(flags).items()
    }
    if not program:
        return typed
    if len(program) > len(call.after_dashes):
        # Curly quotes hold no value together.
        for advice in lookalike_advice(" ".join([str(typed.get("command", "")), *program])):
            text.warn(advice)
        raise BadInput(
            f"{program[0][:60]!r} belongs to no option. Put a value that has spaces in quotes,"
            " and what is to run in --command or, last, after `--`."
        )
    if "command" in typed:
        raise BadInput("cannot go with a program after `--`; give only one", field="command")
    if len(program) == 1 and " " in program[0] and not os.path.exists(program[0]):
        text.warn(
            "the text after `--` is taken as one program's name. For shell text use --command."
        )
    return typed | {"command": shlex.join(program)}
