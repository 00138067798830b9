"""Finds the version of a flow that is asked for, without reading what is in it."""

from scheduler_tui.errors import NotFound
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.flow_records import Deployment, FlowVersion
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.workspace import Workspace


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
    raise no_such_flow(ws, name)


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


def no_such_flow(ws: Workspace, name: str) -> NotFound:
    known = {each.flow for each in ws.store.deployments.live()}
    hint = suggestion(name, known) or "; deploy it with `scheduler flow deploy FILE`"
    return NotFound(f"no flow {name[:200]!r} is deployed{hint}", field="flow")
