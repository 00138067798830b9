"""Taking a container's log apart: the node's time stamps, the wrapper's marks, and the output.

A log can be asked for again only from a whole second on. The stamps tell what of that is new.
"""

import re
from datetime import UTC, datetime

from scheduler_tui.keeper.launch.exchange import RESULT_LIMIT

_STAMP = re.compile(rb"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d) ")
# Of a longer line, all is passed on but an end that could be the beginning of a mark.
_LONG_LINE, _LONGEST_MARK = 1 << 14, 256


class Transcript:
    def __init__(self, handle: str) -> None:
        self._mark = f"::scheduler-tui:{handle}:".encode()
        # The output that has not been taken yet, and how much there has been in all.
        self.unread = bytearray()
        self.size = 0
        self.is_partial = False
        self.report: bytearray | None = None
        self.last_words = ""
        # What the node said in place of the log.
        self.complaint = ""
        # The last stamp, and how many bytes have come under it.
        self._stamp, self._count = b"", 0
        self.rewind()

    @property
    def position(self) -> tuple[bytes, int, bytes]:
        return self._stamp, self._count, self._rest

    def rewind(self) -> str | None:
        """For a new stream. Returns the time from which to ask for it."""
        self._rest = b""
        self._stamp_of_line: bytes | None = None
        self._to_skip = self._count
        self.is_behind, self._overlaps = bool(self._stamp), False
        return f"{_moment(self._stamp)[0].astimezone(UTC):%FT%TZ}" if self._stamp else None

    def feed(self, data: bytes) -> None:
        *lines, self._rest = (self._rest + data).split(b"\n")
        for line in lines:
            self._take(line + b"\n")
        if len(self._rest) > _LONG_LINE:
            self._take(self._rest[:-_LONGEST_MARK])
            self._rest = self._rest[-_LONGEST_MARK:]

    def flush(self) -> None:
        """For the last line of a container that was killed."""
        if self._rest:
            self._take(self._rest)
            self._rest = b""

    def remark(self, words: str) -> None:
        self._print(f"\n[{words}]\n".encode())

    def take(self, start: int, end: int) -> bytes:
        del self.unread[: start - (self.size - len(self.unread))]
        taken = bytes(self.unread[: end - start])
        del self.unread[: len(taken)]
        return taken

    def _take(self, piece: bytes) -> None:
        if (stamp := self._stamp_of_line) is None:
            stamp = found[0] if (found := _STAMP.match(piece)) else b""
            piece = piece[len(stamp) :]
        self._stamp_of_line = None if piece.endswith(b"\n") else stamp
        self.complaint = "" if stamp else piece[:300].decode(errors="replace").strip()
        if not stamp:
            return
        if self.is_behind and not (piece := self._new_part(stamp, piece)):
            return
        if not self._stamp:
            self.is_partial = not piece.startswith(self._mark + b"begin")
        if stamp != self._stamp:
            self._stamp, self._count = stamp, 0
        self._count += len(piece)
        self._sort(piece)

    def _new_part(self, stamp: bytes, piece: bytes) -> bytes:
        if stamp == self._stamp:
            piece, self._to_skip = piece[self._to_skip :], max(0, self._to_skip - len(piece))
            self.is_behind, self._overlaps = self._to_skip > 0, True
            return piece
        if _moment(stamp) < _moment(self._stamp):
            self._overlaps = True
            return b""
        if not self._overlaps:
            self.remark("the node has dropped older output, so some lines may be missing here")
            self.report = None
        self.is_behind = False
        return piece

    def _sort(self, piece: bytes) -> None:
        text, is_marked, words = piece.partition(self._mark)
        if self.report is not None:
            self.report += text[: RESULT_LIMIT - len(self.report)]
        else:
            self._print(text)
        if is_marked and words.startswith(b"report"):
            self.report = bytearray()
        elif is_marked and words.startswith(b"end "):
            self.last_words = words[4:].decode(errors="replace")

    def _print(self, text: bytes) -> None:
        self.unread += text
        self.size += len(text)


def _moment(stamp: bytes) -> tuple[datetime, bytes]:
    """The second, and the nanoseconds that a datetime has no room for."""
    found = _STAMP.match(stamp)
    assert found
    return datetime.fromisoformat((found[1] + found[3]).decode()), (found[2] or b"").ljust(9, b"0")
