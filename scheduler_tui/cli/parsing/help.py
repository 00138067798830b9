"""What `--help` prints. The command reference is made from the same pieces."""

from collections.abc import Iterable, Sequence
from typing import Any

from typer.core import TyperArgument

from scheduler_tui.cli.command import Declared
from scheduler_tui.cli.command_list import CATALOG, SECTIONS
from scheduler_tui.cli.flags import COMMON

Rows = list[tuple[str, str]]

ABOUT = "Runs commands and flows once, on a repeat or after a wait. Alone, it opens the app."
FIRST_STEPS = (
    "scheduler add backup --daily 02:30 -- restic backup /srv",
    "scheduler run backup --wait",
    "scheduler daemon --detach",
)


def usage(declared: Declared, parameters: Sequence[Any]) -> str:
    names = [
        _name(each) if each.required else f"[{_name(each)}]"
        for each in parameters
        if isinstance(each, TyperArgument)
    ]
    # What follows `--` has to come last.
    last = [name for name in names if name.startswith("[-- ")]
    first = [name for name in names if name not in last]
    return " ".join(["scheduler", declared.path, *first, "[OPTIONS]", *last])


def sections(parameters: Iterable[Any]) -> dict[str, Rows]:
    found: dict[str, Rows] = {"Arguments": []}
    for each in parameters:
        title = "Arguments" if isinstance(each, TyperArgument) else each.rich_help_panel
        if not each.hidden and each.help:
            found.setdefault(title or "Options", []).append((_name(each), each.help))
    found[COMMON] = found.pop(COMMON, [])
    return {title: rows for title, rows in found.items() if rows}


def write_command_help(declared: Declared, parameters: Sequence[Any], formatter: Any) -> None:
    _write_top(usage(declared, parameters), declared.help, formatter)
    _write_examples(declared.examples, formatter)
    _write_sections(sections(parameters), formatter)


def write_family_help(name: str, members: list[Declared], formatter: Any) -> None:
    _write_top(f"scheduler {name} COMMAND", CATALOG[name].summary + ".", formatter)
    rows = [(each.path.split()[-1], each.help.partition("\n")[0]) for each in members]
    _write_sections({"Commands": rows}, formatter)
    _write_examples([each.examples[0] for each in members], formatter)


def write_root_help(parameters: Iterable[Any], formatter: Any) -> None:
    _write_top("scheduler [COMMAND] [OPTIONS]", ABOUT, formatter)
    size = max(map(len, CATALOG))
    commands = {
        title: [(entry.name.ljust(size), entry.summary) for entry in entries]
        for title, entries in SECTIONS.items()
        if entries
    }
    _write_sections(commands | sections(parameters), formatter)
    _write_examples(FIRST_STEPS, formatter)
    formatter.write("\n`scheduler COMMAND --help` says more about each.\n")


def _name(parameter: Any) -> str:
    value = parameter.metavar or parameter.name.upper()
    if isinstance(parameter, TyperArgument):
        return value + "..." if parameter.nargs == -1 and not value.endswith("...") else str(value)
    flags = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {value}"


def _write_top(usage: str, about: str, formatter: Any) -> None:
    formatter.write(f"Usage: {usage}\n\n")
    formatter.write_text(about)


def _write_sections(sections: dict[str, Rows], formatter: Any) -> None:
    for title, rows in sections.items():
        with formatter.section(title):
            formatter.write_dl(rows, col_max=26)


def _write_examples(examples: Iterable[str], formatter: Any) -> None:
    formatter.write("\nExamples:\n" + "".join(f"  {example}\n" for example in examples))
