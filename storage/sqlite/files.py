"""Notices what is done to a store's files behind SQLite's back, which SQLite does not.

The `-shm` file's layout is in https://sqlite.org/walformat.html.
"""

import os
import sqlite3
import struct
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from scheduler_tui.errors import StoreUnavailable

_INDEX = struct.Struct("=14xHI12x8s56xI28xI")
_TELLING = ("scheduler_store", "sqlite_sequence", "hosts")
_WAL_HEADER, _FRAME_HEADER = 32, 24
# Long enough for a loop, which looks each second, to let go of a file that was replaced.
_LETTING_GO = 2.5
_RESTART = "stop the daemon, close the app, and start them again"
_RESTORE = (
    "stop the daemon and close the app, move the store away with its -wal and -shm,"
    " and restore a backup"
)

# Descriptors of `-shm` files, by inode. Closing one would drop this process's SQLite locks.
_indexes: dict[int, int] = {}
_watches: set["FileMonitor"] = set()
_lock = threading.Lock()


class _Index(NamedTuple):
    page_size: int
    frames: int
    salt: bytes
    # How many frames a checkpoint has copied to the store's file, and has set out to.
    copied: int
    attempted: int


class FileMonitor:
    """The three files of one open connection."""

    def __init__(self, path: Path) -> None:
        self._path, self._wal, self._shm = str(path), f"{path}-wal", f"{path}-shm"
        self.inode, self._wal_inode = _inode(self._path), _inode(self._wal)
        with _lock:
            self.shm_inode = os.stat(self._shm).st_ino
            if self.shm_inode not in _indexes:
                _indexes[self.shm_inode] = os.open(self._shm, os.O_RDONLY)
            self._descriptor = _indexes[self.shm_inode]
            _watches.add(self)
        self._seen = self._index(), os.stat(self._path)
        self._content: object = None
        _note_pair(path, f"{self._wal_inode} {self.inode}")

    def close(self) -> None:
        with _lock:
            _watches.discard(self)
            for inode in _indexes.keys() - {each.shm_inode for each in _watches}:
                if os.fstat(_indexes[inode]).st_nlink == 0:
                    os.close(_indexes.pop(inode))

    def state(self) -> object:
        """Differs after any commit, and after anything that `damage` or `change` would find."""
        files = map(_stat, (self._path, self._wal, self._shm))
        marks = [each and (each.st_ino, each.st_mtime_ns, each.st_size) for each in files]
        return marks, os.pread(self._descriptor, _INDEX.size, 0)

    def damage(self) -> str | None:
        """What opening the store again would not mend."""
        index, file, wal = self._index(), _stat(self._path), _stat(self._wal)
        if file is None or file.st_ino != self.inode or index != self._index():
            return None
        (index_was, file_was), self._seen = self._seen, (index, file)
        # Only a checkpoint writes to the file, and each leaves its mark in the index.
        is_quiet = index[2:] == index_was[2:] and index.copied == index.attempted
        is_touched = (file.st_mtime_ns, file.st_size) != (file_was.st_mtime_ns, file_was.st_size)
        if is_touched or self._content is None:
            earlier, self._content = self._content, (file.st_size, _content(self._path))
            is_other = is_touched and earlier not in (None, self._content)
            if is_other and is_quiet and _inode(self._shm) == self.shm_inode:
                return f"was written over or cut short while in use; {_RESTORE}"
        needed = _WAL_HEADER + index.frames * (_FRAME_HEADER + index.page_size)
        if index.frames and wal and wal.st_ino == self._wal_inode and wal.st_size < needed:
            return f"has lost its latest changes, as its -wal was cut short; {_RESTART}"
        return None

    def change(self) -> str | None:
        """Which file is no longer the one that is open."""
        if _inode(self._path) != self.inode:
            return "was moved, replaced or deleted"
        if _inode(self._wal) != self._wal_inode:
            return "had its -wal moved, replaced or deleted"
        if _inode(self._shm) != self.shm_inode:
            return "had its -shm moved, replaced or deleted"
        return None

    def remove_leftovers(self) -> None:
        """SQLite would take these for changes to whatever file has the store's name now."""
        if _inode(self._path) != self.inode:
            for path, inode in ((self._shm, self.shm_inode), (self._wal, self._wal_inode)):
                if _inode(path) == inode:
                    with suppress(OSError):
                        os.unlink(path)

    def _index(self) -> _Index:
        header = os.pread(self._descriptor, _INDEX.size, 0)
        return _Index._make(_INDEX.unpack(header.ljust(_INDEX.size, b"\0")))


def require_own_side_files(path: Path) -> None:
    """Before a store is opened: another file's `-wal`, or a second `-shm`, would corrupt it."""
    deadline = time.monotonic() + _LETTING_GO
    while _has_foreign_wal(path) and time.monotonic() < deadline:
        time.sleep(0.05)
    if _has_foreign_wal(path) and path.exists() and (wal := _stat(f"{path}-wal")) and wal.st_size:
        raise StoreUnavailable(
            f"{path} was replaced, but the earlier file's -wal and -shm are still beside it;"
            f" move them away. If they do belong to this file, delete {_pair(path)}",
            field="store",
        )
    inode, shm = _inode(str(path)), _inode(f"{path}-shm")
    with _lock:
        # All of a process's connections to a file share the `-shm` that the first one opened.
        if any(each.inode == inode and each.shm_inode != shm for each in _watches):
            raise StoreUnavailable(f"{path} has lost its -shm; {_RESTART}", field="store")


def _has_foreign_wal(path: Path) -> bool:
    try:
        wal, _, store = os.readlink(_pair(path)).partition(" ")
    except OSError:
        return False
    return wal == str(_inode(f"{path}-wal")) and store != str(_inode(str(path)))


def _pair(path: Path) -> str:
    """A link that says which file the `-wal` belongs to, once a loop has made the folder."""
    return f"{path}.d/wal-of"


def _note_pair(path: Path, inodes: str) -> None:
    with suppress(OSError):
        if os.readlink(_pair(path)) == inodes:
            return
        os.unlink(_pair(path))
    with suppress(OSError):
        os.symlink(inodes, _pair(path))


def _content(path: str) -> object:
    """Enough of the file, without its `-wal`, to tell a touch from another store's content."""
    # Through SQLite, which alone can close the file and keep this process's locks on it.
    address = f"{Path(path).absolute().as_uri()}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(address, uri=True)) as file:
            return [file.execute(f"SELECT * FROM {table}").fetchall() for table in _TELLING]
    except sqlite3.Error as error:
        return str(error)


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def _inode(path: str) -> int | None:
    return status.st_ino if (status := _stat(path)) else None


def create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Never open an existing file here: closing it would drop this process's SQLite locks.
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
