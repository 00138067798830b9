"""A service's commands as shell text that does the same."""

import re
import shlex
from collections.abc import Sequence

from scheduler_tui.importers.systemd.commands import Command

NAME = r"[A-Za-z_][A-Za-z0-9_]*"
# The shell has its own of these, which behave otherwise.
_BUILT_IN = ("echo", "printf", "kill", "pwd", "time", "test", "[")


def script_of(commands: Sequence[Command], umask: str = "") -> str:
    lines = [_line(each) for each in commands]
    before = ["set -e"] if lines[1:] else []
    if split_variables(commands):
        # systemd splits their values into words, but matches no files by them.
        before.append("set -f")
    return "\n".join([*before, *([f"umask {shlex.quote(umask)}"] if umask else []), *lines])


def split_variables(commands: Sequence[Command]) -> set[str]:
    """Those that stand alone as `$NAME`, and so may be any number of arguments."""
    words = (word for each in commands if ":" not in each.prefixes for word in each.words[1:])
    return {word[1:] for word in words if re.fullmatch(rf"\${NAME}", word)}


def _line(command: Command) -> str:
    program, *arguments = command.words
    word = shlex.quote if ":" in command.prefixes else _word
    start = ["env"] * (program in _BUILT_IN) + [shlex.quote(program)]
    return " ".join([*start, *map(word, arguments)]) + " || true" * ("-" in command.prefixes)


def _word(word: str) -> str:
    """Within a word systemd fills in only `${NAME}`, and `$$` is a dollar."""
    if re.fullmatch(rf"\${NAME}", word):
        return word
    text = written = ""
    for index, piece in enumerate(re.split(rf"(\$\$|\$\{{{NAME}\}})", word)):
        if index % 2 and piece != "$$":
            written, text = f'{written}{text and shlex.quote(text)}"{piece}"', ""
        else:
            text += "$" if index % 2 else piece
    return written + (shlex.quote(text) if text or not written else "")
