"""The jobs that wait for atd, which are scripts in a folder that only root may read."""

import os
import re
import shlex
import signal
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime

from scheduler_tui.errors import SchedulerError
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.machine.job import Job
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.machine.programs import program_problem
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.when import When

_SPOOLS = ("/var/spool/cron/atjobs", "/var/spool/at", "/var/spool/atjobs", "/var/spool/atd")
# A take-over puts this before a file's name, and atd then passes over it.
_ASIDE = ".scheduler-"
# Its queue, its number, and its time in minutes since 1970.
_FILE = re.compile(rf"({re.escape(_ASIDE)})?([A-Za-z])([0-9a-f]{{5}})(0[0-9a-f]{{7}})")
_LISTED = re.compile(r"(?m)^(\d+)\t(\w{3} \w{3} +\d+ [\d:]{8} \d{4}) ([A-Za-z]) ")
_PREAMBLE = re.compile(
    r"(?s)#!.*?\n# atrun uid=(\d+).*?\numask (\d+)\n(.*?)^cd (.*?) \|\| \{\n.*?^\}\n", re.MULTILINE
)
# Red Hat's hands the commands to the user's own shell.
_HANDED_ON = re.compile(r"(?s)\$\{SHELL:-/bin/sh\} << '(\w+)'\n(.*)\n\1\s*")


@frozen
class Script:
    uid: int
    umask: int
    variables: dict[str, str]
    cwd: str
    command: str
    shell: str


@frozen
class AtJob:
    file: str
    queue: str
    number: int
    at: datetime
    is_aside: bool
    # None if the file is not as `at` writes it.
    script: Script | None

    @property
    def source(self) -> str:
        return f"at:{self.file}"


@frozen
class AtQueue:
    """Its content is the names of its files, one on a line."""

    machine: Machine
    label = "the queue of at"
    runner = "atd"

    @property
    def folder(self) -> str:
        return next(filter(self.machine.has, _SPOOLS), _SPOOLS[0])

    @property
    def key(self) -> str:
        return self.machine.real(self.folder)

    @property
    def naming(self) -> list[str]:
        return ["--system", self.key, *self.machine.naming]

    @property
    def is_closed(self) -> bool:
        return self.machine.is_live and os.geteuid() != 0

    def read(self) -> bytes:
        names = filter(_FILE.fullmatch, self.machine.names_in(self.folder))
        return "\n".join(self._own_names() if self.is_closed else names).encode()

    def write(self, content: bytes) -> None:
        try:
            for name in content.decode().split():
                other = name.removeprefix(_ASIDE) if name.startswith(_ASIDE) else _ASIDE + name
                if not os.path.lexists(f"{self.key}/{name}"):
                    os.rename(f"{self.key}/{other}", f"{self.key}/{name}")
        except OSError as error:
            raise SchedulerError(f"{self.key} cannot be changed: {error.strerror}") from None
        self._wake_atd()

    def marks(self, content: bytes) -> dict[str, str]:
        aside = (each for each in content.decode().split() if each.startswith(_ASIDE))
        names = (each.removeprefix(_ASIDE) for each in aside)
        return {f"at:{name}": f"Job {int(name[1:6], 16)} stays out of at's queue" for name in names}

    def taken(self, content: bytes, lines: Mapping[str, int]) -> bytes:
        names = content.decode().split()
        return "\n".join(_ASIDE * (f"at:{name}" in lines) + name for name in names).encode()

    def given_back(
        self, content: bytes, sources: Collection[str], schedules: Mapping[str, Schedule]
    ) -> bytes:
        text = content.decode()
        for source in sources:
            if not (source in schedules and schedules[source].fired_through):
                name = source.removeprefix("at:")
                text = text.replace(_ASIDE + name, name)
        return text.encode()

    def jobs(self, content: bytes) -> Iterator[AtJob]:
        for name in filter(None, map(_FILE.fullmatch, content.decode().split())):
            number, at = int(name[3], 16), datetime.fromtimestamp(60 * int(name[4], 16), UTC)
            if self.is_closed:
                script = self.machine.ask("at", "-c", str(number))
            else:
                script = self.machine.read(f"{self.folder}/{name[0]}")
            if script is not None:
                file = name[0].removeprefix(_ASIDE)
                yield AtJob(file, name[2], number, at, bool(name[1]), _read_script(script))

    def _own_names(self) -> Iterator[str]:
        for number, text, queue in _LISTED.findall((self.machine.ask("atq") or b"").decode()):
            at = datetime.strptime(f"{text} +0000", "%a %b %d %H:%M:%S %Y %z")
            yield f"{queue}{int(number):05x}{int(at.timestamp()) // 60:08x}"

    def _wake_atd(self) -> None:
        """As `at` does, or atd would sleep on until the job that it last knew to be next."""
        pid = self.machine.peek("/run/atd.pid").strip() if self.machine.is_live else ""
        if pid.isdecimal() and self.machine.peek(f"/proc/{pid}/comm") == "atd\n":
            with suppress(OSError):
                os.kill(int(pid), signal.SIGHUP)


def at_jobs(machine: Machine, now: datetime) -> Iterator[Job]:
    queue = AtQueue(machine)
    for each in (each for each in queue.jobs(queue.read()) if not each.is_aside):
        when, script = When("once", machine.zone, at=each.at), each.script
        user = (machine.user_of(script.uid) or str(script.uid)) if script else ""
        facts = (f"{queue.folder}/{each.file}", user, script.command if script else "")
        job = Job("at", f"at-{each.number}", *facts, describe(when), [when])
        job.next_run = max(each.at, now)
        if machine.lacks("atd"):
            job.stop("atd is not installed")
        elif (now - each.at).total_seconds() > 300:
            job.problems.append("its time has passed; atd is stopped, or waits for a lower load")
        if script is None:
            job.problems.append("its file is not as at writes one")
        elif found := program_problem(machine, script.command, script.variables.get("PATH", "")):
            job.problems.append(found)
        yield job


def _read_script(content: bytes) -> Script | None:
    text = content.decode(errors="surrogateescape")
    with suppress(ValueError):
        if head := _PREAMBLE.match(text):
            pairs = (word.removesuffix(";").partition("=") for word in shlex.split(head[3]))
            variables = {name: value for name, sign, value in pairs if sign}
            handed = _HANDED_ON.fullmatch(command := text[head.end() :])
            shell = variables.get("SHELL") if handed else None
            command, cwd = handed[2] if handed else command, " ".join(shlex.split(head[4]))
            uid, umask = int(head[1]), int(head[2], 8)
            return Script(uid, umask, variables, cwd, command.strip(), shell or "/bin/sh")
    return None
