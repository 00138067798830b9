"""Names of time zones."""

import os
import warnings
from functools import cache
from pathlib import Path

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.text.phrases import listed, quoted


def zone_names() -> list[str]:
    return sorted(_names().values())


def find_zone(name: str) -> str:
    """The IANA spelling of a name typed in any letter case, or with spaces for underscores."""
    key = "_".join(name.lower().split())
    if key in _names():
        return _names()[key]
    close = _close_names(key[:60])
    fix = f"Did you mean {listed(close, 'or')}?" if close else "Use a name such as Europe/Rome."
    raise BadInput(f"{quoted(name)} is not an IANA time zone. {fix}", field="zone")


def machine_zone() -> str:
    try:
        name = find_zone(_configured_zone())
    except (LookupError, ValueError, OSError, BadInput):
        raise BadInput(
            "this machine's time zone has no IANA name. Give one, such as --zone Europe/Rome.",
            field="zone",
        ) from None
    return "UTC" if name == "Etc/UTC" else name


def system_zone() -> str:
    """The zone that cron and other services go by, whatever the caller's TZ says."""
    name = os.path.realpath("/etc/localtime").rpartition("/zoneinfo/")[2]
    if name.lower() not in _names():
        return machine_zone()
    return "UTC" if name == "Etc/UTC" else name


def _configured_zone() -> str:
    # tzlocal passes over a TZ such as `CET-1CEST` and names the system's zone, which may differ.
    variable = os.environ.get("TZ", "").removeprefix(":")
    if variable and not variable.startswith("/"):
        return variable
    import tzlocal

    with warnings.catch_warnings(action="ignore"):
        return tzlocal.get_localzone_name() or ""


@cache
def _names() -> dict[str, str]:
    # `zoneinfo.available_timezones` opens every zone's file, which is too slow for a command.
    import tzdata

    names = Path(tzdata.__file__).with_name("zones").read_text(encoding="utf-8").split()
    return {name.lower(): name for name in names if name != "Factory"}


def _close_names(key: str) -> list[str]:
    from difflib import get_close_matches

    # Etc/GMT+2 looks like "GMT+2" but lies two hours west, so it is never suggested.
    names = {known: name for known, name in _names().items() if "/" in name and "etc/" not in known}
    cities = {known.rpartition("/")[2]: name for known, name in names.items()}
    city = key.rpartition("/")[2]
    if city in cities:
        return [cities[city]]
    choices = names if "/" in key else cities
    return [choices[match] for match in get_close_matches(key, choices, cutoff=0.8)]
