"""The jobs that a schedule would send elsewhere: its own, or those of its flow's steps."""

from collections.abc import Iterator
from contextlib import suppress

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.flows.flow import load_flow
from scheduler_tui.model.spec import JobSettings, Spec
from scheduler_tui.planner.work import step_settings
from scheduler_tui.workspace.flows.versions import version_for
from scheduler_tui.workspace.workspace import Workspace


def remote_jobs(ws: Workspace, spec: Spec) -> list[JobSettings]:
    """Without the steps whose place is known only when they run."""
    return [job for job in (_of_steps(ws, spec) if spec.flow else [spec.job]) if job.via]


def _of_steps(ws: Workspace, spec: Spec) -> Iterator[JobSettings]:
    with suppress(SchedulerError):
        steps = load_flow(version_for(ws, spec).document).steps
        for step in (each for each in steps if each.kind == "run" and (each.via or spec.job.via)):
            for item in step.for_each if isinstance(step.for_each, list) else [None]:
                with suppress(SchedulerError):
                    yield step_settings(step, spec.job, spec.data | {"item": item})
