"""What a loop has to mind because other hosts and other people use its store."""

import os
from collections.abc import Sequence
from datetime import datetime

from scheduler_tui.errors import Conflict, NotAllowed
from scheduler_tui.model.plans.passes import StoreInfo
from scheduler_tui.model.team.boundary import loop_refusal
from scheduler_tui.model.team.host import Host
from scheduler_tui.model.team.people import Team
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.access import may_change, whole_team
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.spool import MACHINE
from scheduler_tui.workspace.workspace import Workspace


def require_may_serve(ws: Workspace) -> None:
    """Before a daemon or a tick begins."""
    require_safe_for_root(ws)
    require_may_start_jobs(ws)
    require_safe_login(ws, ws.store.info())


def require_may_start_jobs(ws: Workspace) -> None:
    if not may_change(ws):
        raise NotAllowed(f"{ws.actor} may not run a loop; ask an admin to make you a member")


def require_may_work(ws: Workspace, info: StoreInfo, other_writer: str | None) -> None:
    """First in each of a loop's transactions."""
    if info.sealed:
        raise Conflict(info.sealed, field="store")
    _refuse_root(ws, other_writer)


def require_safe_login(ws: Workspace, info: StoreInfo, team: Team | None = None) -> None:
    """A pass gives the `team` that it has read. The role's powers are asked for less often."""
    if not (info.enforced and ws.store.boundary):
        return
    why = loop_refusal(team or whole_team(ws), ws.actor)
    if team is None and (way := ws.store.boundary.ways_round(ws.actor).get(ws.actor)):
        why = why or f"{ws.actor} {way}"
    if why:
        raise NotAllowed(
            f"this enforced store refuses the loop, whose jobs would get its login: {why}."
            " Log in as a member who is limited to one environment"
        )


def require_safe_for_root(ws: Workspace) -> None:
    if os.geteuid() == 0:
        _refuse_root(ws, ws.store.people.other_writer())


def _refuse_root(ws: Workspace, how: str | None) -> None:
    if how:
        raise NotAllowed(
            f"root runs no loop on {ws.store.location}: {how}, and whoever can write to a store"
            " can run anything as its loop's user. Run the loop as another user"
        )


def require_own_name(ws: Workspace, known: Host, spool: str | None) -> None:
    """Without the journals of a namesake's jobs, this loop would take them all for lost."""
    if not ws.store.is_server or known.spool in (None, spool):
        return
    if known.is_heard(ws.now()):
        problem = "is in use by a loop on another machine, or in another home"
    elif ws.store.attempts.open_on(known.name):
        problem = "still has runs on another machine, or in another home"
    else:
        return
    raise Conflict(
        f"the host name {known.name} {problem}; choose another with --host or, if that one"
        f" is gone for good, run `scheduler host retire {known.name}`"
    )


def former_selves(ws: Workspace, others: Sequence[Host]) -> list[Host]:
    """The hosts of a SQLite store that are this machine, under names that it had before."""
    namings = [(host, ws.spool.host(host.name).naming()) for host in others if not host.retired_at]
    # Version 0.1.0 did not note where a name came from. A store's only host was the machine.
    unnoted = [host for host, naming in namings if naming is None and host.spool]
    is_only = len(unnoted) == 1 and unnoted[0].id == 1
    return [host for host, naming in namings if naming == MACHINE] + (unnoted if is_only else [])


def has_fallen_silent(host: Host, now: datetime) -> bool:
    return not (host.stopped_at or host.silent or host.is_heard(now))


def report_silent(ws: Workspace, others: Sequence[Host]) -> None:
    """Once for each silence, by whichever loop sees it first."""
    now = ws.now()
    for host in others:
        if has_fallen_silent(host, now):
            ws.store.hosts.update(host, silent=True)
            running = len(ws.store.attempts.open_on(host.name))
            message = (
                f"{host.name} has been silent for {brief_duration(now - host.seen_at)},"
                f" with {running} running; if it is gone, run `scheduler host retire {host.name}`"
            )
            record_event(ws, "host_silent", message)
