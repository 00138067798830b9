"""What a job printed, as bytes. Lines are found when they are wanted, so size costs no time."""

import re
from bisect import bisect_right
from collections.abc import Iterator

# More than a run keeps by default, so only a job that is watched as it floods loses anything.
KEPT = 24 << 20
# A longer line is laid out in pieces of about this size.
PIECE = 8192
_SEARCHED_AT_ONCE = 1 << 16

_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")
_OVERWRITTEN = re.compile(rb"(?m)^[^\n]*\r")
_LINE_END = re.compile(rb"\r{1,8}\n")
_OPEN_SEQUENCE = re.compile(rb"\x1b(?:\[[0-9;]*)?\Z")


class Scrollback:
    """Offsets count from the first byte ever added, and stay true when old ones are dropped."""

    def __init__(self, kept: int = KEPT) -> None:
        self.start = 0
        self._kept = kept
        self._data = bytearray()
        self._cuts: list[int] = []
        self._last_line = 0
        self._returned = False

    @property
    def end(self) -> int:
        return self.start + len(self._data)

    def add(self, chunk: bytes) -> None:
        chunk = self._overwrite(chunk)
        unbroken_from = max(self._last_line, self._cuts[-1] if self._cuts else 0, self.start)
        if (line_end := chunk.rfind(b"\n")) >= 0:
            self._last_line = self.end + line_end + 1
        self._data += chunk
        self._cut_long_lines(unbroken_from)
        if len(self._data) > self._kept:
            first = self.piece_at(self.end - self._kept)[0]
            del self._data[: first - self.start]
            del self._cuts[: bisect_right(self._cuts, first)]
            self.start = first

    def between(self, start: int, end: int) -> bytes:
        return bytes(self._data[max(0, start - self.start) : end - self.start])

    def piece_at(self, offset: int) -> tuple[int, int]:
        """Where the line, or piece of one, that holds this byte starts and ends."""
        place = bisect_right(self._cuts, offset)
        low = self._cuts[place - 1] if place else self.start
        high = self._cuts[place] if place < len(self._cuts) else self.end
        before = self._data.rfind(b"\n", low - self.start, offset - self.start)
        after = self._data.find(b"\n", offset - self.start, high - self.start)
        return (
            low if before < 0 else self.start + before + 1,
            high if after < 0 else self.start + after + 1,
        )

    def find(self, text: str, offset: int, *, backwards: bool = False) -> int | None:
        """The first match from `offset` on, or the last before it, in any case and colour."""
        offset, size = min(max(offset, self.start), self.end), _SEARCHED_AT_ONCE
        if backwards:
            parts = [(max(self.start, at - size), at) for at in range(offset, self.start, -size)]
        else:
            parts = [(at, at + size) for at in range(offset, self.end, size)]
        for low, high in parts:
            matches = self._matches(text, low, high)
            if (
                found := max(matches, default=None) if backwards else next(matches, None)
            ) is not None:
                return found
        return None

    def _matches(self, text: str, low: int, high: int) -> Iterator[int]:
        part = self.between(low, high + PIECE)
        # Far quicker than the pattern, and it rules most parts out.
        if text.casefold() not in _COLOUR.sub(b"", part).decode(errors="replace").casefold():
            return
        between_characters = b"(?:%s)*" % _COLOUR.pattern
        for match in re.finditer(between_characters.join(map(_either_case, text)), part):
            offset = low + match.start()
            if offset < high and not _OPEN_SEQUENCE.search(self.between(offset - 64, offset)):
                yield offset

    def _overwrite(self, chunk: bytes) -> bytes:
        """A progress bar redraws its line after a carriage return: the last drawing is kept."""
        if not self._returned and b"\r" not in chunk:
            return chunk
        chunk = b"\r" * self._returned + chunk
        self._returned = chunk.endswith(b"\r")
        chunk = _LINE_END.sub(b"\n", chunk.rstrip(b"\r"))
        if b"\r" in chunk.partition(b"\n")[0]:
            del self._data[max(0, self._last_line - self.start) :]
            del self._cuts[bisect_right(self._cuts, self.end - 1) :]
        return _OVERWRITTEN.sub(b"", chunk) if b"\r" in chunk else chunk

    def _cut_long_lines(self, offset: int) -> None:
        data, at = self._data, offset - self.start
        while at + PIECE < len(data):
            if (line_end := data.rfind(b"\n", at, at + PIECE + 1)) >= 0:
                at = line_end + 1
                continue
            at += PIECE
            if inside := _OPEN_SEQUENCE.search(data, at - 64, at):
                at = inside.start()
            for _ in range(3):
                at -= data[at] & 0xC0 == 0x80  # Not inside a character.
            self._cuts.append(self.start + at)


def _either_case(character: str) -> bytes:
    cases = sorted({character, character.lower(), character.upper()})
    return b"(?:%s)" % b"|".join(re.escape(case.encode(errors="replace")) for case in cases)
