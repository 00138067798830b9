"""A program on a terminal of 80 by 24, timed by what it draws."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Mapping

_CONTROL = re.compile(rb"\x1b\[[0-9;?<>=$]*[ -/]*[@-~]")
_PATIENCE = 60


class Terminal:
    def __init__(self, command: list[str], env: Mapping[str, str]) -> None:
        self._screen, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        self._drawn = b""
        self.began = self._drawn_at = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            env={**env, "TERM": "xterm-256color"},
            start_new_session=True,
        )
        os.close(far_end)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *failure: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._screen)

    def until(self, pattern: str) -> float:
        """The time at which a match was first drawn, since the last key or drain."""
        wanted, deadline = re.compile(pattern.encode()), time.monotonic() + _PATIENCE
        while not wanted.search(text := _CONTROL.sub(b"", self._drawn)):
            if not select.select([self._screen], [], [], max(0, deadline - time.monotonic()))[0]:
                raise TimeoutError(f"{pattern!r} was never drawn: {text[-2000:]!r}")
            self._drawn += os.read(self._screen, 1 << 16)
            self._drawn_at = time.perf_counter()
        return self._drawn_at

    def drain(self, seconds: float) -> int:
        """Returns how many bytes were drawn in that time."""
        deadline, total, self._drawn = time.monotonic() + seconds, 0, b""
        while select.select([self._screen], [], [], max(0, deadline - time.monotonic()))[0]:
            total += len(os.read(self._screen, 1 << 16))
        return total

    def press(self, keys: str) -> float:
        self._drawn, pressed = b"", time.perf_counter()
        os.write(self._screen, keys.encode())
        return pressed

    def seconds_from(self, key: str, effect: str) -> float:
        """From a key, pressed at an unhurried pace, until its effect is drawn."""
        self.drain(0.15)
        pressed = self.press(key)
        return self.until(effect) - pressed
