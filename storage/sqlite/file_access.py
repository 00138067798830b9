"""Who can reach a store that is a file."""

import os
import pwd
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scheduler_tui.errors import BadInput, Conflict, NotAllowed, NotFound, StoreUnavailable

_SHARED_FOLDER = stat.S_ISGID | stat.S_IRWXG
_SHARED_FILE = stat.S_IRGRP | stat.S_IWGRP


def account_of(name: str) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        return None


def shut_out(path: Path, name: str) -> str | None:
    """What keeps a Unix user from opening the file, where that can be told."""
    account, status = account_of(name), path.stat()
    if account is None:
        return None if name.isdecimal() else f"{name} is not a Unix user on this machine"
    if account.pw_uid in (0, status.st_uid):
        return None
    if status.st_gid not in os.getgrouplist(name, account.pw_gid):
        return f"{name} cannot open {path} yet; add them to its group ({status.st_gid})"
    return None


def is_shared(path: Path) -> bool:
    return bool(path.stat().st_mode & stat.S_IWGRP)


def require_writable(path: Path) -> None:
    """A mere reader would leave a `-shm` file of their own, which then locks the writers out."""
    if os.access(path.parent, os.W_OK) and not os.access(path, os.W_OK):
        raise StoreUnavailable(
            f"{path} is read-only for you, or private; even a viewer has to be in its group,"
            " and its mode has to be 660",
            field="store",
        )


def other_writer(path: Path) -> str | None:
    """Whoever can write to any folder above the store can put another store in its place."""
    # Strings, because a root loop asks in each transaction, and pathlib is slow.
    own = [f"{path}{suffix}" for suffix in ("", "-wal", "-shm", ".d")]
    folders = {os.path.dirname(os.path.realpath(each)) for each in filter(os.path.islink, own)}
    folders.add(os.path.realpath(path.parent))
    above = [each for folder in sorted(folders) for each in _from_here_up(folder)]
    for each in (*own, *above):
        with suppress(FileNotFoundError):
            status = os.stat(each)
            if status.st_uid not in (0, os.geteuid()):
                return f"{each} belongs to user {status.st_uid}"
            # In a sticky folder, such as /tmp, nobody can replace another's files.
            sticky = each in above and status.st_mode & stat.S_ISVTX
            if status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not sticky:
                return f"{each} has mode {stat.S_IMODE(status.st_mode):o}"
    return None


def _from_here_up(folder: str) -> Iterator[str]:
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def group_for(path: Path, typed: str | None) -> int | None:
    """The group that is named, or else that of a folder which is already set up for sharing."""
    import grp

    if typed is None:
        folder = path.parent.stat()
        return folder.st_gid if folder.st_mode & _SHARED_FOLDER == _SHARED_FOLDER else None
    try:
        group = int(typed) if typed.isdecimal() else grp.getgrnam(typed).gr_gid
    except (KeyError, ValueError):
        raise NotFound(f"there is no Unix group {typed!r}", field="group") from None
    if group >= 2**32 - 1:
        raise BadInput("is too large for a group's id", field="group")
    if os.geteuid() != 0 and group not in (os.getegid(), *os.getgroups()):
        raise NotAllowed(f"you are not in {typed}; join it, and log in again", field="group")
    return group


def share(path: Path, group: int) -> list[str]:
    """Opens the store, its spool and its folder to the group. Returns warnings."""
    folder, spool = path.parent, Path(f"{path}.d")
    status = folder.stat()
    if status.st_gid != group or status.st_mode & _SHARED_FOLDER != _SHARED_FOLDER:
        for entry in folder.iterdir():
            if not entry.name.startswith((path.name, "config.")):
                raise Conflict(
                    f"{folder} would be opened to the group, but holds {entry.name} too;"
                    " give the store a folder of its own with `scheduler store copy`"
                )
        _open_to(folder, group)
    spool.mkdir(mode=0o700, exist_ok=True)
    # The store itself comes last: until then, a failure has let nobody write to it.
    for each in (spool, *spool.rglob("*"), Path(f"{path}-wal"), Path(f"{path}-shm"), path):
        with suppress(FileNotFoundError):
            _open_to(each, group)
    return [
        f"the group cannot pass through {above}; move the store with `scheduler store copy`"
        for above in folder.parents
        if not _lets_through(above.stat(), group)
    ][:1]


def _open_to(path: Path, group: int) -> None:
    mode = path.lstat().st_mode
    if not stat.S_ISLNK(mode):
        os.chown(path, -1, group)
        path.chmod(mode & 0o700 | (_SHARED_FOLDER if stat.S_ISDIR(mode) else _SHARED_FILE))


def _lets_through(status: os.stat_result, group: int) -> bool:
    return bool(status.st_mode & (stat.S_IXGRP if status.st_gid == group else stat.S_IXOTH))
