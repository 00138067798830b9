"""Keeps one bad schedule or run from stopping all the others."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from scheduler_tui.errors import StoreUnavailable, WriteRefused
from scheduler_tui.workspace.workspace import Workspace

Item = TypeVar("Item")
Result = TypeVar("Result")


def each_isolated(
    ws: Workspace,
    items: Sequence[Item],
    act: Callable[[Item], Result],
    on_failure: Callable[[Item, Exception], object],
) -> list[Result]:
    """What a failing `act` wrote is undone, so it must have no effect outside the store.

    A savepoint for each item costs more than the item does, so they are tried together first.
    """
    if not items:
        return []
    try:
        with ws.transaction():
            return [act(item) for item in items]
    except Exception as error:
        if isinstance(error, StoreUnavailable) and not isinstance(error, WriteRefused):
            raise
        if len(items) > 1:
            return [done for item in items for done in each_isolated(ws, [item], act, on_failure)]
        on_failure(items[0], error)
        return []


def is_written(ws: Workspace, write: Callable[[], object]) -> bool:
    """False, with all of it undone, if the store refuses it."""
    try:
        with ws.transaction():
            write()
    except WriteRefused:
        return False
    return True


def unforeseen(error: Exception) -> str:
    """Enough to report it by, on one line."""
    import traceback

    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"unforeseen {type(error).__name__}: {error} ({where.filename}, line {where.lineno})"
