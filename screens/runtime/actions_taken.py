"""What the person has done since the app opened, and where, for `u` to go by."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from scheduler_tui.workspace.workspace import Workspace

SCHEDULES = "schedules"


class Scope(NamedTuple):
    """What a page is about. Pages with the same topic undo each other's actions."""

    topic: str
    schedule_id: int | None = None


@dataclass(eq=False)
class Action:
    scope: Scope
    at: datetime
    # As "removing rule 3". Without words, its changes to schedules say what it was.
    words: str | None = None
    # Needed by an action that has words. If it returns a string, that is shown too.
    undo: Callable[[Workspace], object] | None = None
    change_ids: range = range(0)
    # "kept" is one that `u` has said it cannot undo. An undoing counts as undone itself.
    state: Literal["done", "undone", "kept"] = "done"
