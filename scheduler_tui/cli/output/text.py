"""Text on a terminal. Whatever people and jobs wrote is shown, and never obeyed."""

import codecs
import os
import re
import shutil
import sys
from contextlib import suppress
from typing import TextIO

from scheduler_tui.model.output.control_codes import UNSAFE

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
_PLAIN_SIGNS = str.maketrans(
    {"…": "...", "→": "->", "←": "<-", "×": "x", "“": '"', "”": '"', "’": "'"}
    | dict.fromkeys("–—·─", "-")
    | dict.fromkeys("•●", "*")
    | dict.fromkeys("╭╮╰╯├┤┬┴┼", "+")
    | {"│": "|", "✓": "+", "✗": "x"}
)
_STYLE_OF_STATE = {
    **dict.fromkeys(("active", "succeeded", "ok"), "green"),
    **dict.fromkeys(("failed", "timed_out", "lost", "stopped", "held", "silent"), "red"),
    **dict.fromkeys(("paused", "retrying", "missed", "overdue"), "yellow"),
    **dict.fromkeys(("running", "waiting", "queued"), "cyan"),
    **dict.fromkeys(
        ("off", "finished", "deleted", "skipped", "cancelled", "retired", "disabled"), "dim"
    ),
}


def one_line(text: str) -> str:
    """Control characters are written out, as `\\n` or `\\x1b`."""
    return _spelt(UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text).replace("\n", "\\n"))


def is_utf8(stream: TextIO) -> bool:
    return codecs.lookup(stream.encoding).name == "utf-8"


def _spelt(text: str) -> str:
    """In what the locale can show: signs turn plain, and other letters into their codes."""
    if text.isascii() or is_utf8(sys.stdout):
        return text
    encoding = sys.stdout.encoding
    return text.translate(_PLAIN_SIGNS).encode(encoding, "backslashreplace").decode(encoding)


def safe(text: str, tab: int = 4) -> str:
    """As `one_line`, keeping line ends."""
    return "\n".join(map(one_line, text.expandtabs(tab).split("\n")))


def columns(stream: TextIO) -> int | None:
    """None for a pipe or a file, where nothing is cut or wrapped."""
    return shutil.get_terminal_size().columns if stream.isatty() else None


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def shortened(text: str, room: int) -> str:
    if width(text) <= room:
        return text
    from rich.cells import set_cell_size

    ellipsis = _spelt("…")[:room]
    return set_cell_size(text, room - len(ellipsis)) + ellipsis


# textwrap counts characters, and not the cells that they take.
def wrapped(text: str, room: int | None, indent: str = "") -> list[str]:
    """`indent` goes before what is carried over. Paths stay whole, so that they can be copied."""
    if room is None:
        return text.split("\n")
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for word in re.findall(r" *[^ ]+", paragraph):
            whole = "/" in word or width(indent + word) <= room
            for piece in [word] if whole else word:
                if line.strip() and width(line + piece) > room:
                    lines.append(line.rstrip())
                    line, piece = indent, piece.lstrip(" ")
                line += piece
        lines.append(line)
    return lines


def styled(text: str, style: str | None, stream: TextIO) -> str:
    if not (style and text and stream.isatty()):
        return text
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def state_style(text: str) -> str | None:
    """The colour of a cell that starts with a status or a run's state."""
    return _STYLE_OF_STATE.get(text.partition(" ")[0].rstrip(",:"))


def say(text: str = "", style: str | None = None) -> None:
    """A sentence on standard output."""
    _write(text, style, sys.stdout)


def print_file(content: str) -> None:
    """As it is, and so in UTF-8, except on a terminal."""
    if sys.stdout.isatty():
        sys.stdout.write(safe(content))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(content.encode(errors="backslashreplace"))


def note(text: str, style: str | None = None) -> None:
    """A sentence on standard error, which keeps it out of what a script reads."""
    with suppress(OSError):
        sys.stdout.flush()
    _write(text, style, sys.stderr)


def fail(message: str, hint: str | None = None) -> None:
    note(f"Error: {message}", "red")
    if hint:
        note(hint)


def warn(text: str) -> None:
    note(f"Warning: {text}", "yellow")


def _write(text: str, style: str | None, stream: TextIO) -> None:
    for line in wrapped(safe(text), columns(stream), "  "):
        print(styled(line, style, stream), file=stream)
