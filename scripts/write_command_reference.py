"""Writes docs/reference/commands.md from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path

from scheduler_tui.cli.command import Declared, declared_under
from scheduler_tui.cli.command_list import SECTIONS
from scheduler_tui.cli.flags import CHANGE, COMMON, CONFIRM, LISTING, STORE
from scheduler_tui.cli.parsing.help import Rows, sections, usage
from scheduler_tui.cli.parsing.typer_commands import build

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "commands.md"

_TOP = """\
# Commands

<!-- Written by scripts/write_command_reference.py. Change a command's help, then run that. -->

`scheduler` alone opens the app, and `python -m scheduler_tui` is the same program.
`scheduler COMMAND --help` prints what this page says of a command. [Scripting](scripting.md) has
the exit codes and the JSON fields, and [Times](times.md) the ways to write a time.

Give a schedule (REF) by name, id or UUID, and a run (RUN) by id. `scheduler --install-completion`
makes Tab complete commands, options and schedules' names in bash, zsh and fish.
"""


def reference() -> str:
    return "\n".join(_blocks())


def _blocks() -> Iterator[str]:
    yield _TOP
    yield "| section | commands |\n| --- | --- |\n" + "".join(
        f"| {title} | {', '.join(_link(entry.name) for entry in entries)} |\n"
        for title, entries in SECTIONS.items()
        if entries
    )
    yield "## Common options\n\nEach command below names those that it takes.\n"
    common = dict.fromkeys((STORE, *LISTING, *CHANGE, *CONFIRM))
    rows = [
        (f"{', '.join(each.spellings)} {each.value or ''}".strip(), each.help) for each in common
    ]
    yield _table("option", rows)
    shown_under: dict[tuple[tuple[str, str], ...], str] = {}
    for title, entries in SECTIONS.items():
        if entries:
            yield f"## {title}\n"
        for entry in entries:
            for declared in declared_under(entry.name):
                yield from _command(declared, shown_under)


def _command(
    declared: Declared, shown_under: dict[tuple[tuple[str, str], ...], str]
) -> Iterator[str]:
    command = build(declared)
    yield f"### {declared.path}\n\n`{usage(declared, command.params)}`\n\n{declared.help}\n"
    yield "```console\n" + "".join(f"{example}\n" for example in declared.examples) + "```\n"
    for title, rows in sections(command.params).items():
        earlier = shown_under.setdefault(tuple(rows), declared.path)
        if title == COMMON:
            names = (word for name, _ in rows for word in name.split() if word.startswith("--"))
            yield f"Also {', '.join(f'`{name}`' for name in names)}.\n"
        elif earlier != declared.path and len(rows) > 3:
            yield f"{title}: as for [{earlier}](#{earlier.replace(' ', '-')}).\n"
        else:
            yield _table(title.lower(), rows)


def _link(name: str) -> str:
    return f"[{name}](#{declared_under(name)[0].path.replace(' ', '-')})"


def _table(title: str, rows: Rows) -> str:
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    return f"| {title} | |\n| --- | --- |\n" + "".join(f"| `{a}` | {b} |\n" for a, b in cells)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
