"""A job's memory, its share of the processor, and its exit codes, as people type them."""

import re

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.values import read_number, read_text, read_words
from scheduler_tui.model.limits import KIB, MIB
from scheduler_tui.model.spec import JobSettings

_UNITS = "KMGT"
_NUMBER = r"(\d{1,15}(?:\.\d*)?|\.\d+) ?"
# With less, not even a shell starts.
_LEAST_MEMORY = 4 * MIB


def read_size(value: object, field: str) -> str:
    """In the largest unit that it fills exactly. Units count in 1024s, as systemd's do."""
    text = read_text(value, field).strip().upper()
    found = re.fullmatch(rf"{_NUMBER}(?:([KMGT])I?)?B?", text, re.ASCII)
    size = round(float(found[1]) * KIB ** (_UNITS.find(found[2] or "B"))) if found else 0
    if not _LEAST_MEMORY <= size * KIB <= KIB**5:
        raise BadInput("must be a size of 4M or more, such as 500M or 2G", field=field)
    unit = max(index for index in range(len(_UNITS)) if size % KIB**index == 0)
    return f"{size // KIB**unit}{_UNITS[unit]}"


def read_share(value: object, field: str) -> str:
    """As a percentage of one core. A bare number counts cores."""
    found = re.fullmatch(rf"{_NUMBER}(%?)", read_text(value, field).strip(), re.ASCII)
    percent = round(float(found[1]) * (1 if found[2] else 100)) if found else 0
    if not 1 <= percent <= 100_000:
        raise BadInput("must be a share of a core, such as 50%, or cores, such as 2", field=field)
    return f"{percent}%"


def read_exit_codes(value: object, field: str) -> list[int]:
    words = (word for each in read_words(value, field) for word in each.split())
    return sorted({read_number(word, field, most=255) for word in words})


def limits_of(job: JobSettings) -> dict[str, int]:
    """Those that it has, as the keeper takes them."""
    limits = {}
    if job.nice:
        limits["nice"] = job.nice
    if job.io == "idle":
        limits["io_idle"] = 1
    if size := job.memory_max:
        limits["memory_max"] = int(size[:-1]) * KIB ** (1 + _UNITS.index(size[-1]))
    if share := job.cpu_max:
        limits["cpu_max"] = int(share[:-1])
    return limits
