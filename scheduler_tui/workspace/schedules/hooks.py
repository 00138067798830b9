"""Adds, lists and removes a schedule's hooks."""

from dataclasses import replace
from typing import NamedTuple

from scheduler_tui.errors import BadInput, Conflict, NotAllowed, NotFound
from scheduler_tui.model.change import snapshot
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.starts.hook import Hook
from scheduler_tui.workspace.access import authorize, authorize_in, find_environment
from scheduler_tui.workspace.lookup import Ref, find_schedule
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.workspace import Workspace


class ListedHook(NamedTuple):
    hook: Hook
    schedule: Schedule
    # Why its token is no longer honoured, if it is not.
    refusal: str | None = None

    @property
    def words(self) -> str:
        refused = f"; refused: {self.refusal}" if self.refusal else ""
        return f"#{self.hook.id} by {self.hook.owner}{refused}"


def digest_of(token: str) -> str:
    from hashlib import sha256

    return sha256(token.encode(errors="replace")).hexdigest()


def add_hook(ws: Workspace, ref: Ref) -> tuple[ListedHook, str]:
    """With its token, which nothing keeps. Earlier tokens stay good, so that one can be changed."""
    from secrets import token_urlsafe

    # The prefix lets a scanner for secrets know it, and keeps it from looking like a flag.
    token = f"sched_{token_urlsafe(32)}"
    with ws.transaction() as now:
        schedule = find_schedule(ws, ref)
        authorize(ws, schedule.spec)
        if not schedule.is_live:
            over = "deleted" if schedule.deleted_at else "finished"
            raise Conflict(f"{schedule.ref} is {over}, so no hook could start it")
        hook = ws.store.hooks.add(
            Hook(
                schedule_id=schedule.id,
                digest=digest_of(token),
                owner=ws.actor,
                created_at=now,
                environment=schedule.environment,
                change_ref=ws.change_ref,
                reason=ws.reason,
            )
        )
        plain = snapshot(schedule)
        record_change(ws, "add_hook", schedule.name, plain, plain | {"hook": hook.id}, schedule.id)
    return ListedHook(hook, schedule), token


def remove_hooks(ws: Workspace, ref: Ref, id: int | None = None) -> list[ListedHook]:
    """The schedule's one with this id, or else all of them."""
    with ws.transaction():
        schedule = find_schedule(ws, ref)
        authorize_in(ws, schedule.environment)
        hooks = [each for each in ws.store.hooks.of_schedule(schedule.id) if id in (None, each.id)]
        if not hooks:
            which = "hook" if id is None else f"hook {id}"
            raise NotFound(f"{schedule.ref} has no {which}; `scheduler hook list` shows them")
        plain = snapshot(schedule)
        for hook in hooks:
            ws.store.hooks.remove(hook)
            before = plain | {"hook": hook.id}
            record_change(ws, "remove_hook", schedule.name, before, plain, schedule.id)
    return [ListedHook(hook, schedule) for hook in hooks]


def list_hooks(ws: Workspace, schedule: Schedule | None = None) -> list[ListedHook]:
    if ws.is_runner:
        return []
    hooks = ws.store.hooks.of_schedule(schedule.id) if schedule else ws.store.hooks.all()
    found = [schedule] if schedule else ws.store.schedules.several([h.schedule_id for h in hooks])
    by_id = {each.id: each for each in found}
    pairs = [(hook, by_id[hook.schedule_id]) for hook in hooks if hook.schedule_id in by_id]
    return [ListedHook(hook, own, hook_refusal(ws, hook, own)) for hook, own in pairs]


def hook_refusal(ws: Workspace, hook: Hook, schedule: Schedule) -> str | None:
    """A hook works only while its owner could add it again, on the grounds that they gave."""
    if schedule.deleted_at:
        return f"{schedule.ref} is deleted"
    if hook.environment != schedule.environment:
        return f"it was added in {hook.environment}, which {schedule.name} has left"
    try:
        authorize(as_owner(ws, hook), schedule.spec)
    except (BadInput, NotAllowed) as error:
        return error.message.partition(";")[0]
    return None


def as_owner(ws: Workspace, hook: Hook) -> Workspace:
    """Only a protected environment needs the grounds, which put each start in the history."""
    owners = replace(ws, actor=hook.owner)
    if find_environment(ws, hook.environment).protected:
        return owners.noting(hook.change_ref, hook.reason)
    return owners
