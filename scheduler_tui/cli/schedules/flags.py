"""The flags that describe a schedule. `model.fields.spec_input` reads their values."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.flags import Flag
from scheduler_tui.cli.output import text
from scheduler_tui.errors import BadInput

Program = Annotated[list[str] | None, typer.Argument(metavar="-- PROGRAM ARG...", hidden=True)]


def _section(title: str, *flags: Flag) -> tuple[Flag, ...]:
    return tuple(replace(flag, section=title) for flag in flags)


WHAT = _section(
    "What runs",
    Flag("command", "TEXT", "Text for the shell. Or put a program and its arguments after `--`."),
    Flag("flow", "NAME", "A deployed flow."),
    Flag("pin", "VERSION", "Stay on this version of the flow."),
    Flag("start_step", "STEP", "Begin the flow at this step."),
)
WHEN = _section(
    "When",
    Flag("now", None, "Once, at once."),
    Flag("at", "TIME", "Once: 14:00, 'tomorrow 9am', '2027-03-05 14:00'."),
    Flag("in", "DURATION", "Once, after a while: 90m, 2d."),
    Flag("cron", "EXPR", "A cron expression, in quotes. Repeatable.", "many"),
    Flag("every", "STEP", "On a step: 30s, 1h30m, '1 month', 'next monday 09:00'."),
    Flag("daily", "TIMES", "Every day at these times: 09:00,17:30.", "many"),
    Flag("weekly", "DAYS", "On these weekdays: MON,WED.", "many"),
    Flag("monthly", "DAYS", "On these days of the month: 1,15 or L for the last.", "many"),
    Flag("time", "TIMES", "The time for --weekly or --monthly (default 09:00).", "many"),
    Flag("zone", "ZONE", "The zone that its times are in (default: this machine's)."),
    Flag("start", "TIME", "Do not repeat before this."),
    Flag("anchor", "TIME", "Count --every's steps from this, with no run at it (default: now)."),
    Flag("until", "TIME", "Stop repeating at this; a bare date includes its day."),
    Flag("count", "N", "Stop after this many runs."),
    Flag("weekdays", None, "Leave out Saturdays and Sundays.", "pair"),
    Flag("holidays", "COUNTRY", "Leave out its public holidays: IT, DE-BY."),
    Flag("jitter", "DURATION", "Start up to this much later, by a fixed amount."),
)
_ABOUT = _section(
    "Description and data",
    Flag("description", "TEXT", "What it is for."),
    Flag("env", "NAME", "The environment that it belongs to."),
    Flag("data", "JSON", "An object that each run gets."),
    Flag("set", "KEY=VALUE", "Add text to the data. Repeatable.", "many"),
    Flag("data_expires", "TIME", "Fail, without starting, from this time on."),
    Flag("channel", "NAME", "The channel that its runs arrive on."),
    Flag("destructive", None, "Changes need a reason in a protected environment.", "pair"),
)
_POLICY = _section(
    "Policies",
    Flag("missed", "POLICY", "After an outage, run: latest (default), all or skip."),
    Flag("max_late", "DURATION", "Do not start a run later than this."),
    Flag("overlap", "POLICY", "If the last run still goes: skip (default), queue, allow, replace."),
    Flag("pool", "NAME", "Share this pool's slots with other schedules."),
    Flag("timeout", "DURATION", "End a run that takes longer."),
    Flag("retries", "N", "Try a failed run again this many times."),
    Flag("retry_delay", "DURATION", "The first delay, which then doubles (default 10s)."),
    Flag("expect", "DURATION", "Raise `overdue` if nothing succeeds for this long."),
    Flag("log", None, "With --no-log, only the latest success is kept.", "pair"),
)
_JOB = _section(
    "The job's surroundings",
    Flag("cwd", "DIR", "The folder that it runs in (default: this one)."),
    Flag("shell", "PATH", "The shell (default: the command's #! line, or /bin/sh)."),
    Flag("path", "PATH", "Its PATH (default: yours, as it is now)."),
    Flag("lang", "LOCALE", "Its LANG (default: yours, as it is now)."),
    Flag("var", "KEY=VALUE", "An environment variable. Repeatable.", "many"),
    Flag("env_file", "FILE", "Variables read at each run; the place for secrets."),
    Flag("stdin", "TEXT", "Its standard input."),
    Flag("user", "NAME", "Run as this user; needs a loop that runs as root."),
    Flag("host", "NAME", "Run only on the host with this name or label."),
)
OPTIONS = (*_ABOUT, *_POLICY, *_JOB)
UNSET = _section(_JOB[0].section, Flag("unset_var", "KEY", "Drop a variable. Repeatable.", "many"))
OFF = _section("Policies", Flag("off", None, "Save it turned off."))
REMINDER_WHEN = _section(
    "When",
    *(flag for flag in WHEN if flag.name in ("at", "in", "zone")),
    Flag("before", "DURATION", "This long before --of."),
    Flag("after", "DURATION", "This long after --of."),
    Flag("of", "TIME", "The time that --before or --after counts from."),
)


def typed_fields(call: Call, flags: Iterable[Flag], program: list[str] | None) -> dict[str, Any]:
    typed = {
        name: value[0] if value in ([""], ["none"]) else value
        for name, value in call.given(flags).items()
    }
    if not program:
        return typed
    if len(program) > len(call.after_dashes):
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
