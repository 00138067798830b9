"""Paths of a machine whose files lie under some folder."""

import errno
import os
from pathlib import Path

_MOST_LINKS = 40


def machine_root(given: str | None = None) -> Path:
    return Path(os.path.abspath(given or os.environ.get("SCHEDULER_ROOT") or "/"))


def within(root: Path, path: str) -> str:
    """Follows links as that machine would, so that none leads out of `root`."""
    top, done = str(root).rstrip("/"), list[str]()
    left, links = path.split("/")[::-1], 0
    while left:
        part = left.pop()
        if part == "..":
            del done[-1:]
        elif part not in ("", "."):
            here = "/".join([top, *done, part])
            if not os.path.islink(here):
                done.append(part)
                continue
            if (links := links + 1) > _MOST_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
            target = os.readlink(here)
            done = [] if target.startswith("/") else done
            left += target.split("/")[::-1]
    return "/".join([top, *done]) or "/"
