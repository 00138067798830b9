"""Finds out whether the program that a job's command starts is there."""

import re
import stat
from posixpath import join

from scheduler_tui.importers.crontab.shell import commands_in
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.workspace.schedules.advice import SHELL_WORDS

_ELSEWHERE = ("/usr/local/bin", "/usr/local/sbin", "/usr/sbin", "/sbin", "/snap/bin")
_PLAIN = re.compile(r"[\w./+-]+")
# After these, a name may mean something else.
_CHANGES_NAMES = re.compile(r"PATH=|(^|[\s;&({])(\.|source|eval|case|for|while|function)\s|\(\)")


def program_problem(machine: Machine, text: str, path: str) -> str | None:
    """Only of its first piece of work, which may make the programs that come later."""
    folder = None
    for command in commands_in(text):
        words = [word for word in command.words if not re.match(r"\w+=|[{!]$|(then|if)$", word)]
        if words[:1] == ["cd"]:
            folder = words[-1] if words[-1].startswith("/") else None
        if not (words and (work := command.work)):
            continue
        for program in dict.fromkeys((words[0], work[0])):
            # One that is named twice is looked for before it is run.
            if not _PLAIN.fullmatch(program) or text.split().count(program) > 1:
                continue
            is_run = program == words[0]
            if "/" not in program:
                is_sought = is_run and not (program in SHELL_WORDS or _CHANGES_NAMES.search(text))
                found = _not_on_path(machine, program, path) if is_sought else None
            elif program.startswith("/") or (folder and _PLAIN.fullmatch(folder)):
                found = _not_there(machine, join(folder or "/", program), is_run)
            else:
                found = None
            if found:
                return found
        break
    return None


def _not_there(machine: Machine, program: str, is_run: bool) -> str | None:
    if machine.has(program) is False:
        return f"its program {program} is missing"
    mode = machine.mode(program)
    if is_run and mode and not (stat.S_ISREG(mode) and mode & 0o111):
        return f"its program {program} is not executable"
    return None


def _not_on_path(machine: Machine, program: str, path: str) -> str | None:
    folders = [each for each in path.split(":") if each.startswith("/")]
    if not any(map(machine.has, folders)):
        return None
    if any(machine.has(f"{folder}/{program}") is not False for folder in folders):
        return None
    if folder := next((each for each in _ELSEWHERE if machine.has(f"{each}/{program}")), None):
        return f"its program {program} is missing from its PATH, which lacks {folder}"
    return f"its program {program} is missing"
