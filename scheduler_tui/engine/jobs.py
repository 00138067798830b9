"""What a job gets. None of it comes from the loop's own environment."""

import json
import os
import pwd
from functools import lru_cache

from scheduler_tui.engine.children import PYTHON
from scheduler_tui.keeper.job import Job
from scheduler_tui.keeper.masking.names import secrets_among
from scheduler_tui.model import limits
from scheduler_tui.model.fields.amounts import limits_of
from scheduler_tui.model.spec import JobSettings
from scheduler_tui.model.task import Attempt
from scheduler_tui.model.team.lease import grace_of
from scheduler_tui.planner.claims import Claim
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.workspace import Workspace

# With -E, a job's own PYTHONPATH or PYTHONHOME cannot break the caller.
_HTTP_CALLER = [*PYTHON, "-E", "-m", "scheduler_tui.engine.flows.http_call"]


def job_for(ws: Workspace, claim: Claim) -> Job:
    attempt, run, schedule, work, supplied = claim
    settings = work.job or run.spec.job
    last_success = schedule.last_success_at if schedule else None
    account = _account(settings.user)
    own = {
        **account,
        "SHELL": settings.shell,
        "PATH": settings.path,
        **({"LANG": settings.lang} if settings.lang else {}),
    }
    environment = {
        # A remote job has those of its login there.
        **({k: v for k, v in supplied.items() if k not in own} if settings.via else supplied | own),
        **settings.var,
        **work.data_variables,
        **({} if settings.via else ws.reach),
        "SCHEDULER_RUN_ID": str(run.id),
        "SCHEDULER_NAME": run.name,
        "SCHEDULER_ATTEMPT": str(attempt.number),
        "SCHEDULER_ENVIRONMENT": run.environment,
        "SCHEDULER_PLANNED_AT": format_instant(run.planned_at),
        "SCHEDULER_LAST_SUCCESS_AT": format_instant(last_success) if last_success else "",
    }
    guessed = _guessed_secrets(settings, supplied, environment) if settings.var or supplied else ()
    return Job(
        attempt=attempt.id,
        argv=work.argv or _HTTP_CALLER,
        cwd=settings.cwd or _folder_for(environment, account, settings),
        env=environment,
        stdin=work.stdin,
        data=json.dumps(work.data),
        output=ws.spool.output_path(attempt.id),
        output_limit=ws.settings.output_mib * limits.MIB,
        timeout=work.timeout.total_seconds() if work.timeout else None,
        user=settings.user,
        env_file=settings.env_file,
        script=work.script,
        systemd_env=settings.systemd_env,
        env_command=settings.env_command,
        secret=(*settings.secret, *guessed),
        secret_in_output=guessed,
        not_secret=settings.not_secret,
        limits=limits_of(settings) or None,
    )


def with_lease(job: Job, attempt: Attempt, since: float) -> Job:
    """`since` is from before its claim, so that a job which is launched late gains no time."""
    if attempt.lease is None:
        return job
    grace = grace_of(attempt.lease).total_seconds()
    return job._replace(lease=(since + attempt.lease.total_seconds(), grace))


def _folder_for(variables: dict[str, str], account: dict[str, str], job: JobSettings) -> str:
    """The user of a container or a service may have no home, and then starts where a login does."""
    if job.via:
        return ""
    home = variables["HOME"]
    has_none = job.user is None and home == account["HOME"] and not os.path.isdir(home)
    return "/" if has_none else home


def _guessed_secrets(
    settings: JobSettings, supplied: dict[str, str], environment: dict[str, str]
) -> tuple[str, ...]:
    """By their names alone. The store has these values already, so a job may keep one as state.

    Data is not looked at: it is stored and shown.
    """
    found = secrets_among(supplied | settings.var, (), settings.not_secret)
    # Where the schedule has its own value, the environment's is still there as data.
    replaced = [
        f"DATA_{name}"
        for name, value in secrets_among(supplied, settings.secret, settings.not_secret)
        if environment.get(name) != value == environment.get(f"DATA_{name}")
    ]
    return (*(name for name, _ in found if name not in settings.secret), *replaced)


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
