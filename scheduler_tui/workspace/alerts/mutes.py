"""Muting messages for a time. Runs, events, the inbox and rules that start work all go on."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.model.alerts.mute import Mute, Muted
from scheduler_tui.model.change import Change, snapshot
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.pause import FOREVER
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.text.phrases import some_of
from scheduler_tui.workspace.access import authorize_everywhere, authorize_in
from scheduler_tui.workspace.lookup import Ref, find_schedule, find_schedules
from scheduler_tui.workspace.records import as_one_change, record_change
from scheduler_tui.workspace.workspace import Workspace

EVERYTHING = "all schedules"


class ListedMute(NamedTuple):
    mute: Mute
    # None is everything.
    schedule: Schedule | None

    @property
    def subject(self) -> str:
        return self.schedule.ref if self.schedule else EVERYTHING


def mute_schedules(ws: Workspace, refs: Iterable[Ref], until: datetime) -> list[ListedMute]:
    """All or none. Each takes the place of any mute that its schedule has."""
    with as_one_change(ws) as ws:
        return _mute(ws, find_schedules(ws, refs), until)


def mute_everything(ws: Workspace, until: datetime) -> ListedMute:
    with ws.transaction():
        return _mute(ws, [None], until)[0]


def unmute_schedules(ws: Workspace, refs: Iterable[Ref]) -> list[ListedMute]:
    """Gives the mutes that it ended. It passes over schedules that have none."""
    with as_one_change(ws) as ws:
        return _unmute(ws, find_schedules(ws, refs))


def unmute_everything(ws: Workspace) -> list[ListedMute]:
    """Ends the mute of everything. Those of single schedules stay."""
    with ws.transaction():
        return _unmute(ws, [None])


def put_mute_back(ws: Workspace, change: Change) -> None:
    """Undoes a schedule's `mute` or `unmute`."""
    about = [find_schedule(ws, change.schedule_id or 0)]
    earlier = (change.before or {}).get("muted_until")
    if earlier and (until := datetime.fromisoformat(earlier)) > ws.now():
        _mute(ws, about, until)
    elif not _unmute(ws, about):
        raise Conflict(f"the mute of {change.ref} is over")


def muted_now(ws: Workspace) -> Muted:
    return Muted(ws.store.mutes.ending_after(ws.now()))


def list_mutes(ws: Workspace) -> list[ListedMute]:
    """That of everything first, and then those that end soonest."""
    mutes = muted_now(ws).own
    schedules = ws.store.schedules.several([id for id in mutes if id])
    whole = [ListedMute(mutes[None], None)] if None in mutes else []
    return whole + [ListedMute(mutes[each.id], each) for each in schedules if not each.deleted_at]


def muted_words(mutes: list[ListedMute]) -> str:
    return some_of([each.subject for each in mutes], 4)


def _mute(ws: Workspace, about: Iterable[Schedule | None], until: datetime) -> list[ListedMute]:
    if not ws.now() < until < FOREVER:
        raise BadInput("must be in the future", field="until")
    ws.store.mutes.remove_ended(ws.now())
    earlier, made = muted_now(ws).own, []
    for schedule in about:
        id = schedule.id if schedule else None
        new = Mute(schedule_id=id, ends_at=until, actor=ws.actor, reason=ws.reason)
        _replace(ws, schedule, earlier.get(id), new)
        made.append(ListedMute(ws.store.mutes.add(new), schedule))
    return made


def _unmute(ws: Workspace, about: Iterable[Schedule | None]) -> list[ListedMute]:
    mutes, ended = muted_now(ws).own, []
    for schedule in about:
        if mute := mutes.get(schedule.id if schedule else None):
            _replace(ws, schedule, mute, None)
            ended.append(ListedMute(mute, schedule))
    return ended


def _replace(ws: Workspace, schedule: Schedule | None, old: Mute | None, new: Mute | None) -> None:
    """Checks and records the change, and takes the old one away."""
    action = "mute" if new else "unmute"
    if schedule:
        authorize_in(ws, schedule.environment)
        before, after = (snapshot(schedule) | _fields(each) for each in (old, new))
        record_change(ws, action, schedule.name, before, after, schedule.id)
    else:
        authorize_everywhere(ws)
        record_change(ws, action, EVERYTHING, _fields(old) or None, _fields(new) or None)
    if old:
        ws.store.mutes.remove(old)


def _fields(mute: Mute | None) -> Fields:
    return {"muted_until": format_instant(mute.ends_at)} if mute else {}
