"""Running a flow's file without deploying it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.access import authorize_in
from scheduler_tui.workspace.flows.calls import destroys
from scheduler_tui.workspace.flows.deploys import FlowFile, version_from
from scheduler_tui.workspace.runs.actions import try_out
from scheduler_tui.workspace.workspace import Workspace


def try_file(ws: Workspace, file: FlowFile, typed: Mapping[str, Any], origin: Origin) -> Run:
    """`typed` holds fields of `add`. The file is kept as a version that no listing shows."""
    name = file.document["name"]
    with ws.transaction() as now:
        spec = build_spec({"name": name, "now": True, **typed, "flow": name}, now, origin)
        authorize_in(ws, spec.env, destructive=destroys(ws, file.flow, spec.env))
        # A loop cannot see a file that was tested only in another environment.
        here = (each for each in ws.store.versions.of_flow(name) if each.environment == spec.env)
        drafts = [each for each in here if each.number < 0]
        draft = version_from(ws, file, ws.store.versions.next_number(name, tested=True), spec.env)
        same = next((each for each in drafts if each.document == draft.document), None)
        return try_out(ws, replace(spec, pin=(same or ws.store.versions.add(draft)).number))
