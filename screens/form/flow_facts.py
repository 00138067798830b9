"""What the form needs to know of flows and environments, read once and not on each key."""

from functools import cached_property

from scheduler_tui.errors import NotFound
from scheduler_tui.model.flow_records import FlowVersion
from scheduler_tui.model.flows.flow import Flow
from scheduler_tui.model.flows.inputs import Input
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.workspace.flows.catalog import ListedFlow, list_flows, versions_of
from scheduler_tui.workspace.reports.selections import all_environments
from scheduler_tui.workspace.workspace import Workspace
from screens.form.values import FLOW, Values


class FlowFacts:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        # Read at once: no row can be drawn without them, and the store may go away.
        self.environments = {each.name: each for each in all_environments(ws)}
        self._versions: dict[tuple[str, str], list[FlowVersion]] = {}

    @cached_property
    def listed(self) -> dict[str, ListedFlow]:
        return {each.name: each for each in list_flows(self._ws)}

    def places(self, flow: str) -> dict[str, int]:
        """The version that is deployed, by environment."""
        deployments = self.listed[flow].deployments if flow in self.listed else []
        return {each.environment: each.version for each in deployments}

    def versions(self, values: Values) -> list[FlowVersion]:
        """Those that can be pinned, newest first."""
        key = (values["flow"], values["env"])
        if key not in self._versions:
            try:
                self._versions[key] = versions_of(self._ws, *key)
            except NotFound:
                return []
        return self._versions[key]

    def version(self, values: Values) -> FlowVersion | None:
        if values["work"] != FLOW or values["env"] not in self.places(values["flow"]):
            return None
        wanted = values["pin"] or str(self.places(values["flow"])[values["env"]])
        return next((each for each in self.versions(values) if str(each.number) == wanted), None)

    def flow(self, values: Values) -> Flow | None:
        version = self.version(values)
        return flow_of(version) if version else None

    def inputs(self, values: Values) -> dict[str, Input]:
        flow = self.flow(values)
        return flow.inputs if flow else {}

    def is_protected(self, environment: str) -> bool:
        return environment in self.environments and self.environments[environment].protected

    def is_destructive(self, values: Values) -> bool:
        version = self.version(values)
        return values["destructive"] == "yes" or bool(version and version.destructive)
