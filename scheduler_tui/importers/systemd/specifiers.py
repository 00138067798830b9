"""The `%` codes of a unit's settings."""

import os
import re
from collections.abc import Callable
from functools import cache

from scheduler_tui.errors import BadInput
from scheduler_tui.importers.systemd.units import ROOT, Manager, Unit

# What the system's manager and a user's have for each folder.
_FOLDERS = {
    "t": ("/run", "/run/user/{uid}"),
    "S": ("/var/lib", "{home}/.local/state"),
    "C": ("/var/cache", "{home}/.cache"),
    "L": ("/var/log", "{home}/.local/state/log"),
    "E": ("/etc", "{home}/.config"),
    "D": ("/usr/share", "{home}/.local/share"),
    "T": ("/tmp", "/tmp"),
    "V": ("/var/tmp", "/var/tmp"),
}
# These change with the machine or its boot, so only systemd can fill them in for each run.
_CHANGING = "aAbBdgGmMoqvwW"


class OnlySystemdKnows(BadInput):
    pass


def expander(unit: Unit, manager: Manager) -> Callable[[str], str]:
    values = cache(lambda: _values(unit, manager))

    def value(match: re.Match[str]) -> str:
        if match[1] in values():
            return values()[match[1]]
        if match[1] in _CHANGING:
            raise OnlySystemdKnows(f"the specifier {match[0]}")
        raise BadInput(f"{unit.name} has {match[0]}, which is no specifier; a percent sign is %%")

    return lambda text: re.sub(r"%([%a-zA-Z0-9])", value, text)


def _values(unit: Unit, manager: Manager) -> dict[str, str]:
    """As in systemd, `%h` and `%u` are the manager's, whatever `User=` says."""
    owner, stem = manager.owner or ROOT, unit.name.rpartition(".")[0]
    prefix, host = stem.partition("@")[0], os.uname().nodename
    last = prefix.rpartition("-")[2]
    known = {"%": "%", "n": unit.name, "N": stem, "p": prefix, "i": unit.instance, "j": last}
    known |= {code.upper(): _unescaped(known[code]) for code in "pij"}
    known |= {"f": "/" + _unescaped(unit.instance or prefix).lstrip("/")}
    known |= {"u": owner.name, "U": str(owner.uid), "h": owner.home, "s": owner.shell}
    known |= {"H": host, "l": host.partition(".")[0]}
    known |= {"y": str(unit.file), "Y": str(unit.file.parent)}
    for code, (system, user) in _FOLDERS.items():
        known[code] = user.format(home=owner.home, uid=owner.uid) if manager.owner else system
    return known


def _unescaped(name: str) -> str:
    raw = name.replace("-", "/").encode(errors="replace")
    plain = re.sub(rb"\\x([0-9a-fA-F]{2})", lambda match: bytes([int(match[1], 16)]), raw)
    return plain.decode(errors="replace")
