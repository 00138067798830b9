"""Making a job ready to send. Its env file and its env command are read here, on this side."""

import json
import os
import pwd
import re
import subprocess
import tempfile
from contextlib import suppress

from scheduler_tui.executors.clients import Clients
from scheduler_tui.executors.executor import Launch
from scheduler_tui.executors.relay.desk import News, Watch
from scheduler_tui.keeper.job import Job
from scheduler_tui.keeper.launch.order import LAUNCHER, Findings, order_for
from scheduler_tui.keeper.masking.mask import Mask

# A shell drops the first, and the others have no bytes.
_NOT_TEXT = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")


def needs_launcher(job: Job) -> bool:
    return bool(job.env_file or job.env_command or job.systemd_env)


def launch_for(handle: str, job: Job, watch: Watch) -> Launch | News:
    """Or how it ends, if its variables cannot be had."""
    env = job.env
    secrets = [
        (name, env[name], name in job.secret_in_output) for name in job.secret if name in env
    ]
    if needs_launcher(job):
        local = _local_variables(watch)
        found = _ask_launcher(job._replace(env=local | env), local["HOME"])
        secrets += [(name, value, False) for name, value in found.secrets]
        if found.env is None:
            mask = Mask([(name, value) for name, value, _ in secrets])
            why = mask.whole(found.error or "its variables could not be read")
            return News("ended", start_error=why, may_pass=found.may_pass)
        env = {name: v for name, v in found.env.items() if name in env or local.get(name) != v}
    texts = {"its command": "".join([*job.argv, job.script or "", job.cwd]), "its input": job.stdin}
    for what, text in (texts | {f"the variable {name}": v for name, v in env.items()}).items():
        if odd := _NOT_TEXT.search(text or ""):
            return News("ended", start_error=f"{what} is not text: it holds {odd[0]!a}")
    same = {name: getattr(job, name) for name in ("argv", "script", "cwd", "stdin", "data")}
    return Launch(
        handle,
        env=env,
        timeout=job.timeout,
        options=watch.options,
        secrets=json.dumps(secrets),
        **same,
    )


def _local_variables(watch: Watch) -> dict[str, str]:
    """What a local job's env command would get. They do not go to the far side."""
    variables = {"HOME": "/", "PATH": watch.target.path}
    with suppress(KeyError):
        account = Clients(watch.target).account() or pwd.getpwuid(os.geteuid())
        variables |= {"HOME": account.pw_dir, "USER": account.pw_name, "LOGNAME": account.pw_name}
    return variables


def _ask_launcher(job: Job, home: str) -> Findings:
    folder = next(each for each in (job.cwd, home, "/") if os.path.isdir(each))
    found = Findings()
    with tempfile.TemporaryFile(buffering=0) as order:
        # With no program to become, it only tells the variables.
        order.write(order_for(job._replace(argv=[], cwd=folder)) or b"")
        order.seek(0)
        reader, writer = os.pipe()
        with open(reader, "rb") as report:
            with open(writer, "wb"):
                launcher = subprocess.Popen(
                    [*LAUNCHER, "0", str(writer), "-1"], stdin=order, pass_fds=[writer]
                )
            with launcher:
                found.take(report.read())
    return found
