"""Replacing secrets in a stream, wherever its pieces happen to end."""

from scheduler_tui.keeper.masking.names import SHORTEST

MASK = b"***"
_IN_URLS = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~")
_IN_JSON = {code: f"\\u{code:04x}" for code in range(32)} | str.maketrans(
    {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)


class Mask:
    def __init__(self, secrets: list[tuple[str, str]]) -> None:
        # The name of one that it has met.
        self.met: str | None = None
        self._names = {each: name for name, value in secrets for each in _spellings(value)}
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
            start = data.find(secret)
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


def _spellings(value: str) -> set[bytes]:
    """As it is, by lines, and as `set -x`, JSON and URLs have it."""
    if len(value := value.strip()) < SHORTEST:
        return set()
    in_json = value.translate(_IN_JSON)
    texts = {value, value.replace("'", "'\\''"), in_json, "".join(map(_in_ascii, in_json))}
    texts.update(line for each in value.splitlines() if len(line := each.strip()) >= SHORTEST)
    raw = value.encode(errors="surrogateescape")
    in_url = b"".join(b"%c" % each if each in _IN_URLS else b"%%%02X" % each for each in raw)
    return {in_url, *(text.encode(errors="surrogateescape") for text in texts)}


def _in_ascii(letter: str) -> str:
    if (code := ord(letter)) < 0x10000:
        return letter if code < 128 else f"\\u{code:04x}"
    return f"\\u{0xD7C0 + (code >> 10):04x}\\u{0xDC00 + (code & 0x3FF):04x}"
