"""Which flows there are, in which versions, and where they are deployed."""

from dataclasses import dataclass

from scheduler_tui.errors import BadInput, NotFound
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.flow_records import Deployment, FlowVersion
from scheduler_tui.model.flows.flow import Flow, load_flow
from scheduler_tui.model.flows.unknown_keys import unknown_keys
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.workspace import Workspace


@dataclass(frozen=True)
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
        raise _no_such_flow(ws, name)
    if environment is None:
        return versions
    been_there = {each.version for each in ws.store.deployments.history(name, environment)}
    return [each for each in versions if each.number in been_there]


def find_version(ws: Workspace, name: str, number: int) -> FlowVersion:
    if version := ws.store.versions.numbered(name, number):
        return version
    raise NotFound(
        f"flow {name} has no version {number}; `scheduler flow versions {name}` shows them"
    )


def find_deployments(ws: Workspace, name: str, environment: str | None = None) -> list[Deployment]:
    """The live ones, of which there is at least one."""
    if live := ws.store.deployments.live(name, environment):
        return live
    if elsewhere := [each.environment for each in ws.store.deployments.live(name)]:
        raise NotFound(
            f"{name} is not deployed in {environment}, only in {', '.join(elsewhere)};"
            " deploy it there, or give --env",
            field="flow",
        )
    raise _no_such_flow(ws, name)


def version_for(ws: Workspace, spec: Spec) -> FlowVersion:
    """The version that a run of these settings would begin with now."""
    name = spec.flow or ""
    if spec.pin and spec.pin < 0:
        return find_version(ws, name, spec.pin)
    (deployment,) = find_deployments(ws, name, spec.env)
    if spec.pin not in (None, deployment.version):
        been_there = sorted({each.version for each in ws.store.deployments.history(name, spec.env)})
        if spec.pin not in been_there:
            raise NotFound(
                f"version {spec.pin} of {name} has never been deployed in {spec.env};"
                f" choose from {', '.join(map(str, been_there))}",
                field="pin",
            )
    return find_version(ws, name, spec.pin or deployment.version)


def flow_of(version: FlowVersion) -> Flow:
    if keys := unknown_keys(version.document):
        raise BadInput(
            f"flow {version.flow} has settings that this version lacks ({', '.join(keys)});"
            " upgrade scheduler-tui"
        )
    return load_flow(version.document)


def _no_such_flow(ws: Workspace, name: str) -> NotFound:
    known = {each.flow for each in ws.store.deployments.live()}
    hint = suggestion(name, known) or "; deploy it with `scheduler flow deploy FILE`"
    return NotFound(f"no flow {name[:200]!r} is deployed{hint}", field="flow")
