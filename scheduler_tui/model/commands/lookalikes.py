"""Characters that documents and chats put in place of a shell's spaces, quotes and dashes."""

import re
import unicodedata
from collections.abc import Iterator

_SPACES = "\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
# Without the two joiners, which some scripts and emoji need.
_UNSEEN = "\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_SINGLE_QUOTES = "\u00b4\u2018-\u201b\u2032\uff07"
_DOUBLE_QUOTES = "\u00ab\u00bb\u201c-\u201f\u2033\uff02"
_DASHES = "\u2010-\u2015\u2212\uff0d"
_WIDE_SIGNS = "\uff04\uff06\uff1b\uff1c\uff1d\uff1e\uff5c"

# Within real quotes, or in a comment, most of these are only prose.
_PROSE = re.compile(r"""\\.|(?P<prose>'[^']*'|"(?:[^"\\]|\\.)*")|(?<!\S)#(?!!)[^\n]*""", re.S)
_OPTION = rf"(?<![^\s'\"-])[{_DASHES}](?=[{_DASHES}-]?[A-Za-z])"
_IN_PROSE = re.compile(
    rf"[{_SPACES}{_UNSEEN}]|{_OPTION}|(?:(?<=[{{\[=])|(?<=^.))[{_SINGLE_QUOTES}{_DOUBLE_QUOTES}]"
)
_IN_CODE = re.compile(
    rf"[{_SPACES}{_UNSEEN}{_DOUBLE_QUOTES}{_WIDE_SIGNS}]|{_OPTION}"
    rf"|(?<!\w)[{_SINGLE_QUOTES}]|[{_SINGLE_QUOTES}](?!\w)"
)
_REMEDIES = {
    _SPACES: "is not read as a space; type a plain one",
    _UNSEEN: "cannot be seen, and becomes part of a word; type that word again",
    _SINGLE_QUOTES: "is not read as a quote; type '",
    _DOUBLE_QUOTES: 'is not read as a quote; type "',
    _DASHES: "does not begin an option; type - or --",
    _WIDE_SIGNS: "is only text to a shell; type the plain sign",
}


def lookalike_advice(command: str) -> list[str]:
    """A sentence for the first of each kind."""
    advice: dict[str, str] = {}
    for at in () if command.isascii() else _places(command):
        sign = command[at]
        remedy = next(words for kind, words in _REMEDIES.items() if re.match(f"[{kind}]", sign))
        name = unicodedata.name(sign).lower()
        advice.setdefault(
            remedy, f"The command's {name} (U+{ord(sign):04X}, character {at + 1}) {remedy}."
        )
    return list(advice.values())


def _places(command: str) -> Iterator[int]:
    start = 0
    for passage in _PROSE.finditer(command):
        yield from (each.start() for each in _IN_CODE.finditer(command, start, passage.start()))
        inside = _IN_PROSE.finditer(passage["prose"] or "")
        yield from (passage.start() + each.start() for each in inside)
        start = passage.end()
    yield from (each.start() for each in _IN_CODE.finditer(command, start))
