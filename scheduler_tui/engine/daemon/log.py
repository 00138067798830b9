"""The daemon's log. Whoever reads it, or stops reading it, holds nothing up."""

import os
import select
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from scheduler_tui.timing.text.instants import format_second
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.spool import write_file

# Seconds that a reader gets to make room, and that the last lines get to go out.
_PATIENCE = 1.0


class Log:
    """Lines go into a pipe of our own, and a thread passes them on, or drops and counts them.

    The real stream is shared with other programs, so it cannot be made non-blocking.
    """

    def __init__(self, stream: int, clock: Callable[[], datetime], tally: Path) -> None:
        """`tally` is a file that says how many lines were dropped since the last that went out."""
        self._stream = stream
        self._clock = clock
        self._tally = tally
        self._dropped = 0
        # The daemon's children write to it too.
        self._outlet, self.inlet = os.pipe()
        os.set_blocking(self.inlet, False)
        tally.unlink(missing_ok=True)
        self._thread = threading.Thread(target=self._pass_on, name="log", daemon=True)
        self._thread.start()

    def say(self, words: str) -> None:
        try:
            os.write(self.inlet, self._line(words))
        except BlockingIOError:
            self._dropped += 1

    def close(self) -> None:
        os.close(self.inlet)
        self._thread.join(_PATIENCE)

    def _line(self, words: str) -> bytes:
        return f"{format_second(self._clock())} {words}\n".encode(errors="replace")

    def _pass_on(self) -> None:
        while True:
            has_lines = select.select([self._outlet], [], [], _PATIENCE if self._dropped else None)
            if self._dropped:
                self._own_up()
            if has_lines[0]:
                if not (lines := os.read(self._outlet, select.PIPE_BUF)):
                    os.close(self._outlet)
                    return
                if self._dropped or not self._write(lines, _PATIENCE):
                    self._dropped += lines.count(b"\n")
                    with suppress(OSError):
                        write_file(self._tally, str(self._dropped).encode())

    def _own_up(self) -> None:
        words = f"dropped {counted(self._dropped, 'line')} that this log had no room for"
        if self._write(self._line(words), 0):
            self._dropped = 0
            with suppress(OSError):
                self._tally.unlink()

    def _write(self, lines: bytes, patience: float) -> bool:
        # Its reader may have gone, or its disk be full.
        with suppress(OSError):
            if select.select([], [self._stream], [], patience)[1]:
                return os.write(self._stream, lines) == len(lines)
        return False
