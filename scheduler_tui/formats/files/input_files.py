"""Reads the files that people hand us, within a limit."""

import re
import sys
from contextlib import nullcontext
from pathlib import Path

from scheduler_tui.errors import BadInput, NotFound
from scheduler_tui.model import limits

STANDARD_INPUT = "-"


def file_label(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def read_bytes(path: str | Path, long_if: re.Pattern[bytes] | None = None) -> bytes:
    """Reads no further than the limit, so an endless file is refused as quickly as any.

    A file with `long_if` within that limit may go on to the larger one.
    """
    label, most = file_label(path), limits.FILE_BYTES
    try:
        piped = str(path) == STANDARD_INPUT
        with nullcontext(sys.stdin.buffer) if piped else open(path, "rb") as file:
            parts = [file.read(most + 1)]
            if len(parts[0]) > most and long_if and long_if.search(parts[0]):
                most = limits.SCHEDULE_FILE_BYTES
                while sum(map(len, parts)) <= most and (part := file.read(limits.FILE_BYTES)):
                    parts.append(part)
    except FileNotFoundError:
        raise NotFound(f"there is no file {label}; check its path") from None
    except OSError as error:
        raise BadInput(f"{label} cannot be read: {error.strerror}") from None
    if sum(map(len, parts)) > most:
        raise BadInput(f"{label} is over {most // limits.MIB:,} MiB; split it")
    return b"".join(parts)


def read_file(path: str | Path, long_if: re.Pattern[bytes] | None = None) -> str:
    try:
        return read_bytes(path, long_if).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{file_label(path)}: line {line} is not UTF-8; save it as UTF-8") from None


def read_start(path: str) -> bytes:
    """Enough to tell what kind of file it is."""
    try:
        with open(path, "rb") as file:
            return file.read(limits.FILE_BYTES)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}") from None
