"""Masking what a job prints, without holding the job up."""

import time

from scheduler_tui.keeper.capture import Capture
from scheduler_tui.keeper.masking.mask import Mask

_MOST_HELD = 8 << 20
# So masking takes at most a fifth of the time.
_REST = 4


class MaskedOutput:
    """Each secret takes a search of its own, so a job can print faster than that.

    Past the output limit, it lets a flood gather in memory between searches. What the ring would
    have overwritten by then is dropped unread.
    """

    def __init__(self, capture: Capture, mask: Mask) -> None:
        self.mask = mask
        # When to call `flush` next, by the monotonic clock, if `is_behind`.
        self.due = 0.0
        self._capture = capture
        self._pieces: list[bytes] = []
        self._size = 0
        self._dropped = 0

    @property
    def is_behind(self) -> bool:
        return bool(self._pieces)

    def write(self, piece: bytes) -> None:
        capture, pieces = self._capture, self._pieces
        pieces.append(piece)
        self._size += len(piece)
        while self._size - len(pieces[0]) > capture.tail_room + self.mask.longest:
            self._size -= len(pieces[0])
            self._dropped += len(pieces.pop(0))
        if not capture.is_full or self._size > _MOST_HELD or time.monotonic() >= self.due:
            self.flush()

    def flush(self, *, is_last: bool = False) -> None:
        began = time.monotonic()
        if self._dropped:
            self._capture.skip(self._dropped + self.mask.skip())
        for piece in self._pieces:
            self._capture.write(self.mask.feed(piece))
        if is_last:
            self._capture.write(self.mask.feed(b"", is_last=True))
        self._pieces.clear()
        self._size = self._dropped = 0
        now = time.monotonic()
        self.due = now + _REST * (now - began)
