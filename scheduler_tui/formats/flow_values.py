"""What `--json` prints of flows and environments. The fields are promised: add, never rename."""

from dataclasses import asdict

from scheduler_tui.formats.records import Record, instant
from scheduler_tui.model.fields.job_table import OF_A_STEP
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.fields.spec_fields import masked
from scheduler_tui.model.flow_records import Deployment, FlowVersion
from scheduler_tui.model.flows.flow import MOST_ITEMS, Flow, Step
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import Run
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.workspace.flows.catalog import ListedFlow
from scheduler_tui.workspace.flows.deploys import Deploy
from scheduler_tui.workspace.flows.progress import (
    StepView,
    called_run,
    failed_items,
    flow_followed,
    steps_of,
    warnings_of,
)
from scheduler_tui.workspace.runs.approvals import Question, questions_of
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
            "steps": [_declared_step(flow, step) for step in flow.steps],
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
    views, flow = steps_of(ws, run), flow_followed(ws, run)
    return {
        "steps": [step_record(ws, flow, view) for view in views] if flow else [],
        "questions": [_question_record(each) for each in questions_of(ws, run)],
        "variables": masked({"data": run.variables})["data"],
        "warnings": warnings_of(ws, run),
    }


def step_record(ws: Workspace, flow: Flow, view: StepView) -> Record:
    return {
        "number": view.step.index + 1,
        "name": view.step.name,
        "kind": view.step.kind,
        "state": view.state,
        "note": masked({"note": view.note})["note"],
        "attempts": view.attempts,
        "finished_at": instant(view.finished_at),
        "started_at": instant(view.started_at),
        "needs": flow.needs_of(view.step),
        "items": None if view.step.for_each is None else _items_record(ws, view),
        "run": view.called_run,
        "question": view.question and mask_credentials(view.question),
    }


def _declared_step(flow: Flow, step: Step) -> Record:
    return {
        "name": step.name,
        "kind": step.kind,
        "does": step.words,
        "needs": flow.needs_of(step),
        "when": step.when,
        "if": step.condition,
        "continue_on_error": step.continue_on_error,
        "host": step.host,
        "pool": step.pool,
        "for_each": step.for_each,
        "max_parallel": None if step.for_each is None else step.max_parallel,
        "flow": step.action if step.kind == "flow" else None,
        "data": step.data,
        "approve": step.action if step.kind == "approve" else None,
        "approvers": list(step.approvers),
        "starter_may_approve": step.starter_may_approve,
        "fields": [asdict(each) for each in step.fields.values()],
        "timeout": format_duration(step.timeout) if step.timeout else None,
        "via": step.via,
        "via_option": step.via_option,
        **{each.name: step.settings.get(each.name) for each in OF_A_STEP},
    }


def _items_record(ws: Workspace, view: StepView) -> Record:
    failures = [
        {
            "number": each.item,
            "item": (each.given or {}).get("item"),
            "state": each.state,
            "error": each.error,
            "run": called_run(each),
        }
        for each in failed_items(ws, view, MOST_ITEMS)
    ]
    return masked({"total": view.items.total(), "states": dict(view.items), "failed": failures})


def _question_record(question: Question) -> Record:
    step = question.step
    return {
        "run": question.run.id,
        "step": step.ref,
        "question": question.text,
        "approvers": list(step.approvers),
        "fields": masked({"fields": [asdict(each) for each in step.fields.values()]})["fields"],
        "until": instant(question.task.due_at),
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
