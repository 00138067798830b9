"""Becoming a job that has limits, a user, an env file or an env command.

In order, it sets the limits, changes user, enters the folder, reads the env file and runs the env
command.

`order.py` runs this and the modules that it imports from their text, in a new interpreter.
"""

import marshal
import os
import pwd
import resource
import signal
import sys
from types import SimpleNamespace

from scheduler_tui.keeper.launch.env_command import run_env_command
from scheduler_tui.keeper.launch.env_file import read_env_file
from scheduler_tui.keeper.launch.limits import enter_scope, lower_priority
from scheduler_tui.keeper.launch.program import CannotStartError, enter, explain, find_program
from scheduler_tui.keeper.launch.systemd_env import read_systemd_env
from scheduler_tui.keeper.masking.names import secrets_among


def main(order: dict[str, object], report: int, hold: int) -> None:
    """It tells the keeper what it finds on `report`. `hold` is as for `enter_scope`."""
    os.set_inheritable(report, False)
    try:
        _launch(SimpleNamespace(**order), report, hold)
    except Exception as failure:
        reason = failure if isinstance(failure, CannotStartError) else explain("start", failure)
        _tell(report, error=str(reason)[:4096], may_pass=getattr(reason, "may_pass", False))
        sys.exit(1)


def _tell(report: int, **facts: object) -> None:
    with open(report, "w", closefd=False) as file:
        print(marshal.dumps(facts).hex(), file=file)


def _launch(job: SimpleNamespace, report: int, hold: int) -> None:
    if job.limits:
        os.set_inheritable(hold, False)
        _tell(report, scope=enter_scope(job.limits, job.env.get("SCHEDULER_NAME", ""), hold))
        lower_priority(job.limits)
    if job.user is not None:
        _become(job.user, _handed_over(job) if job.argv else [])
    enter(job.cwd)
    env = job.env
    if job.systemd_env:
        env |= (found := read_systemd_env(job.systemd_env))
        _tell(report, secrets=secrets_among(found, job.secret, job.not_secret))
    if job.env_file is not None:
        env |= (found := read_env_file(job.env_file, env))
        _tell(report, secrets=secrets_among(found, job.secret, job.not_secret))
    if job.env_command is not None:
        found, failure = run_env_command(job.env_command, env)
        # Also after a failure, whose words may hold them.
        _tell(report, secrets=[pair for pair in found.items() if pair[0] not in job.not_secret])
        if failure:
            raise failure
        env |= found
    if not job.argv:
        # It is to run elsewhere, and only its variables are wanted.
        _tell(report, env=env)
        return
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    own = resource.getrusage(resource.RUSAGE_SELF)
    _tell(report, own_usage=(own.ru_utime + own.ru_stime, own.ru_maxrss))
    try:
        os.execve(find_program(job.argv[0], env), job.argv, env)
    except (OSError, ValueError) as error:
        raise explain(f"run {job.argv[0]}", error) from None


def _handed_over(job: SimpleNamespace) -> list[int | str]:
    """Opening /dev/stderr or /dev/stdin checks who owns the pipe or file behind it."""
    data_file = job.env["SCHEDULER_DATA"]
    return [*([0] if job.has_stdin else []), 1, data_file, os.path.dirname(data_file)]


def _become(user: str, handed_over: list[int | str]) -> None:
    try:
        account = pwd.getpwnam(user)
    except (KeyError, ValueError):
        raise CannotStartError(f"cannot run as {user}: there is no such user") from None
    if account.pw_uid == os.geteuid():
        return
    if os.geteuid() != 0:
        raise CannotStartError(f"cannot run as {user}: only a loop run by root can change user")
    try:
        for target in handed_over:
            if isinstance(target, str) or sys.platform == "linux":
                os.chown(target, account.pw_uid, account.pw_gid)
        os.initgroups(user, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
    except OSError as error:
        raise explain(f"run as {user}", error) from None
