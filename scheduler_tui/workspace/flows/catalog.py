"""Which flows there are, in which versions, and where they are deployed."""

from scheduler_tui.frozen import frozen
from scheduler_tui.model.flow_records import Deployment, FlowVersion
from scheduler_tui.workspace.flows.versions import find_version, no_such_flow
from scheduler_tui.workspace.workspace import Workspace


@frozen
class ListedFlow:
    name: str
    # The newest of the versions that are deployed now.
    latest: FlowVersion
    deployments: list[Deployment]


def list_flows(
    ws: Workspace, environment: str | None = None, operation: str | None = None
) -> list[ListedFlow]:
    by_name: dict[str, list[Deployment]] = {}
    for deployment in ws.store.deployments.live(environment=environment):
        by_name.setdefault(deployment.flow, []).append(deployment)
    flows = [
        ListedFlow(name, find_version(ws, name, max(each.version for each in live)), live)
        for name, live in by_name.items()
    ]
    wanted = (operation or "").strip().casefold()
    return [each for each in flows if wanted in ("", (each.latest.operation or "").casefold())]


def flows_with_operation(ws: Workspace, operation: str) -> tuple[str, ...]:
    """For `ScheduleFilter.flows`."""
    return tuple(each.name for each in list_flows(ws, operation=operation))


def operations(ws: Workspace) -> list[str]:
    return sorted({each.latest.operation for each in list_flows(ws) if each.latest.operation})


def versions_of(ws: Workspace, name: str, environment: str | None = None) -> list[FlowVersion]:
    """Newest first. With an environment, those that have been deployed there and can be pinned."""
    versions = [each for each in ws.store.versions.of_flow(name) if each.number > 0]
    if not versions:
        raise no_such_flow(ws, name)
    if environment is None:
        return versions
    been_there = {each.version for each in ws.store.deployments.history(name, environment)}
    return [each for each in versions if each.number in been_there]
