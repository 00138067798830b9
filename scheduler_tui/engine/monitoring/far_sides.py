"""Asking each place that jobs are sent to whether it would take them, without starting one."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

from scheduler_tui.engine.monitoring.remote import target_of
from scheduler_tui.executors.executor import Target, UnreachableError, executor_for
from scheduler_tui.model.fields.via import split_options
from scheduler_tui.model.spec import JobSettings

_AT_ONCE = 16


class Answer(NamedTuple):
    via: str
    refs: list[str]
    # Why their jobs would not start there.
    trouble: str | None


def try_far_sides(jobs: Iterable[tuple[str, JobSettings]]) -> list[Answer]:
    """Each job comes with its schedule's ref. A place is asked once, however many use it."""
    users: dict[tuple[Target, tuple[tuple[str, str], ...]], dict[str, None]] = {}
    for ref, job in jobs:
        assert job.via
        target = target_of(job.via, job.via_option, job.user, job.path)
        own = tuple(sorted(split_options(job.via, job.via_option)[1].items()))
        users.setdefault((target, own), {})[ref] = None
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        troubles = threads.map(lambda place: _try(place[0], dict(place[1])), users)
    return [
        Answer(target.via, list(refs), trouble)
        for ((target, _), refs), trouble in zip(users.items(), troubles, strict=True)
    ]


def _try(target: Target, options: dict[str, str]) -> str | None:
    try:
        with closing(executor_for(target)) as executor:
            return executor.check(options)
    except UnreachableError as error:
        return f"it cannot be reached: {error}"
