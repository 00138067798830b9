"""Who can reach a store that is a file."""

import os
import pwd
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scheduler_tui.errors import StoreUnavailable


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
            f" and its mode has to be 660. Its owner, user {path.stat().st_uid}, sets that with"
            " `scheduler team init --group NAME`; unless they are an admin, first `chown` the file"
            " to one",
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
