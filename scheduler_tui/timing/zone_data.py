"""The zones' rules: from the system's data or the tzdata package's, whichever is newer."""

import os
import re
import zoneinfo
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast
from zoneinfo import ZoneInfo

from scheduler_tui.errors import BadInput

Function = TypeVar("Function", bound=Callable[..., Any])

# The second is macOS's.
_VERSION_FILES = ("tzdata.zi", "+VERSION")

_caches: list[Callable[[], None]] = []
# Each file that the caches depend on, as it was when it was read.
_files: dict[str, tuple[int, ...] | None] = {}


class ZoneData(NamedTuple):
    # As `2027a`. Empty where the data does not say, and so cannot be shown to be newer.
    version: str
    is_system: bool
    folder: str

    @property
    def words(self) -> str:
        source = self.folder if self.is_system else "the tzdata package"
        return f"{self.version or 'an unknown version'} from {source}"


def zone_cache(size: int | None) -> Callable[[Function], Function]:
    """`lru_cache` for a result that depends on a zone's rules: it is emptied when they change."""

    def cached(function: Function) -> Function:
        wrapper = lru_cache(size)(function)
        _caches.append(wrapper.cache_clear)
        return cast(Function, wrapper)

    return cached


@zone_cache(None)
def zone_sources() -> tuple[ZoneData, ...]:
    """Newest first. The system's wins a tie, since it may be patched within a version."""
    import tzdata

    package = os.path.join(os.path.dirname(tzdata.__file__), "zoneinfo")
    found = [ZoneData(_version_in(folder), True, folder) for folder in zoneinfo.TZPATH]
    found = [each for each in found if os.path.isdir(each.folder)]
    found.append(ZoneData(_version_in(package), False, package))
    return tuple(sorted(found, key=lambda each: each.version, reverse=True))


@zone_cache(None)
def zone_rules(zone: str) -> ZoneInfo:
    """Older data stands in where the newest lacks the zone: systems leave old names out."""
    for source in zone_sources() if re.fullmatch(r"\w[\w/+-]*", zone) else ():
        path = _noted(os.path.join(source.folder, zone))
        with suppress(OSError, ValueError), open(path, "rb") as file:
            return ZoneInfo.from_file(file, zone)
    # It was checked when it was saved, but on another machine or before an upgrade.
    raise BadInput(f"this machine has no zone {zone}; choose another", field="zone")


def reload_zones() -> bool:
    """Forgets all that came from zone data if a file of it has changed, and says whether it did."""
    if all(_state_of(path) == state for path, state in list(_files.items())):
        return False
    forget_zones()
    return True


def forget_zones() -> None:
    _files.clear()
    for clear in _caches:
        clear()


def _version_in(folder: str) -> str:
    for name in _VERSION_FILES:
        with suppress(OSError), open(_noted(os.path.join(folder, name)), "rb") as file:
            if match := re.search(rb"\d{4}[a-z]", file.readline(100)):
                return match[0].decode()
    return ""


def _noted(path: str) -> str:
    _files[path] = _state_of(path)
    return path


def _state_of(path: str) -> tuple[int, ...] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None
