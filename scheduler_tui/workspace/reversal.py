"""Undoes changes to rules, windows and flows, given the value that the change returned."""

from collections.abc import Iterable
from dataclasses import replace

from scheduler_tui.errors import Conflict
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.pause import Pause
from scheduler_tui.workspace.access import authorize_in
from scheduler_tui.workspace.alerts.rules import add_rule, remove_rule
from scheduler_tui.workspace.flows.deploys import roll_back
from scheduler_tui.workspace.flows.versions import find_deployments
from scheduler_tui.workspace.lookup import find_run
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.schedules.pauses import close_window, open_window, windows
from scheduler_tui.workspace.workspace import Workspace


def restore_rule(ws: Workspace, removed: Rule) -> Rule:
    """It gets a new number. History could not bring it back, since that masks its secrets."""
    return add_rule(ws, replace(removed, id=0))


def withdraw_rule(ws: Workspace, added: Rule) -> None:
    """Goes by what it does: one that was removed and restored has another number."""
    with ws.transaction():
        same = [each for each in ws.store.rules.all() if each.meaning == added.meaning]
        if not same:
            raise Conflict(f"rule {added.id} has been removed since")
        remove_rule(ws, same[0].id)


def return_to_inbox(ws: Workspace, run_ids: Iterable[int]) -> None:
    with ws.transaction():
        for id in run_ids:
            run = find_run(ws, id)
            authorize_in(ws, run.environment)
            ws.store.runs.update(run, in_inbox=True)
            if ws.change_ref or ws.reason:
                record_change(ws, "undismiss", run.ref, None, {"run": run.id})


def reopen_window(ws: Workspace, ended: Pause) -> None:
    """From now on, if it had begun."""
    if ended.ends_at <= ws.now():
        raise Conflict("that maintenance window would be over by now")
    where = ended.environment
    open_window(ws, ended.ends_at, ended.starts_at, environment=where, catch_up=ended.catch_up)


def withdraw_window(ws: Workspace, opened: Pause) -> None:
    """Goes by its place and its end: one that was ended and reopened has another number."""
    with ws.transaction():
        for each in reversed(windows(ws)):
            if (each.environment, each.ends_at) == (opened.environment, opened.ends_at):
                close_window(ws, each.id)
                return
        raise Conflict("that maintenance window is over")


def return_to_version(ws: Workspace, flow: str, environment: str, live: int, earlier: int) -> None:
    """Takes back a rollback to `live`, unless another version has been deployed since."""
    with ws.transaction():
        if (present := find_deployments(ws, flow, environment)[0].version) != live:
            raise Conflict(f"v{present} of {flow} has been deployed in {environment} since")
        roll_back(ws, flow, environment, earlier)
