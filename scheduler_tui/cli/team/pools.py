"""`pool`."""

from dataclasses import asdict, fields
from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, LISTING
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.team.pools import PoolUse, list_pools, set_pool

_COLUMNS: list[Column[PoolUse]] = [
    Column("Pool", lambda pool: pool.name, least=20),
    Column("Slots", lambda pool: pool.slots),
    Column("In use", lambda pool: pool.in_use),
    Column("Waiting", lambda pool: pool.waiting),
    Column("Schedules", lambda pool: pool.schedules),
]


@command("pool list", LISTING, examples=["scheduler pool list"], default=True)
def list_command(call: Call) -> None:
    """List the pools, with the runs that hold and await their slots."""
    empty = "There are no pools; `--pool NAME` puts a schedule in one."
    header = [each.name for each in fields(PoolUse)]
    call.listing(list_pools(call.ws), asdict, _COLUMNS, empty=empty, header=header)


@command("pool set", CHANGE, examples=["scheduler pool set database 3"])
def set_command(
    call: Call,
    name: Annotated[str, typer.Argument(help="The pool's name.")],
    slots: Annotated[str, typer.Argument(help="How many of its runs may execute at once.")],
) -> None:
    """Set how many slots a pool has; until then it has one."""
    pool = set_pool(call.ws, name, slots)
    call.report(asdict(pool), f"Pool {pool.name} has {counted(pool.slots, 'slot')}.")
