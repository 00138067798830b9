"""The usual folders of a user's settings and store."""

import os
import pwd
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scheduler_tui.errors import StoreUnavailable

_APP = "scheduler-tui"


class Places(NamedTuple):
    settings: Path
    data: Path


# They serve the one user who owns them, as `service install --system` arranges.
SYSTEM = Places(Path("/etc", _APP), Path("/var/lib", _APP))
# The parent of the folders of users who have no home.
TEMPORARY = Path("/var/tmp")
SYSTEM_UNITS = Path("/etc/systemd/system")


def usual_places() -> Places:
    personal = personal_places()
    if personal and is_chosen(personal):
        return personal
    with suppress(OSError):
        if SYSTEM.data.stat().st_uid == os.geteuid():
            return SYSTEM
    if personal and (_has_home() or _can_make(personal.data)):
        return personal
    folder = _temporary_folder()
    return Places(folder, folder)


def personal_places() -> Places | None:
    """None if neither `HOME` nor the system's accounts name a home."""
    import platformdirs

    if not (os.path.isabs(os.path.expanduser("~")) or os.environ.get("XDG_DATA_HOME")):
        return None
    data = platformdirs.user_data_path(_APP)
    try:
        return Places(platformdirs.user_config_path(_APP), data)
    except RuntimeError:
        return Places(data, data)


def is_chosen(personal: Places) -> bool:
    """Folders that are in use are never left for others."""
    return bool(os.environ.get("XDG_DATA_HOME")) or any(map(os.path.exists, personal))


def service_users() -> list[str]:
    """Those for whom the system runs a daemon."""
    users = []
    for path in sorted(SYSTEM_UNITS.glob("scheduler*.service")):
        with suppress(OSError, ValueError):
            if "SCHEDULER_SERVICE=" in (unit := path.read_text(encoding="utf-8")):
                users += re.findall(r"^User=(.+)", unit, re.MULTILINE)
    return users


def _has_home() -> bool:
    try:
        home = pwd.getpwuid(os.geteuid()).pw_dir
    except KeyError:
        return False
    return home != "/" and os.path.isdir(home)


def _can_make(folder: Path) -> bool:
    return os.access(next(filter(os.path.exists, folder.absolute().parents)), os.W_OK)


def _temporary_folder() -> Path:
    folder = TEMPORARY / f"{_APP}-{os.geteuid()}"
    with suppress(OSError):
        folder.mkdir(0o700, exist_ok=True)
        # Anybody could have made it first.
        found = folder.lstat()
        if stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid():
            return folder
    raise StoreUnavailable(
        f"you have no home folder, and cannot have {folder}; name a folder in SCHEDULER_HOME",
        field="store",
    )
