"""Finds every timer of a machine: the system's and each user's."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scheduler_tui.importers.root import within
from scheduler_tui.importers.systemd.timers import Timer, read_timer
from scheduler_tui.importers.systemd.units import Account, Manager


def find_timers(root: Path, zone: str) -> tuple[list[Timer], list[str]]:
    """Also returns the folders that it could not read, each with the cause. It runs nothing."""
    timers, unreadable = [], []
    for manager in (Manager(root), *(Manager(root, each) for each in accounts(root))):
        for name in timer_names(manager):
            timer = read_timer(manager, name, zone)
            if owner := manager.owner:
                # Every user has those that packages install; they count once they are enabled.
                if not (timer.enabled or timer.file.is_relative_to(manager.home)):
                    continue
                if timer.enabled and not _lingers(root, owner):
                    timer.problems.append(f"it runs only while {owner.name} is logged in")
            timers.append(timer)
        # One line says it for all that lies in a home.
        unreadable += manager.unreadable[: 1 if manager.owner else None]
    return timers, list(dict.fromkeys(unreadable))


def timer_names(manager: Manager) -> list[str]:
    """A template stands for its enabled instances, and an alias is left out."""
    names = {name for name in (*manager.entries, *manager.wanted_by) if name.endswith(".timer")}
    used = {
        name.partition("@")[0] + "@.timer" for name in names if "@." not in name and "@" in name
    }
    found = []
    for name in sorted(names - used):
        file = manager.file_of(name)
        real = manager.target_of(file).name if file else name
        if real == name or real not in names or "@" in name:
            found.append(name)
    return found


def _lingers(root: Path, owner: Account) -> bool:
    return os.path.exists(root / "var/lib/systemd/linger" / owner.name)


def accounts(root: Path) -> Iterator[Account]:
    """Those that can have a manager: they log in, linger or have units."""
    lines = []
    with suppress(OSError):
        lines = Path(within(root, "etc/passwd")).read_text(errors="replace").splitlines()
    found = {}
    for fields in (line.split(":") for line in lines):
        if len(fields) == 7 and fields[2].isdecimal():
            found[fields[5]] = Account(fields[0], int(fields[2]), fields[5], fields[6])
    # People from a directory server are not in the file.
    with suppress(OSError):
        for home in sorted(Path(within(root, "home")).iterdir()):
            path = f"/home/{home.name}"
            if path not in found and os.path.isdir(real := within(root, path)):
                found[path] = Account(home.name, os.stat(real).st_uid, path)
    for account in found.values():
        own = root / account.home.lstrip("/") / ".config/systemd/user"
        logs_in = account.uid >= 1000 and not account.shell.endswith(("nologin", "false"))
        if logs_in or _lingers(root, account) or os.path.isdir(own):
            yield account
