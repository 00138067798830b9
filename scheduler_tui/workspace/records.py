"""Writes history and events. Both belong in the transaction of what they tell of."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from scheduler_tui.model.alerts.event import EventKind
from scheduler_tui.model.change import Change, ChangeFilter, snapshot
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.workspace import Workspace


@contextmanager
def as_one_change(ws: Workspace) -> Iterator[Workspace]:
    """A transaction. One undo takes back all that is done through the workspace that it gives."""
    if ws.batch:
        # No savepoint: SQLite grows slower with each of the thousands that may be inside one.
        yield ws
        return
    with ws.transaction():
        latest = ws.store.changes.find(ChangeFilter(), 1)
        yield replace(ws, batch=(latest[0].id if latest else 0) + 1)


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
            batch=ws.batch,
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
