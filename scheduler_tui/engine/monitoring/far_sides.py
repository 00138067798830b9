"""Asking each place that jobs are sent to whether it would take them, without starting one."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import NamedTuple

from scheduler_tui.engine.monitoring.remote import target_of
from scheduler_tui.errors import SchedulerError
from scheduler_tui.executors.executor import Target, UnreachableError, executor_for
from scheduler_tui.model.fields.via import split_options
from scheduler_tui.model.flows.flow import load_flow
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import JobSettings, Spec
from scheduler_tui.planner.work import step_settings
from scheduler_tui.workspace.flows.versions import version_for
from scheduler_tui.workspace.workspace import Workspace

_AT_ONCE = 16


class Answer(NamedTuple):
    via: str
    refs: list[str]
    # Why their jobs would not start there.
    trouble: str | None


def try_far_sides(ws: Workspace, schedules: Iterable[Schedule]) -> list[Answer]:
    """Each place is asked once, however many schedules use it."""
    users: dict[tuple[Target, tuple[tuple[str, str], ...]], dict[str, None]] = {}
    for schedule in schedules:
        for job in _settings_in(ws, schedule.spec):
            if job.via:
                target = target_of(job.via, job.via_option, job.user, job.path)
                own = tuple(sorted(split_options(job.via, job.via_option)[1].items()))
                users.setdefault((target, own), {})[schedule.ref] = None
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        troubles = threads.map(lambda place: _try(place[0], dict(place[1])), users)
    return [
        Answer(target.via, list(refs), trouble)
        for ((target, _), refs), trouble in zip(users.items(), troubles, strict=True)
    ]


def _settings_in(ws: Workspace, spec: Spec) -> Iterator[JobSettings]:
    """Without the steps whose place is known only when they run."""
    if not spec.flow:
        yield spec.job
        return
    with suppress(SchedulerError):
        steps = load_flow(version_for(ws, spec).document).steps
        for step in (each for each in steps if each.kind == "run" and (each.via or spec.job.via)):
            for item in step.for_each if isinstance(step.for_each, list) else [None]:
                with suppress(SchedulerError):
                    yield step_settings(step, spec.job, spec.data | {"item": item})


def _try(target: Target, options: dict[str, str]) -> str | None:
    try:
        with closing(executor_for(target)) as executor:
            return executor.check(options)
    except UnreachableError as error:
        return f"it cannot be reached: {error}"
