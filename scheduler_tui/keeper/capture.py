"""Writing a job's output within a limit: its head to a plain file, its tail to a ring beside it.

Later versions must read these files. The ring's header is `SCHTAIL1` and five big-endian 64-bit
numbers: `capacity`, `base`, `start`, `end`, and the sum of those four as a check. Byte `n` of all
that was printed is at position `48 + (n - base) % capacity`. The writer raises `start` before it
overwrites and `end` after it writes, so a reader that checks the header again after reading can
follow a running job without a lock.
"""

import os

from scheduler_tui.keeper.files import best_effort, create, make_folder, write_at

TAIL_SUFFIX = ".tail"
HEADER_SIZE = 48
_MAGIC = b"SCHTAIL1"


class Ring:
    """The header of a tail file. It holds bytes `start` to `end` of all that was printed."""

    def __init__(self, capacity: int, base: int, start: int, end: int) -> None:
        self.capacity = capacity
        self.base = base  # the offset whose byte went to the ring's first place
        self.start = start
        self.end = end

    def pack(self) -> bytes:
        numbers = (self.capacity, self.base, self.start, self.end)
        return _MAGIC + b"".join(number.to_bytes(8) for number in (*numbers, sum(numbers)))

    @classmethod
    def unpack(cls, header: bytes) -> "Ring | None":
        """None if the header is not whole, as when it is read while it is being written."""
        *numbers, check = (int.from_bytes(header[at : at + 8]) for at in range(8, HEADER_SIZE, 8))
        whole = len(header) == HEADER_SIZE and header.startswith(_MAGIC) and sum(numbers) == check
        return cls(*numbers) if whole else None

    def locate(self, offset: int) -> tuple[int, int]:
        """Where in the file an offset lies, and how many bytes follow before the ring wraps."""
        place = (offset - self.base) % self.capacity
        return HEADER_SIZE + place, self.capacity - place


class Capture:
    """Takes all that a job prints. What the disk refuses is dropped, and never raises."""

    def __init__(self, path: str, limit: int, *, overwrites: bool = False) -> None:
        """With `overwrites`, what the files hold stays until the same bytes are written again."""
        self._overwrites = overwrites
        self.total = 0
        self._path = path
        self._limit = limit
        self._head_room = limit // 2
        self._head_size = 0
        self._ring: Ring | None = None
        self._file: int | None = None

    @property
    def is_full(self) -> bool:
        return self.total >= self._limit

    @property
    def tail_room(self) -> int:
        return self._limit - self._head_size

    def skip(self, count: int) -> None:
        """Once it is full: so many bytes were printed, and the ring starts afresh after them."""
        self.total += count
        self._ring = None

    def write(self, data: bytes) -> None:
        self.total += len(data)
        if data and self._head_room > 0:
            data = data[self._write_head(data) :]
        if data and self.tail_room > 0:
            try:
                self._write_tail(data)
            except OSError:
                # The end matters most, and the ring's first places already have room on the disk.
                self._ring = None
                try:
                    self._write_tail(data)
                except OSError:
                    self._ring = None

    def close(self) -> None:
        if self._file is not None:
            with best_effort:
                os.close(self._file)
            self._file = None

    def _open(self, path: str) -> int:
        if self._file is None:
            make_folder(os.path.dirname(path) or ".")
            self._file = create(path, empties=not self._overwrites)
        return self._file

    def _write_head(self, data: bytes) -> int:
        written = 0
        with best_effort:
            written = os.write(self._open(self._path), data[: self._head_room])
        self._head_size += written
        self._head_room -= written
        if written < len(data) or not self._head_room:
            self._head_room = 0
            self.close()
        return written

    def _write_tail(self, data: bytes) -> None:
        file = self._open(self._path + TAIL_SUFFIX)
        capacity = self.tail_room
        data = data[-capacity:]
        offset = self.total - len(data)
        ring = self._ring = self._ring or Ring(capacity, offset, offset, offset)
        # Readers learn what is about to be overwritten before it is, and of new bytes only after.
        ring.start = max(ring.start, self.total - capacity)
        ring.end = offset
        write_at(file, ring.pack(), 0)
        position, room = ring.locate(offset)
        write_at(file, data[:room], position)
        write_at(file, data[room:], HEADER_SIZE)
        ring.end = self.total
        write_at(file, ring.pack(), 0)
