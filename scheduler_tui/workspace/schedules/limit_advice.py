"""Warnings about a job's limits that this machine cannot enforce."""

import os
from collections.abc import Iterator
from contextlib import suppress

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.fields.amounts import limits_of
from scheduler_tui.model.spec import JobSettings, Spec
from scheduler_tui.workspace.flows.versions import version_for
from scheduler_tui.workspace.loops import running_loops
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace


def limit_advice(ws: Workspace, spec: Spec) -> list[str]:
    """Of the schedule's own, and of its flow's steps."""
    advice = list(unenforced(ws, spec.job))
    if spec.flow:
        # Not at the top: a command's schedule does not load the code for flows.
        from scheduler_tui.model.flows.flow import load_flow

        with suppress(SchedulerError, ValueError, KeyError):
            for step in load_flow(version_for(ws, spec).document).steps:
                own = unenforced(ws, step.job(JobSettings(host=step.host or spec.job.host)))
                advice += (f"Step {step.label}: {words}" for words in own)
    return advice


def unenforced(ws: Workspace, job: JobSettings) -> Iterator[str]:
    """A job for another host is left to that host's `doctor`."""
    if not (limits := limits_of(job)):
        return
    # Not at the top: few schedules have limits.
    from scheduler_tui.keeper.launch.limits import disks_heed_priority, why_not

    loop = next((host for host in running_loops(ws) if host.name == host_name()), None)
    if job.host not in (None, host_name(), *(loop.labels if loop else ())):
        return
    # In a team the loop's user is not the person who asks.
    uid = os.geteuid()
    with suppress(OSError):
        uid = os.stat(f"/proc/{loop.pid}").st_uid if loop else uid
    for limit, amount in limits.items():
        words = f"Its {limit.replace('_', ' ')}"
        if why := why_not(limit, uid):
            yield f"{words} cannot be enforced, so it will fail to start here: {why}."
        elif limit == "io_idle" and not disks_heed_priority():
            yield f"{words} cannot be enforced: no disk here uses the bfq or mq-deadline scheduler."
        elif limit == "cpu_max" and amount > 100 * (os.cpu_count() or amount):
            yield f"{words} is {amount / 100:g} cores, more than there are; half of one is 50%."
