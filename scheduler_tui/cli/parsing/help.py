"""What `scheduler help` prints, and `--help`, which keeps to one screen.

The command reference and the manual page are made from the same pieces.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from typer.core import TyperArgument

from scheduler_tui.cli.command import Declared
from scheduler_tui.cli.command_list import CATALOG, EVERYDAY, SECTIONS
from scheduler_tui.cli.flags import COMMON

Rows = list[tuple[str, str]]

ABOUT = "Runs commands and flows on a schedule. With no command, it opens the app."
FIRST_STEPS = (
    "scheduler add backup --daily 02:30 -- restic backup /srv",
    "scheduler daemon --detach           # start the loop, which starts jobs",
    "scheduler import crontab --dry-run  # see your cron jobs as schedules",
    "scheduler demo                      # try the app on a throwaway store",
)
# Of a terminal's 24 lines, the next prompt takes one.
_SCREEN = 23
_WHOLE = "scheduler.whole_help"


def ask_for_whole_help(ctx: Any) -> None:
    ctx.meta[_WHOLE] = True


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
    for each in _shown(parameters):
        title = "Arguments" if isinstance(each, TyperArgument) else each.rich_help_panel
        found.setdefault(title or "Options", []).append((_name(each), each.help))
    found[COMMON] = found.pop(COMMON, [])
    return {title: rows for title, rows in found.items() if rows}


def command_help(declared: Declared, parameters: Sequence[Any], ctx: Any) -> str:
    page = _page(ctx, usage(declared, parameters), declared.help)
    _write_examples(declared.examples, page)
    _write_sections(sections(parameters), page)
    return _if_it_fits(page, ctx) or _brief_command_help(declared, parameters, ctx)


def family_help(name: str, members: list[Declared], ctx: Any) -> str:
    about = CATALOG[name].summary + "."
    about += "".join(f" With no command, it is `{each.path}`." for each in members if each.default)
    page = _page(ctx, f"scheduler {name} COMMAND", about)
    _write_sections({"Commands": [(each.path.split()[-1], each.summary) for each in members]}, page)
    brief = page.getvalue() + f"\n`scheduler {name} COMMAND -h` explains one."
    _write_examples([each.examples[0] for each in members], page)
    return _if_it_fits(page, ctx) or brief


def root_help(parameters: Iterable[Any], ctx: Any) -> str:
    page = _page(ctx, "scheduler [COMMAND] [OPTIONS]", ABOUT)
    if ctx.meta.get(_WHOLE):
        commands = {
            title: [(entry.name, entry.summary) for entry in entries]
            for title, entries in SECTIONS.items()
        }
        _write_sections(_aligned(commands) | sections(parameters), page)
        more = "`scheduler help COMMAND` explains one."
    else:
        _write_sections(_aligned(EVERYDAY), page)
        more = "`scheduler help` lists every command, and `scheduler COMMAND -h` explains one."
    _write_examples(FIRST_STEPS, page)
    return f"{page.getvalue()}\n{more}"


def _brief_command_help(declared: Declared, parameters: Sequence[Any], ctx: Any) -> str:
    arguments = [each for each in _shown(parameters) if isinstance(each, TyperArgument)]
    options = {_long(each): each for each in _shown(parameters) if each not in arguments}
    everyday = declared.everyday or [
        name for name, each in options.items() if each.rich_help_panel != COMMON
    ]
    rows: Rows = [
        (_name(each), each.help or "") for each in (*arguments, *map(options.pop, everyday))
    ]
    page = _page(ctx, usage(declared, parameters), declared.summary)
    _write_examples(declared.examples[:2], page)
    _write_sections({"Arguments and options" if arguments else "Options": rows}, page)
    page.write_paragraph()
    also = f"Also {', '.join(options)}."
    if len(also) > page.width:
        page.write_text(f"`scheduler help {declared.path}` shows {len(options)} more options.")
    else:
        page.write_text(also)
        page.write_text(f"`scheduler help {declared.path}` says more.")
    return str(page.getvalue().rstrip())


def _if_it_fits(page: Any, ctx: Any) -> str | None:
    whole: str = page.getvalue().rstrip()
    return whole if ctx.meta.get(_WHOLE) or len(whole.splitlines()) <= _SCREEN else None


def _shown(parameters: Iterable[Any]) -> list[Any]:
    return [each for each in parameters if each.help and not each.hidden]


def _long(option: Any) -> str:
    return str(max(option.opts, key=len))


def _name(parameter: Any) -> str:
    value = parameter.metavar or parameter.name.upper()
    if isinstance(parameter, TyperArgument):
        return value + "..." if parameter.nargs == -1 and "..." not in value else str(value)
    flags = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {value}"


def _aligned(sections: dict[str, Rows]) -> dict[str, Rows]:
    size = max(len(name) for rows in sections.values() for name, _ in rows)
    return {
        title: [(name.ljust(size), words) for name, words in rows]
        for title, rows in sections.items()
    }


def _page(ctx: Any, usage: str, about: str) -> Any:
    page = ctx.make_formatter()
    page.write(f"Usage: {usage}\n\n")
    page.write_text(about)
    return page


def _write_sections(sections: dict[str, Rows], page: Any) -> None:
    for title, rows in sections.items():
        with page.section(title):
            page.write_dl(rows, col_max=26)


def _write_examples(examples: Iterable[str], page: Any) -> None:
    page.write("\nExamples:\n" + "".join(f"  {example}\n" for example in examples))
