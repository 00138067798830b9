"""Opens the files of a team's SQLite store to a Unix group."""

import grp
import os
import stat
from contextlib import suppress
from pathlib import Path

from scheduler_tui.errors import BadInput, Conflict, NotAllowed, NotFound
from scheduler_tui.workspace.access import is_team
from scheduler_tui.workspace.workspace import Workspace

_SHARED_FOLDER = stat.S_ISGID | stat.S_IRWXG
_SHARED_FILE = stat.S_IRGRP | stat.S_IWGRP


def group_for(ws: Workspace, typed: str | None) -> int | None:
    """The group that is named, or else that of a folder which is already set up for sharing."""
    if typed is None:
        return None if ws.store.is_server else _group_sharing(Path(ws.store.location).parent)
    if ws.store.is_server:
        raise BadInput("is for SQLite; on PostgreSQL, people are database roles", field="group")
    try:
        group = int(typed) if typed.isdecimal() else grp.getgrnam(typed).gr_gid
    except (KeyError, ValueError):
        raise NotFound(f"there is no Unix group {typed!r}", field="group") from None
    if group >= 2**32 - 1:
        raise BadInput("is too large for a group's id", field="group")
    if os.geteuid() != 0 and group not in (os.getegid(), *os.getgroups()):
        raise NotAllowed(f"you are not in {typed}; join it, and log in again", field="group")
    return group


def share(ws: Workspace, group: int) -> list[str]:
    """Opens the store, its spool and its folder to the group. Returns warnings."""
    path = Path(ws.store.location)
    folder = path.parent
    if _group_sharing(folder) != group:
        for entry in folder.iterdir():
            if not entry.name.startswith((path.name, "config.")):
                raise Conflict(
                    f"{folder} would be opened to the group, but holds {entry.name} too;"
                    " give the store a folder of its own with `scheduler store copy`"
                )
        _open_to(folder, group)
    ws.spool.make()
    for each in (*ws.spool.team_paths(), *_files_of(path)):
        _open_to(each, group)
    return _barrier(path, group)


def share_again(ws: Workspace) -> None:
    """A backup is private. Put in a team's place, it finds the spool still open to their group."""
    if (group := _team_group(ws)) is not None:
        for each in _files_of(Path(ws.store.location)):
            _open_to(each, group)


def sharing_warnings(ws: Workspace) -> list[str]:
    """What keeps the team's group from a store that was once shared."""
    if (group := _team_group(ws)) is None:
        return []
    path = Path(ws.store.location)
    # The review of a sealed store sees to its mode.
    if _is_open(path.stat(), group) or ws.store.info().sealed:
        return _barrier(path, group)
    fix = f"run `scheduler team init --group {group}`"
    return [f"{path} needs the team's group and mode 660; {fix}"]


def _team_group(ws: Workspace) -> int | None:
    if ws.store.is_server or not (is_team(ws) and ws.spool.path.exists()):
        return None
    return _group_sharing(ws.spool.path)


def _barrier(path: Path, group: int) -> list[str]:
    return [
        f"the group cannot pass through {above}; move the store with `scheduler store copy`,"
        f" and run `scheduler team init --group {group}` there"
        for above in path.parent.parents
        if not _lets_through(above.stat(), group)
    ][:1]


def _files_of(path: Path) -> tuple[Path, ...]:
    """The store itself comes last: until it is opened, a failure has let nobody write to it."""
    return Path(f"{path}-wal"), Path(f"{path}-shm"), path


def _group_sharing(folder: Path) -> int | None:
    status = folder.stat()
    return status.st_gid if status.st_mode & _SHARED_FOLDER == _SHARED_FOLDER else None


def _open_to(path: Path, group: int) -> None:
    with suppress(FileNotFoundError):
        status = path.lstat()
        # What a teammate has made is open already, and only they could change it.
        if not (_is_open(status, group) or stat.S_ISLNK(status.st_mode)):
            os.chown(path, -1, group)
            path.chmod(status.st_mode & 0o700 | _shared(status))


def _is_open(status: os.stat_result, group: int) -> bool:
    """To this group, and to no others."""
    bits = _shared(status)
    return status.st_gid == group and status.st_mode & (bits | stat.S_IRWXO) == bits


def _shared(status: os.stat_result) -> int:
    return _SHARED_FOLDER if stat.S_ISDIR(status.st_mode) else _SHARED_FILE


def _lets_through(status: os.stat_result, group: int) -> bool:
    return bool(status.st_mode & (stat.S_IXGRP if status.st_gid == group else stat.S_IXOTH))
