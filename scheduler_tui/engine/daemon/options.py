"""A daemon's host, labels and ping, which the next one remembers."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scheduler_tui.files import replacing
from scheduler_tui.workspace.spool import MACHINE, Spool, host_name


class Options(NamedTuple):
    # None is the machine's name, whatever that is at the time.
    host: str | None = None
    labels: tuple[str, ...] = ()
    ping: str | None = None

    @property
    def name(self) -> str:
        return host_name(self.host)

    @property
    def flags(self) -> list[str]:
        """Not the ping, which every user of the machine could read there."""
        host = ["--host", self.host] if self.host else []
        return host + [word for label in self.labels for word in ("--label", label)]


def usual_host(spool: Spool) -> str | None:
    """The name that was given to this user's daemon on this machine."""
    try:
        return os.readlink(_usual(spool))
    except OSError:
        return None


def running_host(spool: Spool) -> str:
    """Which daemon a command means if it names none."""
    name, usual = spool.machine_daemon(), usual_host(spool)
    return usual if usual and not spool.host(name).daemon_lock.is_held() else name


def recall(spool: Spool, given: Options) -> Options:
    """Fills in what was not given. Beside a daemon that was named, another is the machine's."""
    host = given.host or usual_host(spool)
    if not given.host and host and spool.host(host).daemon_lock.is_held():
        host = None
    known = remembered(spool, host_name(host)) or given
    return Options(host, given.labels or known.labels, given.ping or known.ping)


def remembered(spool: Spool, host: str) -> Options | None:
    try:
        known = json.loads(spool.host(host).options.read_bytes())
        return Options(host, tuple(known["labels"]), known["ping"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def remember(spool: Spool, options: Options) -> None:
    """A full disk must not keep a daemon from starting."""
    name = options.name
    with suppress(OSError), replacing(spool.host(name).options) as draft:
        draft.write_text(json.dumps({"labels": options.labels, "ping": options.ping}))
    others = (each for each in spool.host(name).path.parent.iterdir() if each.name != name)
    is_alone = not any(spool.host(each.name).daemon_lock.is_held() for each in others)
    with suppress(OSError):
        if is_alone or name == host_name():
            _usual(spool).unlink(missing_ok=True)
        if is_alone and name != host_name() and spool.host(name).naming() != MACHINE:
            _usual(spool).symlink_to(name)


def _usual(spool: Spool) -> Path:
    """One for each machine, as several may share a home."""
    return spool.path / f"daemon-{os.geteuid()}@{host_name()}"
