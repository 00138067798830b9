"""How long records are kept. On a shared store that is the store's setting, not each person's."""

from scheduler_tui.workspace.access import is_shared, require_role
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.settings import Settings, read_setting
from scheduler_tui.workspace.workspace import Workspace


def store_decides(ws: Workspace) -> bool:
    return is_shared(ws) or ws.store.retention.days() is not None


def days_kept(ws: Workspace) -> int:
    """Until a shared store has been given its own, a person's can lengthen the default only."""
    least = Settings().keep_days if is_shared(ws) else 0
    return ws.store.retention.days() or max(ws.settings.keep_days, least)


def set_days_kept(ws: Workspace, typed: object) -> None:
    """For everybody who uses the store. None goes back to the default."""
    days = Settings().keep_days if typed is None else read_setting("keep_days", typed)
    with ws.transaction():
        require_role(ws, "admin")
        if days != (before := days_kept(ws)):
            record_change(ws, "configure", "the store", {"keep_days": before}, {"keep_days": days})
        ws.store.retention.set_days(days)
