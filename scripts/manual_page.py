"""The commands' help as the roff of `man scheduler`."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from scheduler_tui.cli.parsing.help import FIRST_STEPS, Rows, sections
from scheduler_tui.cli.parsing.root import build_root
from scripts.command_topics import Topic, common_options, topics

_DESCRIPTION = """\
`scheduler` runs commands and flows once, on a repeat or after a wait. With no command it opens \
the app, where `?` lists the keys.

A schedule says what to run and when, and each time that it starts is a run. Both are kept in the \
store. Runs start only while a loop is running: the app, `scheduler daemon` or `scheduler tick`. \
`scheduler service install` keeps a daemon running.

Give a schedule (REF) by name, id or UUID, and a run (RUN) by id."""
_ENVIRONMENT = [
    ("SCHEDULER_HOME", "One folder for the settings, the store and the output."),
    ("SCHEDULER_STORE", "The path or postgresql:// URL of the store. --store overrides it."),
    ("SCHEDULER_SCOPES", "With `off`, a loop puts no job in a systemd scope."),
    ("SCHEDULER_CRONTAB", "The program that reads and writes your crontab (default: crontab)."),
    ("SCHEDULER_ROOT", "The folder that `scan` and `import` take for /, as with --root."),
    ("SCHEDULER_PING", "The daemon's --ping."),
    ("NO_COLOR", "Turns colour off."),
    ("TZ", "Stands for the machine's zone."),
]
_FILES = [
    ("~/.config/scheduler-tui/config.toml", "The settings. `scheduler config` names the file."),
    ("~/.local/share/scheduler-tui/scheduler.db", "The usual store."),
    ("~/.local/share/scheduler-tui/scheduler.db.d/", "Jobs' output, and a detached daemon's log."),
    ("~/Library/Application Support/scheduler-tui/", "All of these, on macOS."),
]
_EXIT_STATUS = [
    ("0", "Done."),
    ("1", "A run or a check failed, a confirmation was declined, or a file could not be written."),
    ("2", "Bad input."),
    ("3", "No such schedule, run, change or environment."),
    ("4", "Not allowed, or in conflict with how things stand."),
    ("5", "The store cannot be used."),
    ("130", "Interrupted by Ctrl+C."),
    ("141", "Whatever read the output has closed it."),
]
# roff would set these as typographic signs, which a shell does not understand when they are pasted.
_PLAIN = str.maketrans(
    {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
)


def heading(date: str) -> str:
    return f'.TH SCHEDULER 1 {date} scheduler-tui "User Commands"\n'


def body() -> str:
    return "".join(f"{line}\n" for line in _lines())


def _lines() -> Iterator[str]:
    yield r".\" Written by scripts/write_command_reference.py, from the commands' own help."
    # No hyphens inside options, and no stretched lines.
    yield from (".nh", ".ad l", ".SH NAME", r"scheduler \- run commands and flows on a schedule")
    yield from (".SH SYNOPSIS", ".B scheduler", "[COMMAND] [OPTIONS]", ".SH DESCRIPTION")
    yield from _prose(_DESCRIPTION)
    yield from _examples(FIRST_STEPS)
    yield ".SH OPTIONS"
    yield from _prose("Each command below names those that it takes.")
    yield from _list(common_options())
    yield from (".PP", "These go with no command:")
    yield from _list(
        [row for row in sections(build_root().params)["Options"] if row not in common_options()]
    )
    for title, members in topics().items():
        yield f".SH {title.upper()}"
        for topic in members:
            yield from _command(topic)
    for title, rows in {"ENVIRONMENT": _ENVIRONMENT, "FILES": _FILES}.items():
        yield from (f".SH {title}", *_list(rows))
    yield from (".SH EXIT STATUS", *_list(_EXIT_STATUS))
    yield from (".SH SEE ALSO", ".BR crontab (5),", ".BR systemd.time (7)", ".PP")
    yield from _prose("The full manual is in the `docs` folder of the source.")


def _command(topic: Topic) -> Iterator[str]:
    yield f".SS {_escaped(topic.usage)}"
    yield from _prose(topic.declared.help)
    yield from _examples(topic.declared.examples)
    for group in topic.groups:
        title = f"{group.title}:"
        if group.like:
            title += f" as for `{group.like}`"
            title += "".join(f", without {flag}" for flag in group.without)
            title += ", and also:" if group.rows else "."
        if group.like or group.title not in ("Arguments", "Options"):
            yield from (".PP", *_prose(title))
        yield from _list(group.rows)
    if topic.common:
        yield from (".PP", *_prose(f"Also {', '.join(topic.common)}."))


def _list(rows: Rows) -> Iterator[str]:
    for name, words in rows:
        yield from (".TP", rf"\fB{_escaped(name)}\fR", *_prose(words))


def _examples(examples: Iterable[str]) -> Iterator[str]:
    yield from (".PP", ".EX", *map(_escaped, examples), ".EE")


def _prose(text: str) -> Iterator[str]:
    """What stands in backticks is set in bold."""
    for number, paragraph in enumerate(text.split("\n\n")):
        if number:
            yield ".PP"
        parts = map(_escaped, paragraph.split("`"))
        marked = "".join(rf"\fB{part}\fR" if at % 2 else part for at, part in enumerate(parts))
        for line in textwrap.wrap(marked, 76, break_long_words=False, break_on_hyphens=False):
            # A line that begins with a dot would be a request to roff.
            yield rf"\&{line}" if line.startswith(".") else line


def _escaped(text: str) -> str:
    return re.sub(r"[^\0-\x7f]", lambda sign: rf"\[u{ord(sign[0]):04X}]", text.translate(_PLAIN))
