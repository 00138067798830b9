"""Replacing secrets in a stream, wherever its pieces happen to end."""

from scheduler_tui.keeper.masking.names import SHORTEST
from scheduler_tui.keeper.masking.spellings import spellings

MASK = b"***"


class Mask:
    def __init__(self, secrets: list[tuple[str, str]]) -> None:
        # The name of one that it has met.
        self.met: str | None = None
        self._names = {
            each: name
            for name, value in secrets
            if len(value.strip()) >= SHORTEST
            for each in spellings(value)
        }
        self.longest = max(map(len, self._names), default=0)
        # The end of the stream so far, if a secret begins like that.
        self._held = b""
        # How far into that an earlier mask reaches.
        self._covered = 0

    def feed(self, piece: bytes, *, is_last: bool = False) -> bytes:
        """As much of the stream as is now certain."""
        data = self._held + piece
        certain = len(data) if is_last else self._first_doubt(data)
        parts, at = [], self._covered
        for start, end in self._places(data, certain):
            if start >= at:
                parts += [data[at:start], MASK]
            at = max(at, end)
        parts.append(data[at:certain])
        self._held, self._covered = data[certain:], max(0, at - certain)
        return b"".join(parts)

    def skip(self) -> int:
        """For a gap in the stream, after which may come the rest of a secret. Returns how many
        more bytes that leaves out."""
        left_out = max(0, len(self._held) - self._covered) + self.longest
        self._held, self._covered = b"", self.longest
        return left_out

    def whole(self, text: str) -> str:
        return self.feed(text.encode(errors="replace"), is_last=True).decode(errors="replace")

    def _places(self, data: bytes, before: int) -> list[tuple[int, int]]:
        """All of them, because replacing one secret could leave a part of another."""
        places = []
        for secret, name in self._names.items():
            # One byte is far quicker to look for, and most output has no backslash.
            start = data.find(secret) if secret[0] in data else -1
            while 0 <= start < before:
                places.append((start, start + len(secret)))
                self.met = name
                start = data.find(secret, start + 1)
        return sorted(places)

    def _first_doubt(self, data: bytes) -> int:
        first = len(data)
        for secret in self._names:
            start = data.find(secret[0], max(0, len(data) - len(secret) + 1), first)
            while start >= 0 and not secret.startswith(data[start:]):
                start = data.find(secret[0], start + 1, first)
            first = first if start < 0 else start
        return first


def mask_report(
    report: str | None, secrets: list[tuple[str, str]], stored: set[tuple[str, str | None]]
) -> tuple[str | None, str | None]:
    """Also returns the name of a secret that was in it. It may hold those that are `stored`."""
    if not (report and secrets):
        return report, None
    mask = Mask([each for each in secrets if each not in stored])
    masked = mask.whole(_unescaped(report))
    return masked if mask.met else mask.whole(report), mask.met


def _unescaped(report: str) -> str:
    """JSON has many ways to escape a letter, and whoever reads the report undoes them all."""
    if "\\" not in report:
        return report
    import json

    try:
        return json.dumps(json.loads(report.removeprefix("\ufeff")), ensure_ascii=False)
    except (ValueError, RecursionError):
        return report
