"""The installed program, on a real terminal of its own."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress


class Terminal:
    def __init__(self, process, descriptor):
        self.process = process
        self.shown = b""
        self._descriptor = descriptor

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def until(self, condition, seconds=60):
        """`condition` is words to be sent to the terminal, or a function."""
        holds = condition if callable(condition) else lambda: condition.encode() in self.shown
        deadline = time.monotonic() + seconds
        while not holds():
            assert time.monotonic() < deadline, f"gave up on {condition}: {self.shown[-2000:]}"
            self._read(0.05)

    def exit_code(self):
        self.until(lambda: self.process.poll() is not None)
        while self._read(0):
            pass
        return self.process.returncode

    def hang_up(self):
        """As when the SSH connection drops."""
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _read(self, seconds):
        watched = [] if self._descriptor is None else [self._descriptor]
        if select.select(watched, [], [], seconds)[0]:
            with suppress(OSError):
                self.shown += (data := os.read(self._descriptor, 1 << 16))
                return bool(data)
        return False


@contextmanager
def on_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
    take_terminal = "import os, sys; os.login_tty(0); os.execv(sys.executable, sys.argv[1:])"
    command = [sys.executable, "-P", "-m", "scheduler_tui", *arguments]
    process = subprocess.Popen(
        [sys.executable, "-c", take_terminal, *command],
        stdin=theirs,
        # Buffered, as for users: what is left unwritten at a hang-up could change the exit code.
        env=os.environ
        | {"TERM": "xterm-256color", "PYTHONUTF8": "1", "PYTHONUNBUFFERED": ""}
        | variables,
    )
    os.close(theirs)
    terminal = Terminal(process, ours)
    try:
        yield terminal
    finally:
        process.kill()
        terminal.hang_up()
        process.wait()
