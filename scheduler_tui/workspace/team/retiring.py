"""Retiring a host that will not come back."""

from scheduler_tui.model.run import UNDER_WAY, Run
from scheduler_tui.model.team.lease import term_of
from scheduler_tui.planner.recovery import give_up, unpin
from scheduler_tui.workspace.access import require_role
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.team.hosts import find_host
from scheduler_tui.workspace.workspace import Workspace


def retire_host(ws: Workspace, name: str) -> list[Run]:
    """Marks the runs that execute there as lost, which frees their slots, and returns them.

    A re-runnable one runs again instead, once its lease can no longer hold.
    """
    with ws.transaction() as now:
        require_role(ws, "admin")
        host = find_host(ws, name)
        if host.retired_at:
            return []
        reason = f"its host, {name}, was retired by {ws.actor}"
        with planning(ws) as plan:
            ended = [
                give_up(plan, each, "lost", reason, rerun_in=each.lease and term_of(each.lease))
                for each in ws.store.attempts.open_on(name)
            ]
            # A flow's other branches and its cleanup go on elsewhere.
            plan.snapshot.expect_runs(ids := ws.store.runs.ids(UNDER_WAY))
            for id in ids:
                unpin(plan, plan.run(id), name)
            lost = list({run.id: plan.run(run.id) for run in ended if run}.values())
        ws.store.hosts.update(host, retired_at=now, stopped_at=host.stopped_at or now)
        record_change(ws, "retire_host", name, None, {"lost_runs": [run.id for run in lost]})
        return lost
