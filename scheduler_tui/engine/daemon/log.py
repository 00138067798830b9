"""The daemon's log. Whoever reads it, or stops reading it, holds nothing up."""

import json
import os
import select
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from scheduler_tui.model.output.control_codes import ESCAPE_SEQUENCE, UNSAFE
from scheduler_tui.timing.text.instants import format_instant, format_second
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.spool import write_file

# Seconds that a reader gets to make room, and that the last lines get to go out.
_PATIENCE = 1.0
_MOST_WAITING = 8 << 20
# Lines gather this long. A thread that woke for each would take turns with a busy loop.
_GATHER = 0.05


class Log:
    """Lines wait in memory, and a thread passes them on, or drops and counts them.

    The real stream is shared with other programs, so it cannot be made non-blocking.
    """

    def __init__(
        self, stream: int, clock: Callable[[], datetime], tally: Path, *, as_json: bool = False
    ) -> None:
        """`tally` is a file that says how many lines were dropped since the last that went out."""
        self._stream = stream
        self._clock = clock
        self._tally = tally
        self._as_json = as_json
        self._dropped = 0
        self._waiting: deque[bytes] = deque()
        self._bytes_in = self._bytes_out = 0
        # The daemon's children write to it. An empty line only wakes the thread.
        self._outlet, self.inlet = os.pipe()
        os.set_blocking(self.inlet, False)
        tally.unlink(missing_ok=True)
        self._thread = threading.Thread(target=self._pass_on, name="log", daemon=True)
        self._thread.start()

    def say(self, words: str, /, **fields: Any) -> None:
        """Only JSON has the `fields`."""
        if self._bytes_in - self._bytes_out > _MOST_WAITING:
            self._dropped += 1
            return
        line = self._line(words, **fields)
        self._bytes_in += len(line)
        self._waiting.append(line)
        if len(self._waiting) == 1:
            with suppress(BlockingIOError):
                os.write(self.inlet, b"\n")

    def close(self) -> None:
        os.close(self.inlet)
        self._thread.join(_PATIENCE)

    def _line(self, words: str, /, **fields: Any) -> bytes:
        if self._as_json:
            record = {"time": format_instant(self._clock()), "event": "daemon", "message": words}
            return json.dumps(record | fields).encode() + b"\n"
        plain = UNSAFE.sub(" ", ESCAPE_SEQUENCE.sub("", words)).replace("\n", " ")
        return f"{format_second(self._clock())} {plain}\n".encode(errors="replace")

    def _pass_on(self) -> None:
        is_open = True
        while is_open:
            has_lines = select.select([self._outlet], [], [], _PATIENCE if self._dropped else None)
            if self._dropped:
                self._own_up()
            if has_lines[0]:
                is_open = bool(heard := os.read(self._outlet, 1 << 16))
                said = filter(None, heard.decode(errors="replace").splitlines())
                self._send(b"".join(map(self._line, said)))
            if is_open:
                time.sleep(_GATHER)
            while self._waiting:
                lines = b"".join(self._waiting.popleft() for _ in range(len(self._waiting)))
                self._send(lines)
                self._bytes_out += len(lines)
        os.close(self._outlet)

    def _send(self, lines: bytes) -> None:
        if unsent := lines if self._dropped else self._write(lines, _PATIENCE):
            self._dropped += unsent.count(b"\n")
            with suppress(OSError):
                write_file(self._tally, str(self._dropped).encode())

    def _own_up(self) -> None:
        words = f"dropped {counted(self._dropped, 'line')} that this log had no room for"
        if not self._write(self._line(words), 0):
            self._dropped = 0
            with suppress(OSError):
                self._tally.unlink()

    def _write(self, lines: bytes, patience: float) -> bytes:
        """Returns what did not go out: its reader may have gone, or its disk be full."""
        at = 0
        with suppress(OSError):
            while at < len(lines) and select.select([], [self._stream], [], patience)[1]:
                # As much as a pipe with room takes without blocking, in whole lines if possible.
                most = at + select.PIPE_BUF
                at += os.write(self._stream, lines[at : lines.rfind(b"\n", at, most) + 1 or most])
        return lines[at:]
