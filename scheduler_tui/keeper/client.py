"""A loop's hold on its own keeper: start it, send it jobs, be woken by it, let it go."""

import fcntl
import marshal
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from scheduler_tui.keeper import files
from scheduler_tui.keeper.job import Job

_PROGRAM = str(Path(__file__).with_name("__main__.py"))


class Keeper:
    """Starts a keeper in a new folder under `folder`; raises OSError if that cannot be done."""

    def __init__(self, folder: Path, grace: float = 10.0) -> None:
        self.name = f"{int(time.time())}-{os.urandom(4).hex()}"
        home = folder.absolute() / self.name
        self._log = home / files.LOG
        try:
            self._process = _start(home, grace)
        except OSError:
            shutil.rmtree(home, ignore_errors=True)
            raise
        assert self._process.stdin
        assert self._process.stdout
        self.pid = self._process.pid
        self._requests = self._process.stdin
        self._wakes = self._process.stdout
        self._sending = threading.Lock()
        os.set_blocking(self.fileno(), False)

    def launch(self, jobs: list[Job]) -> None:
        """Send jobs, to be started in this order. If the keeper has died, its journal shows it."""
        with self._sending, suppress(BrokenPipeError):
            if self._requests.closed:
                return
            # Together, because each write wakes the keeper.
            bodies = (marshal.dumps(job._asdict()) for job in jobs)
            unsent = memoryview(b"".join(len(body).to_bytes(4) + body for body in bodies))
            while unsent:
                unsent = unsent[os.write(self._requests.fileno(), unsent) :]

    def fileno(self) -> int:
        """Readable when the journal has a new exit, and for good once the keeper has died."""
        return self._wakes.fileno()

    def drain(self) -> int:
        """How many jobs have ended since the last call."""
        return 0 if self._wakes.closed else len(self._wakes.read(1 << 16) or b"")

    def last_words(self) -> str:
        """Empty unless it crashed."""
        try:
            return self._log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        except FileNotFoundError:
            return ""

    def close(self) -> None:
        """Return at once; the keeper starts what it was sent, sees its jobs out and exits."""
        with self._sending:
            if self._requests.closed:
                return
            self._requests.close()
            self._wakes.close()
        threading.Thread(target=self._process.wait, name="keeper-reaper", daemon=True).start()


def _start(home: Path, grace: float) -> subprocess.Popen[bytes]:
    files.make_folder(str(home))
    with ExitStack() as opened:

        def hold(descriptor: int) -> int:
            opened.callback(os.close, descriptor)
            return descriptor

        hold(files.create(str(home / files.JOURNAL)))
        log = hold(files.create(str(home / files.LOG)))
        # Taken here and inherited, so that there is no instant at which a new keeper looks dead.
        lock = hold(files.create(str(home / files.LOCK)))
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.mkfifo(home / files.STOP, 0o600)
        os.chmod(home / files.STOP, files.file_mode(str(home)))
        stops = hold(os.open(home / files.STOP, os.O_RDWR))
        arguments = map(str, (home, lock, stops, grace))
        return subprocess.Popen(
            [sys.executable, "-I", "-P", "-S", "-Xutf8", _PROGRAM, *arguments],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=(lock, stops),
            cwd="/",
            start_new_session=True,
        )
