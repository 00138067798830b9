"""One attempt inside the keeper: its files, its process and what is known of its end."""

import errno
import marshal
import os
import sys

from scheduler_tui.keeper import launcher, signals
from scheduler_tui.keeper.capture import Capture
from scheduler_tui.keeper.exchange import AwayExchange, Exchange, nameless_file
from scheduler_tui.keeper.files import best_effort
from scheduler_tui.keeper.launcher import enter, explain, find_program
from scheduler_tui.keeper.room import SHORTAGES
from scheduler_tui.keeper.spawn import start_process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from scheduler_tui.keeper.job import Job

with open(launcher.__file__, encoding="utf-8") as _source:
    _LAUNCHER = [sys.executable, "-I", "-P", "-S", "-Xutf8", "-c", _source.read()]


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
        self.timed_out = False
        self.stopped = False
        self._job: Job | None = job  # dropped at the start: its data and input may be megabytes
        self._folder = folder
        self._exchange = (Exchange if job.user is None else AwayExchange)(folder, job.attempt)
        if job.script is not None:
            job.argv.append(self._exchange.script_path)
        self._stdin: int | None = None
        self._order: int | None = None  # what the launcher is to do
        self._report: int | None = None  # why the launcher could not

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
            if job.user is not None or job.env_file is not None:
                order = (job.argv, job.cwd, job.env, job.user, job.env_file, job.stdin is not None)
                self._order = nameless_file(self._folder, marshal.dumps(order))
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

    def spawn(self, files: tuple[int, int] | None, can_wait: bool) -> bool:
        """`files` is as for `start_process`. False if it must wait for room."""
        job = self._job
        assert job
        writers = []
        try:
            self.pipe, output = os.pipe()
            writers.append(output)
            if self._order is None:
                # posix_spawn is the quickest way to start a process, but cannot change its folder.
                enter(job.cwd)
                program, argv, env = find_program(job.argv[0], job.env), job.argv, job.env
            else:
                self._report, report = os.pipe()
                writers.append(report)
                os.set_blocking(self._report, False)
                os.set_inheritable(self._order, True)
                os.set_inheritable(report, True)
                argv = [*_LAUNCHER, str(self._order), str(report)]
                program, env = sys.executable, dict(os.environ)
            self.pid = start_process(program, argv, env, self._stdin, output, files)
        except (OSError, ValueError) as error:
            if not (can_wait and _is_shortage(error)):
                raise explain(f"run {job.argv[0]}", error) from None
            self.close_pipe()
            if self._report is not None:
                os.close(self._report)
                self._report = None
            return False
        finally:
            os.chdir("/")
            for writer in writers:
                os.close(writer)
        self._job = None
        self._close_inputs()
        return True

    def _close_inputs(self) -> None:
        for descriptor in (self._stdin, self._order):
            if descriptor is not None:
                os.close(descriptor)
        self._stdin = self._order = None

    def close_pipe(self) -> None:
        if self.pipe is not None:
            os.close(self.pipe)
            self.pipe = None

    def finish(self, start_error: str | None = None) -> dict[str, object]:
        """Release all that the run holds, and return the fields of its `exit` line."""
        self._close_inputs()
        self.close_pipe()
        self.capture.close()
        if self._report is not None:
            with best_effort:
                start_error = start_error or os.read(self._report, 4096).decode(errors="replace")
            os.close(self._report)
        fields: dict[str, object] = {"attempt": self.attempt}
        if start_error:
            fields["start_error"] = start_error
        elif self.status is not None:
            code = os.waitstatus_to_exitcode(self.status)
            fields["signal" if code < 0 else "exit_code"] = abs(code)
            fields["output_bytes"] = self.capture.total
            fields["result"] = self._exchange.read_result()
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
