"""The timers that a person means by a name, a file or a folder."""

import os
import pwd
from pathlib import Path

from scheduler_tui.errors import BadInput, NotFound
from scheduler_tui.importers.systemd.search import accounts, timer_names
from scheduler_tui.importers.systemd.timers import Timer, read_timer
from scheduler_tui.importers.systemd.units import Account, Manager, template_of


def timers_named(given: str, root: Path, zone: str, *, user: bool = False) -> list[Timer]:
    """`user` says that files which are not installed, or a name, are the caller's own units."""
    own, path = _own_account(), Path(os.path.abspath(given))
    if not (user or own.uid == 0):
        managers = [Manager(root), Manager(root, own)]
    else:
        managers = [Manager(root, own if user else None)]
    name = path.name.removesuffix(".service").removesuffix(".timer") + ".timer"
    is_file = "." in given and os.path.lexists(path.with_name(template_of(path.name) or "."))
    if "/" not in given and not is_file:
        for manager in managers:
            if manager.file_of(name):
                return _read(manager, name, zone)
        if not path.is_dir():
            raise NotFound(f"there is no timer {name}; `scheduler scan` lists them")
    folder = path if path.is_dir() else path.parent
    managers += [Manager(root, each) for each in (own, *accounts(root))]
    real = os.path.realpath(folder)
    installed = (each for each in managers if real in map(os.path.realpath, each.folders))
    manager = next(installed, None) or Manager(Path("/"), own if user else None, folder)
    if folder == path:
        here = {name for name, files in manager.entries.items() if _holds(files, real)}
        names = [each for each in timer_names(manager) if {each, template_of(each)} & here]
        if not names:
            raise NotFound(f"there is no timer in {given}")
        return [read_timer(manager, each, zone) for each in names]
    if manager.file_of(name):
        return _read(manager, name, zone)
    if os.path.lexists(path):
        raise BadInput(f"{given} is no timer, and there is no {name} beside it")
    raise NotFound(f"there is no file {given}")


def _holds(files: list[Path], folder: str) -> bool:
    return any(os.path.realpath(each.parent) == folder for each in files)


def _read(manager: Manager, name: str, zone: str) -> list[Timer]:
    """A template stands for its enabled instances."""
    instances = [each for each in timer_names(manager) if template_of(each) == name]
    return [read_timer(manager, each, zone) for each in instances or [name]]


def _own_account() -> Account:
    try:
        entry = pwd.getpwuid(os.geteuid())
    except KeyError:
        return Account(str(os.geteuid()), os.geteuid(), "/")
    return Account(entry.pw_name, entry.pw_uid, entry.pw_dir, entry.pw_shell)
