"""A command that begins with `#!` is a script, and names its own interpreter."""

import os

from scheduler_tui.model.spec import JobSettings


def script_of(command: str) -> str | None:
    """From its `#!` on, with the line ends that interpreters expect."""
    script = command.lstrip("\ufeff \t\r\n")
    return script.replace("\r\n", "\n") if script.startswith("#!") else None


def interpreter_of(command: str, shell: str) -> list[str]:
    """The words after `#!`. There are none if it is shell text, or a shell was chosen for it."""
    script = script_of(command)
    if script is None or shell != JobSettings.shell:
        return []
    line = script[2:].partition("\n")[0]
    words = line.split()
    if len(words) > 2 and os.path.basename(words[0]) == "env" and words[1] == "-S":
        # env splits the rest itself, and knows about quotes.
        return line.strip().split(None, 2)
    return words
