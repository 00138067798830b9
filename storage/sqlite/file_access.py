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
# What a daemon remembers for its user, which may hold a secret ping URL.
_PRIVATE = "hosts/*/options-*.json"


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
        return _group_sharing(path.parent)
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
    if _group_sharing(folder) != group:
        for entry in folder.iterdir():
            if not entry.name.startswith((path.name, "config.")):
                raise Conflict(
                    f"{folder} would be opened to the group, but holds {entry.name} too;"
                    " give the store a folder of its own with `scheduler store copy`"
                )
        _open_to(folder, group)
    spool.mkdir(mode=0o700, exist_ok=True)
    inside = () if _group_sharing(spool) == group else spool.rglob("*")
    for each in (*inside, spool, *_files_of(path)):
        if not each.match(_PRIVATE):
            _open_to(each, group)
    return [
        f"the group cannot pass through {above}; move the store with `scheduler store copy`"
        for above in folder.parents
        if not _lets_through(above.stat(), group)
    ][:1]


def share_again(path: Path) -> None:
    """A backup is private. Put in a team's place, it finds the spool still open to their group."""
    spool = Path(f"{path}.d")
    if spool.exists() and (group := _group_sharing(spool)) is not None:
        for each in _files_of(path):
            _open_to(each, group)


def _files_of(path: Path) -> tuple[Path, ...]:
    """The store itself comes last: until it is opened, a failure has let nobody write to it."""
    return Path(f"{path}-wal"), Path(f"{path}-shm"), path


def _group_sharing(folder: Path) -> int | None:
    status = folder.stat()
    return status.st_gid if status.st_mode & _SHARED_FOLDER == _SHARED_FOLDER else None


def _open_to(path: Path, group: int) -> None:
    with suppress(FileNotFoundError):
        status = path.lstat()
        shared = _SHARED_FOLDER if stat.S_ISDIR(status.st_mode) else _SHARED_FILE
        # What a teammate has made is open already, and only they could change it.
        is_open = status.st_gid == group and status.st_mode & (shared | stat.S_IRWXO) == shared
        if not (is_open or stat.S_ISLNK(status.st_mode)):
            os.chown(path, -1, group)
            path.chmod(status.st_mode & 0o700 | shared)


def _lets_through(status: os.stat_result, group: int) -> bool:
    return bool(status.st_mode & (stat.S_IXGRP if status.st_gid == group else stat.S_IXOTH))
