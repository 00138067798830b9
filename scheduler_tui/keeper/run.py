"""One attempt inside the keeper: its files, its process and what is known of its end."""

import errno
import os

from scheduler_tui.keeper import signals
from scheduler_tui.keeper.capture import Capture
from scheduler_tui.keeper.files import best_effort
from scheduler_tui.keeper.launch.exchange import AwayExchange, Exchange, nameless_file
from scheduler_tui.keeper.launch.order import LAUNCHER, Findings, order_for
from scheduler_tui.keeper.launch.program import enter, explain, find_program
from scheduler_tui.keeper.launch.room import SHORTAGES
from scheduler_tui.keeper.launch.spawn import start_process
from scheduler_tui.keeper.leases import Lease, Leases
from scheduler_tui.keeper.masking.mask import Mask, mask_report
from scheduler_tui.keeper.masking.output import MaskedOutput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from scheduler_tui.keeper.job import Job


class Run:
    def __init__(self, job: "Job", folder: str) -> None:
        self.attempt = job.attempt
        self.timeout = job.timeout
        self.capture = Capture(job.output, job.output_limit)
        self.prepared = False
        self.pid = 0
        self.pipe: int | None = None  # until the job's output has ended
        self.status: int | None = None  # once its process has exited
        self.exited_at: float | None = None
        self.usage: tuple[float, int] | None = None
        self.timed_out = False
        self.stopped = False
        self.cut_off = False
        self.lease = Lease(*job.lease) if job.lease else None
        self._job: Job | None = job  # dropped at the start: its data and input may be megabytes
        self._folder = folder
        self._exchange = (Exchange if job.user is None else AwayExchange)(folder, job.attempt)
        if job.script is not None:
            job.argv.append(self._exchange.script_path)
        self._stdin: int | None = None
        self._order: int | None = None  # what the launcher is to do
        self.report: int | None = None  # until the launcher has told all
        self.findings: Findings | None = None
        self._hold: int | None = None  # its scope lasts for as long as this is open
        self._secrets = [(name, job.env[name]) for name in job.secret if name in job.env]
        self._stored = {(name, job.env.get(name)) for name in job.secret_in_output}
        self.masked: MaskedOutput | None = None

    @property
    def is_ending(self) -> bool:
        return self.stopped or self.timed_out or self.cut_off

    def prepare(self, can_wait: bool = True) -> bool:
        """Write the job's files. False if that must wait for room."""
        job = self._job
        assert job
        job.env["SCHEDULER_DATA"] = self._exchange.data_path
        job.env["SCHEDULER_OUTPUT"] = self._exchange.result_path
        try:
            self._exchange.write_data(job.data.encode(errors="backslashreplace"))
            if job.script is not None:
                self._exchange.write_script(job.script.encode())
            if job.stdin is not None:
                self._stdin = nameless_file(self._folder, os.fsencode(job.stdin))
            if order := order_for(job):
                self._order = nameless_file(self._folder, order)
        except (OSError, ValueError) as error:
            self._close_inputs()
            self._exchange.remove()
            full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            # Another user's files are on another disk, which must not hold up every job.
            if (full and job.user is None) or (can_wait and _is_shortage(error)):
                return False
            raise explain(f"write the job's data to {self._exchange.data_path}", error) from None
        self.prepared = True
        return True

    def spawn(self, files: tuple[int, int] | None, can_wait: bool, leases: Leases) -> bool:
        """`files` is as for `start_process`. False if it must wait for room."""
        job = self._job
        assert job
        theirs = []
        try:
            enrol = leases.enrolment(self.attempt) if self.lease else None
            self.pipe, output = os.pipe()
            theirs.append(output)
            if self._order is None:
                # posix_spawn is the quickest way to start a process, but cannot change its folder.
                enter(job.cwd)
                program, argv, env = find_program(job.argv[0], job.env), job.argv, job.env
            else:
                self.findings = Findings()
                self.report, report = os.pipe()
                theirs.append(report)
                os.set_blocking(self.report, False)
                hold = -1
                if job.limits:
                    hold, self._hold = os.pipe()
                    theirs.append(hold)
                for descriptor in (self._order, *theirs[1:]):
                    os.set_inheritable(descriptor, True)
                argv = [*LAUNCHER, str(self._order), str(report), str(hold)]
                program, env = LAUNCHER[0], dict(os.environ)
            self.pid = start_process(program, argv, env, self._stdin, output, files, enrol)
        except (OSError, ValueError) as error:
            if not (can_wait and _is_shortage(error)):
                raise explain(f"run {job.argv[0]}", error) from None
            self.close_pipe()
            self._close_launcher()
            return False
        finally:
            os.chdir("/")
            for descriptor in theirs:
                os.close(descriptor)
        if self.lease:
            self.lease.session = self.pid
        self._job = None
        self._close_inputs()
        return True

    def _close_inputs(self) -> None:
        for descriptor in (self._stdin, self._order):
            if descriptor is not None:
                os.close(descriptor)
        self._stdin = self._order = None

    def _close_launcher(self) -> None:
        for descriptor in (self.report, self._hold):
            if descriptor is not None:
                os.close(descriptor)
        self.report = self._hold = None

    def hear_launcher(self) -> bool:
        """True, with its pipe closed, once it has become the job or has ended."""
        assert self.report is not None
        assert self.findings
        try:
            while received := os.read(self.report, 1 << 16):
                self.findings.take(received)
        except BlockingIOError:
            return False
        os.close(self.report)
        self.report = None
        self._secrets += self.findings.secrets
        return True

    def keep(self, printed: bytes) -> None:
        if self._secrets and not self.masked:
            self.masked = MaskedOutput(self.capture, Mask(self._secrets))
        (self.masked or self.capture).write(printed)

    def close_pipe(self) -> None:
        if self.pipe is not None:
            os.close(self.pipe)
            self.pipe = None

    def finish(self, start_error: str | None = None) -> dict[str, object]:
        """Release all that the run holds, and return the fields of its `exit` line."""
        self._close_inputs()
        self.close_pipe()
        fields: dict[str, object] = {"attempt": self.attempt, "cut_off": self.cut_off}
        if self.lease:
            self.lease.is_needed = False
        if self.masked:
            self.masked.flush(is_last=True)
            fields["masked_in_output"] = self.masked.mask.met
        self.capture.close()
        if findings := self.findings:
            start_error = start_error or findings.error
            fields |= {"may_pass": findings.may_pass, "out_of_memory": findings.met_memory_max()}
            self._close_launcher()
        if start_error:
            fields["start_error"] = Mask(self._secrets).whole(start_error)
        elif self.status is not None:
            code = os.waitstatus_to_exitcode(self.status)
            fields["signal" if code < 0 else "exit_code"] = abs(code)
            fields["output_bytes"] = self.capture.total
            fields["cpu_seconds"], fields["peak_memory"] = self.usage or (None, None)
            report, met = mask_report(self._exchange.read_result(), self._secrets, self._stored)
            fields |= {"result": report, "masked_in_result": met}
        self._exchange.remove()
        return fields | {"timed_out": self.timed_out, "stopped": self.stopped}


def _is_shortage(error: Exception) -> bool:
    return getattr(error, "errno", None) in SHORTAGES


def discard_output(pipe: int) -> None:
    """Have `cat` read a pipe for as long as a process that a job left behind holds it.

    Closing the pipe would kill that process at its next write, and reading it here would keep a
    whole keeper alive for it.
    """
    with best_effort:
        os.posix_spawnp(
            "/bin/cat" if os.path.exists("/bin/cat") else "cat",
            ["cat"],
            {},
            file_actions=[
                (os.POSIX_SPAWN_DUP2, pipe, 0),
                (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                (os.POSIX_SPAWN_DUP2, 1, 2),
            ],
            setsigdef=signals.CATCHABLE,
        )
