"""What a job gets. None of it comes from the loop's own environment."""

import json
import os
import pwd
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from scheduler_tui.keeper.job import Job
from scheduler_tui.model import limits
from scheduler_tui.model.commands.script import interpreter_of, script_of
from scheduler_tui.model.data import Data, data_variables
from scheduler_tui.model.run import Attempt, Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.workspace import Workspace


@dataclass(frozen=True)
class Work:
    """The process that a run needs next."""

    argv: list[str]
    data: Data
    data_variables: dict[str, str]
    stdin: str | None
    timeout: timedelta | None
    retries: int
    script: str | None = None


def started_as(command: str, shell: str) -> tuple[list[str], str | None]:
    """The arguments that run a command, and the script if they are to be given one."""
    if interpreter := interpreter_of(command, shell):
        return interpreter, script_of(command)
    return [shell, "-c", command], None


def command_work(run: Run, schedule: Schedule | None) -> Work:
    spec = run.spec
    data = built_in_data(run, schedule) | spec.data
    argv, script = started_as(spec.command or "", spec.job.shell)
    return Work(
        argv,
        data,
        data_variables(data, spec.command or ""),
        spec.job.stdin,
        spec.policy.timeout,
        spec.policy.retries,
        script,
    )


def built_in_data(run: Run, schedule: Schedule | None) -> Data:
    return {
        "schedule": {
            "name": run.name,
            "kind": schedule.kind if schedule else "once",
            "planned_at": format_instant(run.planned_at),
            "owner": run.owner,
            "channel": run.spec.channel or "scheduler",
        },
        "state": schedule.state if schedule else {},
    }


def job_for(
    ws: Workspace, run: Run, schedule: Schedule | None, attempt: Attempt, work: Work
) -> Job:
    settings = run.spec.job
    last_success = schedule.last_success_at if schedule else None
    account = _account(settings.user)
    environment = {
        **account,
        "SHELL": settings.shell,
        "PATH": settings.path,
        **({"LANG": settings.lang} if settings.lang else {}),
        **settings.var,
        **work.data_variables,
        **ws.reach,
        "SCHEDULER_RUN_ID": str(run.id),
        "SCHEDULER_NAME": run.name,
        "SCHEDULER_ATTEMPT": str(attempt.number),
        "SCHEDULER_ENVIRONMENT": run.environment,
        "SCHEDULER_PLANNED_AT": format_instant(run.planned_at),
        "SCHEDULER_LAST_SUCCESS_AT": format_instant(last_success) if last_success else "",
    }
    return Job(
        attempt=attempt.id,
        argv=work.argv,
        cwd=settings.cwd or environment["HOME"],
        env=environment,
        stdin=work.stdin,
        data=json.dumps(work.data),
        output=ws.spool.output_path(attempt.id),
        output_limit=ws.settings.output_mib * limits.MIB,
        timeout=work.timeout.total_seconds() if work.timeout else None,
        user=settings.user,
        env_file=settings.env_file,
        script=work.script,
    )


def _account(user: str | None) -> dict[str, str]:
    try:
        return _known_account(user)
    except KeyError:
        # A container's user may have no entry; an unknown `user` is the keeper's to report.
        name = user or str(os.geteuid())
        return {"HOME": "/", "USER": name, "LOGNAME": name}


@lru_cache(maxsize=64)
def _known_account(user: str | None) -> dict[str, str]:
    entry = pwd.getpwnam(user) if user else pwd.getpwuid(os.geteuid())
    return {"HOME": entry.pw_dir, "USER": entry.pw_name, "LOGNAME": entry.pw_name}
