"""What `--json` prints of flows and environments. The fields are promised: add, never rename."""

from dataclasses import asdict

from scheduler_tui.formats.records import Record, instant
from scheduler_tui.model.fields.spec_fields import masked
from scheduler_tui.model.flow_records import Deployment, FlowVersion
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.flows.catalog import ListedFlow
from scheduler_tui.workspace.flows.deploys import Deploy
from scheduler_tui.workspace.flows.progress import StepView, steps_of, warnings_of
from scheduler_tui.workspace.team.environments import ListedEnvironment
from scheduler_tui.workspace.workspace import Workspace

FLOW_FIELDS = ("name", "description", "operation", "destructive", "version", "environments")
VERSION_FIELDS = ("flow", "version", "message", "author", "at", "environments")


def flow_record(listed: ListedFlow) -> Record:
    return {
        "name": listed.name,
        "description": listed.latest.description,
        "operation": listed.latest.operation,
        "destructive": listed.latest.destructive,
        "version": listed.latest.number,
        "environments": {each.environment: each.version for each in listed.deployments},
    }


def full_flow_record(listed: ListedFlow) -> Record:
    flow = flow_of(listed.latest)
    return flow_record(listed) | masked(
        {
            "message": listed.latest.message,
            "author": listed.latest.author,
            "at": instant(listed.latest.at),
            "inputs": [asdict(each) for each in flow.inputs.values()],
            "steps": [{"name": s.name, "kind": s.kind, "does": s.words} for s in flow.steps],
            "starts": flow.starts,
            "schedules": [table["name"] for table in flow.schedules],
        }
    )


def version_record(version: FlowVersion, live: list[Deployment]) -> Record:
    return {
        "flow": version.flow,
        "version": version.number,
        "message": version.message,
        "author": version.author,
        "at": instant(version.at),
        "environments": [each.environment for each in live if each.version == version.number],
    }


def deploy_record(deploy: Deploy) -> Record:
    return {
        "flow": deploy.flow,
        "environment": deploy.environment,
        "version": deploy.version,
        "previous": deploy.previous,
        "new_version": deploy.is_new_version,
        "schedules": [{"name": each.name, "outcome": each.outcome} for each in deploy.schedules],
        "held": [{"name": each.name, "reason": each.held} for each in deploy.held],
        "warnings": deploy.warnings,
    }


def progress_record(ws: Workspace, run: Run) -> Record:
    """What a flow's run has beside the fields of any run."""
    return {
        "steps": [step_record(view) for view in steps_of(ws, run)],
        "variables": masked({"data": run.variables})["data"],
        "warnings": warnings_of(ws, run),
    }


def step_record(view: StepView) -> Record:
    return {
        "number": view.step.index + 1,
        "name": view.step.name,
        "kind": view.step.kind,
        "state": view.state,
        "note": masked({"note": view.note})["note"],
        "attempts": len(view.attempts),
        "finished_at": instant(view.finished_at),
    }


def environment_record(listed: ListedEnvironment, *, reveal: bool = False) -> Record:
    fields = {"var": listed.environment.variables}
    return {
        "name": listed.environment.name,
        "off": listed.off,
        "protected": listed.environment.protected,
        **(fields if reveal else masked(fields)),
        "flows": {each.flow: each.version for each in listed.deployments},
    }
