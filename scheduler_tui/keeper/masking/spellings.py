"""The ways in which shells, JSON and URLs write a value."""

from scheduler_tui.keeper.masking.names import SHORTEST


def _escaped(letters: str) -> dict[int, str]:
    return {ord(letter): "\\" + letter for letter in letters}


_BREAKS = str.maketrans({"\n": "\\n", "\r": "\\r", "\t": "\\t"})
_IN_JSON = {code: f"\\u{code:04x}" for code in range(32)} | _BREAKS | _escaped('"\\')
_OF_LETTERS = (
    # `set -x`, `export -p` and `printf %q`.
    {ord("'"): "'\\''"},
    _escaped('"$\\`'),
    _escaped(" !\"$&'()*,;<>?[\\]^`{|}"),
    # Go's JSON.
    _IN_JSON | {code: f"\\u{code:04x}" for code in b"&<>"},
)
_PLAIN = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"
_IN_URLS = {code: f"%{code:02X}" for code in range(256) if code not in _PLAIN}
_OF_BYTES = (
    _IN_URLS,
    _IN_URLS | {ord(" "): "+"},
    _IN_URLS | {ord("/"): "/"},
    # Bash's $'…', in a locale that lacks the letter.
    {code: f"\\{code:03o}" for code in range(128, 256)} | _BREAKS | _escaped("'\\"),
)


def spellings(value: str) -> set[bytes]:
    """Of the whole value, and of each line that is long enough."""
    value = value.strip()
    lines = (line for each in value.splitlines() if len(line := each.strip()) >= SHORTEST)
    in_json = value.translate(_IN_JSON)
    in_ascii = "".join(map(_in_ascii, in_json))
    raw = value.encode(errors="surrogateescape")
    texts = {value, *lines, in_json, in_ascii, repr(value)[1:-1], repr(raw)[2:-1]}
    texts.update(value.translate(table) for table in _OF_LETTERS)
    texts.update(raw.decode("latin-1").translate(table) for table in _OF_BYTES)
    # PHP's JSON, and bash's trace of the right side of [[ a == "b" ]].
    texts |= {in_ascii.replace("/", "\\/"), "".join("\\" + letter for letter in value)}
    return {text.encode(errors="surrogateescape") for text in texts if text}


def _in_ascii(letter: str) -> str:
    if (code := ord(letter)) < 0x10000:
        return letter if code < 128 else f"\\u{code:04x}"
    return f"\\u{0xD7C0 + (code >> 10):04x}\\u{0xDC00 + (code & 0x3FF):04x}"
