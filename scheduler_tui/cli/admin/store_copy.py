"""`store copy`."""

from collections import Counter
from contextlib import closing
from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM
from scheduler_tui.cli.output import text
from scheduler_tui.cli.workspace import open_workspace, sql_store
from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import is_enforced
from scheduler_tui.workspace.reports.selections import store_location
from scheduler_tui.workspace.upkeep.store_copy import (
    NOT_ENFORCED_THERE,
    move_store,
    require_movable,
)
from storage.postgres.url import is_address


@command(
    "store copy",
    CHANGE,
    CONFIRM,
    examples=[
        "scheduler store copy postgresql://scheduler@db.example.org/scheduler",
        "scheduler store copy /srv/scheduler/scheduler.db",
    ],
)
def copy(
    call: Call,
    target: Annotated[str, typer.Argument(help="A new file, or the URL of an empty database.")],
) -> None:
    """Move everything to another store, history and output included.

    This one stays readable, but fires nothing and takes no changes from then on.
    """
    if not target.strip():
        raise BadInput("name a new file, or the URL of an empty database", field="target")
    ws = call.ws
    require_movable(ws)
    question = f"Move {store_location(ws)}? It will fire nothing from then on."
    if is_enforced(ws) and not is_address(target):
        question += f" And {NOT_ENFORCED_THERE}."
    call.confirm(question)
    rows: Counter[str] = Counter()
    try:
        new = open_workspace(target, clock=call.clock)
    except SchedulerError as error:
        if error.field == "store":
            error.field = "target"
        raise
    with closing(new):
        source, filled = sql_store(ws), sql_store(new)
        warnings = move_store(ws, new, lambda: rows.update(filled.fill_from(source)))
    counts = {table: rows[table] for table in ("schedules", "runs", "changes", "events")}
    call.report(
        {"source": store_location(ws), "target": store_location(new), **counts},
        f"Copied {counted(rows['schedules'], 'schedule')}, {counted(rows['runs'], 'run')} and"
        f" {counted(rows['changes'], 'change')} to {store_location(new)}\n"
        "The old store fires nothing now. Set SCHEDULER_STORE to the new one, and start"
        " the daemon or install the service there.",
    )
    for warning in warnings:
        text.warn(warning)
