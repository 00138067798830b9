"""A shell that stays open, and takes commands on its standard input: in no argument list."""

import os
import selectors
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from scheduler_tui.executors.executor import UnreachableError

_PIECE = 1 << 16


class ShellEndedError(UnreachableError):
    """Its text is what the program printed as errors."""


class Shell:
    def __init__(self, process: "subprocess.Popen[bytes]", silence: float) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._process = process
        self._silence = silence
        self._in, self._out = process.stdin.fileno(), process.stdout.fileno()
        self._errors = process.stderr.fileno()
        self._complaints = b""
        # It ends each answer. No job can know it, so no output can pass for an answer's end.
        self._mark = os.urandom(12).hex()
        os.set_blocking(self._in, False)

    def ask(self, commands: Sequence[str]) -> list[bytes]:
        """What each printed, all in one round trip."""
        # In braces, a command that a broken link cuts short is not run at all.
        script = "".join(f"{{ {each}\necho {self._mark}\n}} </dev/null\n" for each in commands)
        unsent = memoryview(script.encode(errors="surrogateescape"))
        answers: list[bytes] = []
        heard, end = b"", f"{self._mark}\n".encode()
        with selectors.DefaultSelector() as waiting:
            waiting.register(self._in, selectors.EVENT_WRITE)
            waiting.register(self._out, selectors.EVENT_READ)
            waiting.register(self._errors, selectors.EVENT_READ)
            while len(answers) < len(commands):
                ready = {key.fd for key, _ in waiting.select(self._silence)}
                if not ready:
                    raise UnreachableError(f"it has not answered for {self._silence:g} s")
                if self._in in ready and not (unsent := self._send(unsent)):
                    waiting.unregister(self._in)
                if self._errors in ready:
                    if not self._hear_complaint():
                        waiting.unregister(self._errors)
                elif self._out in ready:
                    if not (piece := os.read(self._out, _PIECE)):
                        raise self._ended()
                    *whole, heard = (heard + piece).split(end)
                    answers += whole
        return answers

    def close(self) -> None:
        """With its group, for the sake of a jump host's connection."""
        with self._process, suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._in, unsent[:_PIECE]) :]
        except BrokenPipeError:
            return unsent[:0]

    def _hear_complaint(self) -> bytes:
        piece = os.read(self._errors, _PIECE)
        self._complaints = (self._complaints + piece)[-_PIECE:]
        return piece

    def _ended(self) -> ShellEndedError:
        # ssh closes its output before it says why.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        os.set_blocking(self._errors, False)
        with suppress(BlockingIOError):
            self._hear_complaint()
        return ShellEndedError(self._complaints.decode(errors="replace"))
