"""Writes history and events. Both belong in the transaction of what they tell of."""

from scheduler_tui.model.alerts.event import EventKind
from scheduler_tui.model.change import Change, snapshot
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.workspace import Workspace


def record_change(
    ws: Workspace,
    action: str,
    subject: str,
    before: Fields | None,
    after: Fields | None,
    schedule_id: int | None = None,
) -> Change:
    return ws.store.changes.add(
        Change(
            schedule_id=schedule_id,
            subject=subject,
            action=action,
            actor=ws.actor,
            at=ws.now(),
            before=before,
            after=after,
            change_ref=ws.change_ref,
            reason=ws.reason,
        )
    )


def record_schedule_change(
    ws: Workspace, action: str, before: Schedule | None, after: Schedule
) -> Change:
    old, new = (
        snapshot(each) if each and not each.deleted_at else None for each in (before, after)
    )
    return record_change(ws, action, after.name, old, new, after.id)


def record_event(
    ws: Workspace, kind: EventKind, message: str, about: Schedule | None = None
) -> None:
    """Rules act on it in the same transaction."""
    with planning(ws) as plan:
        plan.add_event(kind, message, about)
