"""Editing one line of text, with the keys of a shell's prompt.

Textual's `Input` costs twice as much at each key; see docs/reference/architecture.md.
"""

import re


def edit_line(text: str, at: int, key: str) -> tuple[str, int] | None:
    """The text and the caret's place after a key; None if the key does not edit."""
    match key:
        case "left" | "ctrl+b":
            return text, max(at - 1, 0)
        case "right" | "ctrl+f":
            return text, min(at + 1, len(text))
        case "home" | "ctrl+a":
            return text, 0
        case "end" | "ctrl+e":
            return text, len(text)
        case "ctrl+left" | "alt+left":
            return text, _word_start(text, at)
        case "ctrl+right" | "alt+right":
            word = re.compile(r"\s*\S*").match(text, at)
            return text, word.end() if word else at
        case "backspace":
            return _cut(text, max(at - 1, 0), at)
        case "delete" | "ctrl+d":
            return _cut(text, at, at + 1)
        case "ctrl+w" | "alt+backspace":
            return _cut(text, _word_start(text, at), at)
        case "ctrl+u":
            return _cut(text, 0, at)
        case "ctrl+k":
            return _cut(text, at, len(text))
        case _:
            return None


def _cut(text: str, start: int, end: int) -> tuple[str, int]:
    return text[:start] + text[end:], start


def _word_start(text: str, at: int) -> int:
    before = text[:at].rstrip()
    return len(before) - len(before.rsplit(None, 1)[-1]) if before else 0
