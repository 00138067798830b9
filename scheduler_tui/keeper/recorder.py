"""Appending to the journal. docs/reference/keeper.md gives the format, which is promised."""

import os
import time

from scheduler_tui.keeper.files import best_effort

VERSION = 1
_ESCAPES = {code: f"\\u{code:04x}" for code in range(32)} | {ord('"'): '\\"', ord("\\"): "\\\\"}


def _to_json(value: object) -> str:
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPES)}"'
    return "true" if value is True else repr(value)


class Recorder:
    """What a full disk refuses is kept, and later written from the byte at which it stopped."""

    def __init__(self, path: str) -> None:
        self._file = os.open(path, os.O_WRONLY | os.O_APPEND)
        self._unwritten = bytearray()
        self.record("journal", version=VERSION, pid=os.getpid())
        self.flush()

    def record(self, kind: str, at: float | None = None, **fields: object) -> None:
        """The line is written at the next `flush`."""
        members = "".join(
            f',"{name}":{_to_json(value)}'
            for name, value in fields.items()
            if value is not None and value is not False
        )
        line = f'{{"kind":"{kind}","at":{at or time.time():.6f}{members}}}\n'
        self._unwritten += line.encode(errors="replace")

    def flush(self) -> bool:
        """Whether all that was recorded is now in the file."""
        if self._unwritten:
            with best_effort:
                del self._unwritten[: os.write(self._file, self._unwritten)]
        return not self._unwritten
