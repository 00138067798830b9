"""Gives the planner the store to read, and writes what it decides."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache, partial
from typing import Concatenate, ParamSpec, TypeVar

from scheduler_tui.model.flow_records import FlowVersion
from scheduler_tui.model.plans.snapshot import Snapshot
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.spec import Spec
from scheduler_tui.planner.plan import Context, Plan
from scheduler_tui.planner.rules.actions import apply_rules
from scheduler_tui.workspace.access import is_enforced
from scheduler_tui.workspace.flows.versions import find_version, version_for
from scheduler_tui.workspace.runs.output import attempt_tail
from scheduler_tui.workspace.runs.removal import remove_unlogged
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
# By the flow's name and the version's number.
Versions = dict[tuple[str, int], FlowVersion]
_MOST_KEPT = 256


@contextmanager
def planning(ws: Workspace, horizon: datetime | None = None) -> Iterator[Plan]:
    """Inside a transaction. Until the block ends, the store lacks what the plan has decided."""
    plan = new_plan(ws, ws.store.snapshot(), {}, horizon)
    yield plan
    apply_rules(plan)
    ws.store.write(plan.writes)
    remove_unlogged(ws, plan.unlogged)


def carry_out(
    ws: Workspace,
    decide: Callable[Concatenate[Plan, Arguments], Value],
    *arguments: Arguments.args,
    **options: Arguments.kwargs,
) -> Value:
    """One call of the planner, as a plan of its own."""
    with planning(ws) as plan:
        return decide(plan, *arguments, **options)


def new_plan(
    ws: Workspace, snapshot: Snapshot, versions: Versions, horizon: datetime | None = None
) -> Plan:
    """A deployed version never changes, so a loop keeps `versions` from one plan to the next."""

    def version(flow: str, number: int) -> FlowVersion:
        if (flow, number) not in versions:
            versions[flow, number] = find_version(ws, flow, number)
        return versions[flow, number]

    @cache
    def deployed() -> dict[tuple[str | None, str], int]:
        return {(each.flow, each.environment): each.version for each in ws.store.deployments.live()}

    def first_version(spec: Spec) -> FlowVersion:
        live = deployed().get((spec.flow, spec.env))
        if live and spec.pin in (None, live):
            return version(spec.flow or "", live)
        return version_for(ws, spec)

    # A tested file's number is used again once it is pruned.
    for key in [key for key in versions if key[1] < 0 or len(versions) > _MOST_KEPT]:
        del versions[key]
    context = Context(
        host=host_name(),
        max_ahead=ws.settings.max_ahead,
        version_for=first_version,
        version=version,
        output=partial(attempt_tail, ws),
        arrivals=ws.store.arrivals.waiting,
        queued=lambda id: ws.store.runs.ids(RunFilter(schedule_id=id, states=("queued",))),
        random_word=lambda: os.urandom(8).hex(),
        is_enforced=partial(is_enforced, ws),
        horizon=horizon,
    )
    return Plan(snapshot, context, ws.now())
