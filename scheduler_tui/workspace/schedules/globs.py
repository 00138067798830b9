"""Lists the files that a schedule's `on_file` matches."""

import os
import re
import stat
from contextlib import suppress
from glob import iglob

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model import limits
from scheduler_tui.timing.text.phrases import counted


def folder_of(pattern: str) -> str:
    """The deepest that holds all of its matches. `[*]` is how a glob spells a plain `*`."""
    fixed = re.match(r"(?:\[[*?[]\]|[^*?[])*", pattern)
    return os.path.dirname(re.sub(r"\[(.)\]", r"\1", fixed[0] if fixed else ""))


def matching_files(pattern: str) -> dict[str, os.stat_result]:
    """Raises where `glob` would take a folder that it cannot read for an empty one."""
    folder, found = folder_of(pattern), {}
    try:
        os.scandir(folder).close()
        os.stat(os.path.join(folder, "."))
    except OSError as error:
        raise SchedulerError(f"the folder {folder} cannot be read ({error.strerror})") from None
    for path in iglob(pattern, recursive=True):
        with suppress(OSError):
            if stat.S_ISREG((facts := os.stat(path)).st_mode):
                found[path] = facts
        if len(found) > limits.WATCHED_FILES:
            raise SchedulerError(f"over {limits.WATCHED_FILES:,} files match {pattern}")
    return found


def glob_advice(pattern: str, *, is_new: bool) -> list[str]:
    if os.path.isdir(pattern):
        return [f"{pattern} is a folder; for the files in it, write {pattern}/*."]
    try:
        count = len(matching_files(pattern))
    except SchedulerError as error:
        return [f"No file is seen while {error}."]
    there = f"{counted(count, 'file')} there already will {'each ' * (count > 1)}get a run."
    return [there] if count and is_new else []
