"""What a flow's steps would call in an environment, as things are deployed now."""

from scheduler_tui.model.flows.calls import Deployed, called_by
from scheduler_tui.model.flows.flow import Flow
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.workspace.flows.versions import find_deployments, find_version
from scheduler_tui.workspace.workspace import Workspace


def deployed_in(ws: Workspace, environment: str) -> Deployed:
    def deployed(name: str) -> Flow:
        return flow_of(find_version(ws, name, find_deployments(ws, name, environment)[0].version))

    return deployed


def destroys(ws: Workspace, flow: Flow, environment: str) -> bool:
    """Whether it is marked destructive, or calls one that is."""
    called = called_by(flow.steps, deployed_in(ws, environment))
    return flow.destructive or any(each.destructive for each in called)
