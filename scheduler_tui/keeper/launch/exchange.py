"""The files through which a job gets its data and hands back its result."""

import os
import stat

from scheduler_tui.keeper import files
from scheduler_tui.keeper.files import best_effort, write_at

RESULT_LIMIT = 2 << 20


def _write_private(path: str, content: bytes) -> int:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)
    try:
        write_at(descriptor, content, 0)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def nameless_file(folder: str, content: bytes) -> int:
    """A descriptor from which to read `content`. Unlike a pipe, it needs no feeding."""
    path = f"{folder}/{files.NAMELESS}"
    try:
        return _write_private(path, content)
    finally:
        with best_effort:
            os.unlink(path)


class Exchange:
    """SCHEDULER_DATA, SCHEDULER_OUTPUT and the job's script, in the keeper's folder."""

    def __init__(self, folder: str, attempt: int) -> None:
        self.data_path = f"{folder}/{attempt}{files.DATA_SUFFIX}"
        self.result_path = f"{folder}/{attempt}{files.RESULT_SUFFIX}"
        self.script_path = f"{folder}/{attempt}{files.SCRIPT_SUFFIX}"
        self._to_remove = [self.data_path, self.result_path]

    def write_data(self, data: bytes) -> None:
        os.close(_write_private(self.data_path, data))

    def write_script(self, script: bytes) -> None:
        self._to_remove.append(self.script_path)
        os.close(_write_private(self.script_path, script))

    def read_result(self) -> str | None:
        with best_effort:
            # A link could lead anywhere, and a FIFO would hang the keeper.
            descriptor = os.open(self.result_path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                if self._is_result(os.fstat(descriptor)):
                    return os.read(descriptor, RESULT_LIMIT).decode(errors="replace")
            finally:
                os.close(descriptor)
        return None

    def _is_result(self, file: os.stat_result) -> bool:
        return stat.S_ISREG(file.st_mode)

    def remove(self) -> None:
        for path in self._to_remove:
            with best_effort:
                os.unlink(path)


class AwayExchange(Exchange):
    """The same for another user, who cannot enter the store.

    The launcher gives that user the inner of two folders. The outer stays root's, so the user
    cannot swap the inner for a link and have root read or delete files elsewhere.
    """

    def __init__(self, folder: str, attempt: int) -> None:
        token = os.urandom(12).hex()
        self._marker = f"{folder}/{token}{files.AWAY_SUFFIX}"
        self._outer = files.AWAY_PREFIX + token
        self._inner = f"{self._outer}/files"
        super().__init__(self._inner, attempt)

    def write_data(self, data: bytes) -> None:
        os.close(_write_private(self._marker, b""))
        os.mkdir(self._outer, 0o711)
        os.mkdir(self._inner, 0o700)
        super().write_data(data)

    def write_script(self, script: bytes) -> None:
        super().write_script(script)
        # It stays root's, in a folder that only the job's user can enter.
        os.chmod(self.script_path, 0o644)

    def _is_result(self, file: os.stat_result) -> bool:
        return super()._is_result(file) and file.st_uid == os.stat(self._inner).st_uid

    def remove(self) -> None:
        super().remove()
        # If the job left more there, the marker stays, and it all goes with the keeper's folder.
        with best_effort:
            for folder in (self._inner, self._outer):
                if os.path.exists(folder):
                    os.rmdir(folder)
            os.unlink(self._marker)
