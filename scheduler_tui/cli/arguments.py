"""Arguments that several commands take."""

from contextlib import closing
from typing import Annotated

import typer

from scheduler_tui.cli.workspace import open_named
from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.fields.values import read_label
from scheduler_tui.workspace.lookup import refs_starting
from scheduler_tui.workspace.workspace import system_clock


def schedule_names(ctx: typer.Context, incomplete: str) -> list[str]:
    """For the shell's Tab key, which must stay quiet whatever is wrong."""
    store = ctx.params.get("flag_store") or ctx.find_root().params.get("store")
    try:
        with closing(open_named(store, system_clock, "show", may_make=False)) as ws:
            return [name for name in refs_starting(ws, incomplete) if name.isprintable()]
    except (SchedulerError, OSError, ValueError):
        return []


_REF = typer.Argument(
    metavar="REF", help="A schedule's name, ENV/NAME, id or UUID.", autocompletion=schedule_names
)
_REFS = typer.Argument(
    metavar="REF",
    help="Names, ENV/NAMEs, ids or UUIDs; or patterns, in quotes: 'etl-*', 'staging/*', tag:db.",
    autocompletion=schedule_names,
)
_PATTERN = typer.Argument(
    metavar="REF",
    help="A schedule's name, ENV/NAME, id or UUID; or a pattern, in quotes: 'etl-*', tag:db.",
    autocompletion=schedule_names,
)

Ref = Annotated[str, _REF]
OptionalRef = Annotated[str | None, _REF]
RefOrPattern = Annotated[str | None, _PATTERN]
Refs = Annotated[list[str], _REFS]
OptionalRefs = Annotated[list[str] | None, _REFS]
RunId = Annotated[
    str,
    typer.Argument(
        metavar="RUN|REF", help="A run's id, or its schedule's name.", autocompletion=schedule_names
    ),
]
HostName = Annotated[
    str | None, typer.Option(metavar="NAME", help="The loop's host name (default: this machine's).")
]
Labels = Annotated[
    list[str] | None, typer.Option(help="Also take runs aimed at this label. Repeatable.")
]


def read_labels(labels: list[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(read_label(each, "label") for each in labels or ()))
