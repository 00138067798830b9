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
from statistics import median

_CONTROL = re.compile(rb"\x1b\[[0-9;?<>=$]*[ -/]*[@-~]")


class Terminal:
    def __init__(self, command: list[str], env: Mapping[str, str]) -> None:
        self._screen, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        self.began = time.perf_counter()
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

    def until(self, words: str) -> float:
        """The time at which they were drawn."""
        drawn = b""
        while words.encode() not in _CONTROL.sub(b"", drawn):
            if not select.select([self._screen], [], [], 60)[0]:
                raise TimeoutError(
                    f"{words!r} was never drawn: {_CONTROL.sub(b'', drawn)[-2000:]!r}"
                )
            drawn += os.read(self._screen, 1 << 16)
        return time.perf_counter()

    def drain(self, seconds: float) -> int:
        """Returns how many bytes were drawn in that time."""
        deadline, total = time.monotonic() + seconds, 0
        while select.select([self._screen], [], [], max(0, deadline - time.monotonic()))[0]:
            total += len(os.read(self._screen, 1 << 16))
        return total

    def press(self, keys: str) -> float:
        pressed = time.perf_counter()
        os.write(self._screen, keys.encode())
        return pressed

    def key_seconds(self, keys: str) -> float:
        """The median time from a key until the screen first shows anything of it."""
        delays = []
        for key in keys:
            self.drain(0.12)
            pressed = self.press(key)
            select.select([self._screen], [], [], 5)
            delays.append(time.perf_counter() - pressed)
        return median(delays)
