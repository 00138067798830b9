"""`search`."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import RefOrPattern
from scheduler_tui.cli.call import Call, Record
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING
from scheduler_tui.cli.output import text
from scheduler_tui.errors import BadInput, Conflict, NotFound
from scheduler_tui.formats.short_names import joined, shorten_names
from scheduler_tui.model.limits import MIB
from scheduler_tui.model.run import RunFilter
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.lookup import runs_of
from scheduler_tui.workspace.search.hits import Hit, Search, around
from scheduler_tui.workspace.search.indexing import update_index

_LONGEST_NAME = 20


@command(
    "search",
    LISTING,
    examples=[
        "scheduler search 'connection refused'",
        "scheduler search timeout backup --since monday",
    ],
)
def search(
    call: Call,
    wanted: Annotated[
        str | None,
        typer.Argument(metavar="TEXT", help="Plain text, found anywhere in a line, in any case."),
    ] = None,
    ref: RefOrPattern = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Only runs planned since: 12h, monday, 09:00."),
    ] = None,
    index: Annotated[
        bool, typer.Option("--index", help="Only bring the index up to date, and say its size.")
    ] = False,
) -> None:
    """Find the runs that printed a text, newest first, each with the first line that has it."""
    if index == (wanted is not None):
        raise BadInput("give the text to find, as in `scheduler search timeout`; or --index alone")
    if wanted is None:
        _index(call)
        return
    found = Search(call.ws, wanted, replace(_runs_of(call, ref), planned_from=call.since(since)))
    try:
        if call.for_people:
            _print(call, found.hits(), wanted)
        else:
            _print_records(call, found.hits())
    finally:
        if found.index_is_behind:
            from scheduler_tui.engine.indexer import start_indexer

            start_indexer(call.ws)


def _runs_of(call: Call, ref: str | None) -> RunFilter:
    try:
        return runs_of(call.ws, ref)
    except NotFound as error:
        raise NotFound(f"{error}. Put a text of several words in quotes") from None


def _print_records(call: Call, hits: Iterator[Hit]) -> None:
    # Not at the top: starting up is most of the time until the first hit.
    from scheduler_tui.formats.records import RUN_FIELDS, run_record

    def record(hit: Hit) -> Record:
        return {**run_record(hit.run), "line_number": hit.number, "line": hit.line}

    header = (*RUN_FIELDS, "line_number", "line")
    call.listing(_at_once(hits), record, (), empty="", header=header)


def _at_once(hits: Iterator[Hit]) -> Iterator[Hit]:
    """The next may be long in coming."""
    for hit in hits:
        yield hit
        sys.stdout.flush()


def _print(call: Call, hits: Iterator[Hit], wanted: str) -> None:
    """Columns can only widen, since each line is printed before the next is known."""
    limit, room = call.limit(), text.columns(sys.stdout)
    count = ids = 0
    names = 12
    for hit in islice(_at_once(hits), limit):
        count += 1
        name = _short(text.one_line(hit.run.ref)) if room else hit.run.ref
        ids, names = max(ids, len(str(hit.run.id))), max(names, text.width(name))
        name += " " * (names - text.width(name))
        id, when = f"{hit.run.id:>{ids}}", call.time(hit.run.planned_at)
        line = text.safe(hit.line.strip())
        if room:
            rest = max(20, room - text.width(f"{id}  {name}  {when}  "))
            line = text.shortened(text.one_line(around(line, wanted, rest)), rest)
            pattern = re.compile(re.escape(wanted), re.IGNORECASE)
            line = pattern.sub(lambda found: text.styled(found[0], "bold", sys.stdout), line)
        id = text.styled(id, text.state_style(hit.run.state), sys.stdout)
        print(id, text.one_line(name), text.styled(when, "dim", sys.stdout), line, sep="  ")
    if not count:
        text.note(f"No run's kept output has “{wanted}”.")
    elif count == limit:
        text.note(f"Stopped at the newest {count}; --limit 0 shows all.", "dim")


def _short(name: str) -> str:
    ellipsis = text.one_line("…")
    kept = shorten_names([name], _LONGEST_NAME, text.width, len(ellipsis))
    return joined(name, kept[name], ellipsis) if kept else name


def _index(call: Call) -> None:
    if (reach := update_index(call.ws)) is None:
        raise Conflict("the index is being brought up to date already; searches work meanwhile")
    path = call.ws.spool.search_index
    size = path.stat().st_size
    words = f"The index has {counted(reach.runs, 'run')} in {size / MIB:,.1f} MiB: {path}"
    call.report({"runs": reach.runs, "bytes": size, "path": str(path)}, words)
