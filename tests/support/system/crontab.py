"""A stand-in for the `crontab` program, which keeps its table in a temporary folder."""

import os
from contextlib import contextmanager
from pathlib import Path

_PROGRAM = """#!/bin/sh
cd "$(dirname "$0")"
echo "$1" >> calls
case "$1" in
-l) [ -e table ] && exec cat table; echo "no crontab for you" >&2; exit 1 ;;
-) [ -e refuse ] && { echo "errors in crontab file" >&2; exit 1; }
   cat > table
   [ -e then ] && { mv then once; . ./once; }; exit 0 ;;
esac
exit 2
"""


class StandInCrontab:
    """It stands where the `home` fixture has pointed SCHEDULER_CRONTAB."""

    def __init__(self, text=None):
        program = Path(os.environ["SCHEDULER_CRONTAB"])
        program.write_text(_PROGRAM)
        program.chmod(0o700)
        self._folder = program.parent
        self.table = self._folder / "table"
        if text is not None:
            self.table.write_bytes(text if isinstance(text, bytes) else text.encode())

    @property
    def text(self):
        return self.table.read_text()

    @property
    def was_called(self):
        return (self._folder / "calls").exists()

    def refuse_writes(self):
        (self._folder / "refuse").touch()

    def after_next_write(self, shell_text):
        (self._folder / "then").write_text(shell_text)


@contextmanager
def as_daemon(bench):
    """The bench's loop, holding the lock by which others see that it runs."""
    bench.step()
    lock = bench.ws.spool.prepare("here").loop_lock
    assert lock.acquire()
    try:
        yield bench
    finally:
        lock.release()
