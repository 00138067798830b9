"""Reading a job's kept output, from any process, also while the job still prints."""

import os
from contextlib import suppress
from typing import NamedTuple

from scheduler_tui.keeper.capture import HEADER_SIZE, TAIL_SUFFIX, Ring

_TRIES = 20


class Chunk(NamedTuple):
    """Bytes `start` to `end` of all that was printed."""

    data: bytes
    start: int
    end: int


def read_output(path: str | os.PathLike[str], offset: int = 0, limit: int = 1 << 20) -> Chunk:
    """The next kept bytes from `offset` on. If they start later, those between were dropped."""
    tail = os.fspath(path) + TAIL_SUFFIX
    # Asked first: the head is complete once there is a tail, so nothing can slip between the two.
    has_tail = os.path.exists(tail)
    with suppress(FileNotFoundError), open(path, "rb", buffering=0) as head:
        if data := os.pread(head.fileno(), limit, offset):
            return Chunk(data, offset, offset + len(data))
    if has_tail:
        with suppress(FileNotFoundError), open(tail, "rb", buffering=0) as file:
            return _read_ring(file.fileno(), offset, limit)
    return Chunk(b"", offset, offset)


def read_tail(path: str | os.PathLike[str], size: int) -> bytes:
    """The last bytes printed: at most `size`, and none from before a part that was dropped."""
    end = kept_end(os.fspath(path))
    offset, tail = max(0, end - size), b""
    while offset < end and (chunk := read_output(path, offset, end - offset)).data:
        tail = tail + chunk.data if chunk.start == offset else chunk.data
        offset = chunk.end
    return tail


def remove_output(path: str | os.PathLike[str]) -> None:
    for name in (os.fspath(path), os.fspath(path) + TAIL_SUFFIX):
        with suppress(FileNotFoundError):
            os.unlink(name)


def kept_end(path: str) -> int:
    with suppress(FileNotFoundError), open(path + TAIL_SUFFIX, "rb", buffering=0) as file:
        if (ring := _read_header(file.fileno())) and ring.start < ring.end:
            return ring.end
    with suppress(FileNotFoundError):
        return os.path.getsize(path)
    return 0


def _read_header(file: int) -> Ring | None:
    for _ in range(_TRIES):
        if ring := Ring.unpack(os.pread(file, HEADER_SIZE, 0)):
            return ring
    return None


def _read_ring(file: int, offset: int, limit: int) -> Chunk:
    for _ in range(_TRIES):
        ring = _read_header(file)
        if ring is None or offset >= ring.end:
            break
        start = max(offset, ring.start)
        position, room = ring.locate(start)
        data = os.pread(file, min(limit, room, ring.end - start), position)
        # The writer may have come round meanwhile; its header says how far.
        if after := _read_header(file):
            spoiled = max(0, after.start - start)
            if spoiled < len(data):
                return Chunk(data[spoiled:], start + spoiled, start + len(data))
    return Chunk(b"", offset, offset)
