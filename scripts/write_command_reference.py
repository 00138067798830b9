"""Writes docs/reference/commands.md and the manual page from the commands' own help."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import SECTIONS
from scheduler_tui.cli.parsing.help import Rows
from scripts import manual_page
from scripts.command_topics import Topic, common_options, topics

_DOCS = Path(__file__).parent.parent / "docs"
PAGE = _DOCS / "reference" / "commands.md"
MANUAL_PAGE = _DOCS / "scheduler.1"

_TOP = """\
# Commands

<!-- Written by scripts/write_command_reference.py. Change a command's help, then run that. -->

`scheduler` alone opens the app, and `python -m scheduler_tui` is the same program.
`scheduler COMMAND --help` shows a command's everyday options on one screen.
`scheduler help COMMAND` shows all of them, as this page and `man scheduler` do.
[Scripting](scripting.md) has the exit codes and the JSON fields, and [Times](times.md) the ways to
write a time.

Give a schedule (REF) by name, id or UUID, and a run (RUN) by id. `scheduler --install-completion`
makes Tab complete commands, options and schedules' names in bash, zsh and fish.
"""


def reference() -> str:
    return "\n".join(_blocks())


def manual_page_is_current() -> bool:
    """Apart from its first line, which has the date of its last change."""
    kept = MANUAL_PAGE.read_text(encoding="ascii") if MANUAL_PAGE.exists() else ""
    return kept.partition("\n")[2] == manual_page.body()


def _blocks() -> Iterator[str]:
    yield _TOP
    yield "| section | commands |\n| --- | --- |\n" + "".join(
        f"| {title} | {', '.join(_first_link(entry.name) for entry in entries)} |\n"
        for title, entries in SECTIONS.items()
    )
    yield "## Common options\n\nEach command below names those that it takes.\n"
    yield _table("option", common_options())
    for title, members in topics().items():
        yield f"## {title}\n"
        for topic in members:
            yield from _command(topic)


def _command(topic: Topic) -> Iterator[str]:
    declared = topic.declared
    yield f"### {declared.path}\n\n`{topic.usage}`\n\n{declared.help}\n"
    yield "```console\n" + "".join(f"{example}\n" for example in declared.examples) + "```\n"
    for group in topic.groups:
        if group.like:
            without = "".join(f", without `{flag}`" for flag in group.without)
            end = ", and also:" if group.rows else "."
            yield f"{group.title}: as for {_link(group.like, group.like)}{without}{end}\n"
        if group.rows:
            yield _table(group.title.lower(), group.rows)
    if topic.common:
        yield f"Also {', '.join(f'`{name}`' for name in topic.common)}.\n"


def _first_link(name: str) -> str:
    return _link(name, declared_under(name)[0].path)


def _link(words: str, path: str) -> str:
    return f"[{words}](#{path.replace(' ', '-')})"


def _table(title: str, rows: Rows) -> str:
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    return f"| {title} | |\n| --- | --- |\n" + "".join(f"| `{a}` | {b} |\n" for a, b in cells)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
    if not manual_page_is_current():
        page = manual_page.heading(date.today().isoformat()) + manual_page.body()
        MANUAL_PAGE.write_text(page, encoding="ascii")
