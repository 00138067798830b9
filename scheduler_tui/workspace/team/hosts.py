"""The hosts that run a store's loops, and retiring one that will not come back."""

from dataclasses import dataclass
from typing import Literal

from scheduler_tui.errors import NotFound
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.run import UNDER_WAY, Run
from scheduler_tui.model.team.host import SILENT_AFTER, Host
from scheduler_tui.planner.recovery import give_up, unpin
from scheduler_tui.workspace.access import require_role
from scheduler_tui.workspace.loops import is_running, trouble_on
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.workspace import Workspace

HostState = Literal["running", "silent", "stopped", "retired"]


@dataclass(frozen=True)
class HostStatus:
    host: Host
    state: HostState
    # How many runs are executing there.
    running: int
    trouble: str | None


def list_hosts(ws: Workspace) -> list[HostStatus]:
    return [status_of(ws, host) for host in ws.store.hosts.all()]


def status_of(ws: Workspace, host: Host) -> HostStatus:
    alive = is_running(ws, host)
    state: HostState = "retired" if host.retired_at else "stopped" if host.stopped_at else "silent"
    if alive and ws.now() - host.seen_at < SILENT_AFTER:
        state = "running"
    running = len(ws.store.attempts.open_on(host.name))
    return HostStatus(host, state, running, trouble_on(ws, host) if alive else None)


def find_host(ws: Workspace, name: str) -> Host:
    if host := ws.store.hosts.named(name):
        return host
    known = [each.name for each in ws.store.hosts.all()]
    hint = suggestion(name, known) or "; see `scheduler host list`"
    raise NotFound(f"there is no host {name!r}{hint}", field="host")


def retire_host(ws: Workspace, name: str) -> list[Run]:
    """Marks the runs that execute there as lost, which frees their slots, and returns them."""
    with ws.transaction() as now:
        require_role(ws, "admin")
        host = find_host(ws, name)
        if host.retired_at:
            return []
        reason = f"its host, {name}, was retired by {ws.actor}"
        with planning(ws) as plan:
            attempts = ws.store.attempts.open_on(name)
            ended = [give_up(plan, each, "lost", reason) for each in attempts]
            # A flow's other branches and its cleanup go on elsewhere.
            plan.snapshot.expect_runs(ids := ws.store.runs.ids(UNDER_WAY))
            for id in ids:
                unpin(plan, plan.run(id), name)
            lost = list({run.id: plan.run(run.id) for run in ended if run}.values())
        ws.store.hosts.update(host, retired_at=now, stopped_at=host.stopped_at or now)
        record_change(ws, "retire_host", name, None, {"lost_runs": [run.id for run in lost]})
        return lost
