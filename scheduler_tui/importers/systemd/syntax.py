"""How systemd writes settings, words, lengths of time and environment files.

configparser keeps one value of a repeated key, and shlex lacks C's escapes.
"""

import re
from collections.abc import Iterator
from datetime import timedelta

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.durations import check_length
from scheduler_tui.timing.text.phrases import quoted

_SPANS = {
    1e-6: "us usec µs μs",
    1e-3: "ms msec",
    1: " s sec second seconds",
    60: "m min minute minutes",
    3600: "h hr hour hours",
    86400: "d day days",
    604800: "w week weeks",
    2629800: "M month months",
    31557600: "y year years",
}
_SECONDS_IN = {word: size for size, words in _SPANS.items() for word in words.split(" ")}
_AMOUNT = r"\s*+\+?([0-9]++(?:\.[0-9]++)?|\.[0-9]++)\s*+([^\W\d]*+)"
_ESCAPES = dict(zip("abfnrtvs\\\"'", "\a\b\f\n\r\t\v \\\"'", strict=True))
_ESCAPE = r"(?:\\x[0-9a-fA-F]{2})+|\\(?:[0-3][0-7]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)"
_QUOTED = r""""((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'"""


def settings_in(text: str) -> Iterator[tuple[str, str, str]]:
    """Each as (section, key, value). Comments may stand between continued lines."""
    section = begun = ""
    for line in [*re.split(r"\r\n?|\n", text), ""]:
        if line.lstrip().startswith(("#", ";")):
            continue
        line, begun = begun + line, ""
        if (len(line) - len(line.rstrip("\\"))) % 2:
            begun = line[:-1] + " "
        elif (line := line.strip()).startswith("["):
            if not line.endswith("]"):
                raise BadInput(f"{quoted(line)} is not a section's heading")
            section = line[1:-1]
        elif "=" in line:
            key, _, value = line.partition("=")
            yield section, key.strip(), value.strip()


def raw_words(text: str) -> list[str]:
    """With their quotes and escapes, which tell `;` from `\\;`."""
    word = re.compile(rf"""(?:{_QUOTED}|\\.?|[^\s"'\\])++""", re.S)
    if word.sub("", text).strip():
        raise BadInput(f"a quote is not closed in {quoted(text)}")
    return [match[0] for match in word.finditer(text)]


def unquoted(word: str) -> str:
    """Unlike a shell, systemd reads C's escapes within either kind of quotes, and outside them."""

    def part(match: re.Match[str]) -> str:
        inner = match[0] if match[0].startswith("\\") else match[0][1:-1]
        return re.sub(_ESCAPE, _unescaped, inner)

    return re.sub(f"{_QUOTED}|{_ESCAPE}", part, word)


def words(text: str) -> list[str]:
    return list(map(unquoted, raw_words(text)))


def _unescaped(match: re.Match[str]) -> str:
    code = match[0][1:]
    if len(code) == 1:
        return _ESCAPES.get(code, match[0])
    if code[0] == "x":
        return bytes.fromhex(match[0].replace("\\x", "")).decode(errors="replace")
    return chr(int(code, 8) if code[0].isdigit() else int(code[1:], 16))


def is_true(text: str) -> bool:
    return text.lower() in ("1", "yes", "y", "true", "t", "on")


def time_span(text: str, key: str) -> timedelta | None:
    """None for `infinity`. A bare number is in seconds, and `M` is a month."""
    if text == "infinity":
        return None
    amounts = re.findall(_AMOUNT, text) if re.fullmatch(f"(?:{_AMOUNT})+", text) else []
    if not amounts or any(unit not in _SECONDS_IN for _, unit in amounts):
        raise BadInput(f"{key}={quoted(text)} is not a length of time, such as 90s or 1h 30min")
    seconds = sum(float(number) * _SECONDS_IN[unit] for number, unit in amounts)
    check_length(seconds, text, key)
    return timedelta(seconds=seconds)
