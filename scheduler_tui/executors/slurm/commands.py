"""Slurm's own commands: what is asked of them, and what they answer."""

import os
import pwd
import re
import shutil
import subprocess
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from shlex import join
from typing import NamedTuple

from scheduler_tui.executors.clients import Clients
from scheduler_tui.executors.executor import Target, UnreachableError
from scheduler_tui.executors.folders.scripts import WATCHER

# A job inherits all that sbatch has, so sbatch gets only these of the loop's variables. That also
# keeps out SBATCH_ARRAY_INX, SQUEUE_PARTITION and the like, which change what a command does.
_FOR_ANY_USER = ("LANG", "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_SACK_SOCKET")
_FOR_ITS_OWN = ("HOME", "USER", "LOGNAME", "LD_LIBRARY_PATH", "KRB5CCNAME", "SLURM_JWT")
_FINAL = (
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"),
    *("OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"),
)
_QUEUED = ("PENDING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT")
# What sbatch says when it has no answer from the controller, as opposed to a refusal.
_NO_ANSWER = (
    "timed out|unable to contact|zero bytes|connection|communication|temporarily|standby mode"
)


class Job(NamedTuple):
    id: str
    state: str = "PENDING"
    nodes: str = ""
    restarts: int = 0
    reason: str = ""

    @property
    def is_final(self) -> bool:
        return self.state in _FINAL

    @property
    def is_queued(self) -> bool:
        return self.state in _QUEUED


class RefusedError(Exception):
    """Its text is Slurm's."""


class Commands:
    def __init__(self, target: Target) -> None:
        self._clients = Clients(target)
        self._path = target.path or os.defpath
        self._has_accounting = True

    def shell(self) -> "subprocess.Popen[bytes]":
        return self._clients.open(["sh"])

    def submit(self, name: str, options: Mapping[str, str], arguments: Sequence[str]) -> Job:
        """After either error the job may be in the queue all the same."""
        script = f"#!/bin/sh\nset -- {join(arguments)}\n{WATCHER}"
        said = self._sbatch([f"--job-name={name}"], options, script)
        if not (number := re.search(r"(\d+)(;\S+)?$", said.strip())):
            raise UnreachableError("sbatch named no job")
        return Job(number[1])

    def try_out(self, options: Mapping[str, str]) -> None:
        self._sbatch(["--test-only"], options, WATCHER)

    def cancel(self, jobs: Collection[Job]) -> None:
        self._answer("scancel", "--quiet", *(each.id for each in jobs))

    def listed(self) -> dict[str, Job]:
        """All of the account's jobs by name. The controller keeps ended ones for some minutes."""
        columns = "--Format=Name:|,ArrayJobID:|,State:|,NodeList:|,RestartCnt:|,Reason:|"
        said = self._answer("squeue", "--noheader", "--all", "--states=all", self._user(), columns)
        found = re.findall(r"(?m)^([\w-]+)\|(\d+)\|(\w+)\|(.*?)\|(\d+)\|(.*)\|$", said)
        jobs = [
            (name, Job(number, state, nodes, int(restarts), "" if reason == "None" else reason))
            for name, number, state, nodes, restarts, reason in found
        ]
        # Should a site's own rules make several of one, it lasts as long as any of them.
        return dict(sorted(jobs, key=lambda each: not each[1].is_final))

    def accounted(self, names: Collection[str]) -> dict[str, Job]:
        """The ends of jobs that the controller has forgotten, where the cluster keeps them."""
        if not (names and self._has_accounting):
            return {}
        said = ""
        with suppress(UnreachableError):
            done = self._run(
                *("sacct", "--noheader", "--parsable2", "--allocations", self._user()),
                *("--starttime=now-7days", f"--name={','.join(names)}"),
                "--format=JobName,JobIDRaw,State,NodeList",
            )
            said, self._has_accounting = done.stdout, "is disabled" not in done.stderr
        # A state may go on, as in "CANCELLED by 1000".
        found = re.findall(r"(?m)^([\w-]+)\|(\d+)\|(\w+).*\|(?:None assigned|(.*))$", said)
        return {name: job for name, *facts in found if (job := Job(*facts)).is_final}

    def _sbatch(self, own: Sequence[str], options: Mapping[str, str], script: str) -> str:
        given = (
            f"--{name}" if value == "true" else f"--{name}={value}"
            for name, value in options.items()
            if value != "false"
        )
        # Ours come last, so they hold. A switch that wanted a value takes only --parsable with it.
        done = self._run(
            *("sbatch", *given, "--parsable", "--no-requeue", "--export=ALL", "--chdir=/"),
            *("--output=/dev/null", "--error=/dev/null", *own),
            given=script,
        )
        if done.returncode == 0:
            return done.stdout
        if done.returncode < 0 or re.search(_NO_ANSWER, done.stderr, re.IGNORECASE):
            raise UnreachableError(_complaint(done))
        raise RefusedError(f"sbatch refused it: {_complaint(done)}")

    def _answer(self, *argv: str) -> str:
        if (done := self._run(*argv)).returncode:
            raise UnreachableError(_complaint(done))
        return done.stdout

    def _run(
        self, program: str, *words: str, given: str = ""
    ) -> "subprocess.CompletedProcess[str]":
        own = self._clients.variables()
        variables = {name: own[name] for name in _FOR_ITS_OWN if name in own} | {"PATH": self._path}
        variables |= {name: os.environ[name] for name in _FOR_ANY_USER if name in os.environ}
        with suppress(KeyError):
            account = self._clients.account() or pwd.getpwuid(os.geteuid())
            name = account.pw_name
            variables = {"HOME": account.pw_dir, "USER": name, "LOGNAME": name} | variables
        argv = [shutil.which(program, path=own["PATH"]) or program, *words]
        return self._clients.run(argv, given.encode(errors="surrogateescape"), variables)

    def _user(self) -> str:
        account = self._clients.account()
        return f"--user={account.pw_uid if account else os.geteuid()}"


def _complaint(done: "subprocess.CompletedProcess[str]") -> str:
    """The cause is often in the line before the last."""
    lines = (
        re.sub(r"^(\w+: )?(\w+ )?(error|fatal): ", "", each) for each in done.stderr.split("\n")
    )
    words = "; ".join([each.strip() for each in lines if each.strip()][-3:])
    return words[:500] or f"{done.args[0]} ended with code {done.returncode}"
