"""Every command's help, as the command reference and the manual page both give it."""

from collections.abc import Iterator
from typing import NamedTuple

from scheduler_tui.cli.command import Declared, declared_under
from scheduler_tui.cli.command_list import SECTIONS
from scheduler_tui.cli.flags import CHANGE, COMMON, CONFIRM, LISTING, STORE
from scheduler_tui.cli.parsing.help import Rows, sections, usage
from scheduler_tui.cli.parsing.typer_commands import build

# Fewer options than this are quicker to read again than to look up.
_WORTH_A_LOOK_UP = 4


class Group(NamedTuple):
    """Options under one title. Those that the command `like` has too are left to that one."""

    title: str
    rows: Rows
    like: str | None = None
    without: tuple[str, ...] = ()


class Topic(NamedTuple):
    declared: Declared
    usage: str
    groups: list[Group]
    common: list[str]


def common_options() -> Rows:
    flags = dict.fromkeys((STORE, *LISTING, *CHANGE, *CONFIRM))
    return [
        (f"{', '.join(sorted(each.spellings, key=len))} {each.value or ''}".strip(), each.help)
        for each in flags
    ]


def topics() -> dict[str, list[Topic]]:
    """By the sections of `scheduler help`."""
    spelt_out: list[tuple[str, Group]] = []
    return {
        title: [_topic(each, spelt_out) for entry in entries for each in declared_under(entry.name)]
        for title, entries in SECTIONS.items()
    }


def _topic(declared: Declared, spelt_out: list[tuple[str, Group]]) -> Topic:
    parameters = build(declared).params
    titled = sections(parameters)
    common = list(_flags(titled.pop(COMMON, [])))
    groups = [_shortened(Group(title, rows), spelt_out) for title, rows in titled.items()]
    spelt_out += [(declared.path, each) for each in groups if not each.like]
    return Topic(declared, usage(declared, parameters), groups, common)


def _shortened(group: Group, spelt_out: list[tuple[str, Group]]) -> Group:
    for path, earlier in spelt_out:
        own = [row for row in group.rows if row not in earlier.rows]
        lacking = [row for row in earlier.rows if row not in group.rows]
        alike = len(group.rows) - len(own) >= _WORTH_A_LOOK_UP and len(lacking) <= 1
        if earlier.title == group.title and alike:
            return Group(group.title, own, path, tuple(_flags(lacking)))
    return group


def _flags(rows: Rows) -> Iterator[str]:
    return (word.rstrip(",") for name, _ in rows for word in name.split() if word.startswith("--"))
