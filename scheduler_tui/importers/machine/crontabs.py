"""Finds a machine's crontabs, and says which of them its cron passes over."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename

from scheduler_tui.errors import SchedulerError
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.crontab.dialects import CRONIE
from scheduler_tui.importers.crontab.places import CrontabFile, CrontabPlace, OwnCrontab
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.place import unix_user

# Debian's, SUSE's, Red Hat's and Alpine's.
_SPOOLS = ("/var/spool/cron/crontabs", "/var/spool/cron/tabs", "/var/spool/cron", "/etc/crontabs")


@frozen
class Table:
    file: str
    place: CrontabPlace
    content: bytes
    # Whose it is, unless it is the system's.
    owner: str | None
    # Why cron does not even read it.
    passed_over: str | None = None


def find_tables(machine: Machine) -> Iterator[Table]:
    names = machine.names_in("/etc/cron.d")
    files: dict[str, str | None] = dict.fromkeys(f"/etc/cron.d/{name}" for name in names)
    files = {"/etc/crontab": None} | files if machine.has("/etc/crontab") else files
    spools = {machine.real(each): each for each in _SPOOLS if machine.has(each)}
    for spool in spools.values():
        files |= {f"{spool}/{name}": name for name in machine.names_in(spool) if name[0] != "."}
    own = None
    for file, owner in files.items():
        if stat.S_ISDIR(machine.mode(file)) or (content := machine.read(file)) is None:
            continue
        own = own or owner == unix_user()
        place = CrontabFile(machine.real(file), system=owner is None, owner=owner)
        yield Table(file, place, content, owner, _why_passed_over(machine, file, owner))
    if machine.is_live and os.geteuid() and not own and (user := unix_user()):
        with suppress(SchedulerError):
            spool = next(iter(spools.values()), _SPOOLS[0])
            yield Table(f"{spool}/{user}", OwnCrontab(), OwnCrontab().read(), user)


def _why_passed_over(machine: Machine, file: str, owner: str | None) -> str | None:
    cron, facts, name = machine.dialect, machine.stat(file), basename(file)
    assert isinstance(facts, os.stat_result)
    if owner and machine.lacks_user(owner):
        return f"there is no user {owner}"
    if not cron.vixie:
        return None if owner else f"{cron.label} reads no system crontabs"
    if not (owner or re.fullmatch(cron.file_names, name)):
        has_dot = "." in name and cron is not CRONIE
        return "its name has a dot" if has_dot else "its name is not allowed"
    mode = stat.S_IMODE(facts.st_mode)
    if not cron.reads_mode(mode, system=not owner):
        return f"its mode is {mode:o}, and not {'600' if owner else '644'}"
    if not (machine.is_roots(facts.st_uid) or (owner and facts.st_uid == machine.uid_of(owner))):
        return f"its owner is not {owner or 'root'}"
    if facts.st_nlink > 1 and (owner or cron is not CRONIE):
        return "it has a second hard link"
    return None
