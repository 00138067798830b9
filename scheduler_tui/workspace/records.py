"""Writes history and events. Both belong in the transaction of what they tell of."""

from scheduler_tui.model.alerts.event import Event, EventKind
from scheduler_tui.model.change import Change, snapshot
from scheduler_tui.model.fields.spec_fields import Fields, mask_credentials
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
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
    ws: Workspace,
    kind: EventKind,
    message: str,
    about: Schedule | Run | None = None,
    streak: int = 0,
    *,
    keep: bool = True,
) -> None:
    """An event that is not kept stays out of the log, but rules still hear of it."""
    run = about if isinstance(about, Run) else None
    event = Event(
        kind=kind,
        at=ws.now(),
        message=mask_credentials(message),
        schedule_id=run.schedule_id if run else about.id if about else None,
        subject=about.name if about else None,
        run_id=run.id if run else None,
        streak=streak,
    )
    if keep:
        ws.store.events.add(event)
    if rules := ws.store.rules.hearing(event.schedule_id):
        # Not at the top: a rule starts runs, and runs record events.
        from scheduler_tui.workspace.alerting import apply_rules

        apply_rules(ws, rules, event, run)
