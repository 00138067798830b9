"""Has systemd or launchd keep a store's daemon running, across logins and boots."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from hashlib import sha256
from itertools import count, pairwise
from pathlib import Path

from scheduler_tui.engine.children import SCHEDULER, eventually
from scheduler_tui.engine.daemon.options import Options, remembered, usual_host
from scheduler_tui.engine.daemon.process import prepare_host, stop_daemon
from scheduler_tui.engine.ping import PING_VARIABLE
from scheduler_tui.engine.service.accounts import acting_as, find_account
from scheduler_tui.engine.service.files import (
    SERVICE_VARIABLE,
    environment_file,
    launchd_plist,
    read_service,
    systemd_unit,
)
from scheduler_tui.engine.service.manager_calls import ask, failure_of, require
from scheduler_tui.errors import Conflict, NotAllowed, NotFound, SchedulerError
from scheduler_tui.files import replacing
from scheduler_tui.frozen import frozen
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.workspace import places
from scheduler_tui.workspace.network import NETWORK_VARIABLES, network_variables
from scheduler_tui.workspace.workspace import Workspace

_OTHER_WAYS = "`scheduler daemon --detach` runs without one, and so does `scheduler tick` from cron"
# Seconds in which linger starts a user's manager.
_MANAGER_START = 20.0


@frozen
class Service:
    path: Path
    text: str
    # Every user can read a system service's settings, so these are in a file of their own.
    secrets: str = ""

    @property
    def secrets_path(self) -> Path:
        return self.path.with_suffix(".env")

    @property
    def network_names(self) -> set[str]:
        """Those that it sets, in capitals, from any of the three kinds of file."""
        names = re.findall(r"(\w+)(?:=|</key>)", self.text + self.secrets)
        return {name.upper() for name in names if name in NETWORK_VARIABLES}


def installed_service(ws: Workspace) -> Path | None:
    """The file of the service that runs this store's daemon."""
    for first in (_path(1, system=False), _path(1, system=True)):
        with suppress(OSError):
            for path in sorted(first.parent.glob(f"{first.stem}*{first.suffix}")):
                if os.access(path, os.R_OK) and _mark(ws).encode() in path.read_bytes():
                    return path
    return None


def in_place_of_daemon(ws: Workspace, given: Options) -> Options:
    """A service takes the daemon's place, and so its name.

    A daemon of 0.1 remembered nothing, so its options are only in its service's file.
    """
    host, old = given.host or usual_host(ws.spool), _installed_options(ws)
    if old and given.host in (None, old.name) and not remembered(ws.spool, old.name):
        return Options(old.host or host, given.labels or old.labels, given.ping or old.ping)
    return given._replace(host=host)


def _installed_options(ws: Workspace) -> Options | None:
    """What the service's file gives its daemon, apart from a system service's secret ping."""
    path = installed_service(ws)
    if path is None:
        return None
    argv, variables = read_service(path)
    host = dict(pairwise(argv)).get("--host")
    labels = tuple(word for flag, word in pairwise(argv) if flag == "--label")
    return Options(host, labels, variables.get(PING_VARIABLE))


def is_system(path: Path) -> bool:
    return path.parent == places.SYSTEM_UNITS


def plan_service(ws: Workspace, options: Options, *, system: bool = False) -> Service:
    """Each store has a service of its own; a file that is another's is never taken over.

    Unless `system` says, it is of the kind that is installed, or else the system's for root.
    """
    path = installed_service(ws)
    if system and path and not is_system(path):
        raise Conflict(f"{path} already serves this store; first run `scheduler service remove`")
    if path is None:
        paths = (_path(number, system=system or _is_root()) for number in count(1))
        path = next(each for each in paths if not os.path.lexists(each))
    argv = [*SCHEDULER, "daemon", *options.flags]
    folders = {name: os.environ.get(name) for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME")}
    plain = _given(ws.reach | folders | {SERVICE_VARIABLE: _mark(ws)})
    secret = _given(network_variables() | {PING_VARIABLE: options.ping})
    if _is_launchd():
        log = ws.spool.host(options.name).log
        return Service(path, launchd_plist(path.stem, argv, plain | secret, log))
    if not is_system(path):
        return Service(path, systemd_unit(argv, plain | secret))
    beside = Service(path, "").secrets_path if secret else None
    unit = systemd_unit(argv, plain, find_account(), beside)
    return Service(path, unit, environment_file(secret))


def install_service(ws: Workspace, service: Service, host: str) -> list[str]:
    """Starts it too, in place of any daemon on this host. Returns warnings."""
    prepare_host(ws, host)
    path = service.path
    warnings = [] if _is_launchd() or is_system(path) else _turn_linger_on()
    with _as_its_owner(ws, path, "install"):
        earlier = _read(path)
        _write(service)
        try:
            if _is_launchd():
                failure_of("launchctl", "bootout", f"{_domain()}/{path.stem}")
                stop_daemon(ws, host)
                require("launchctl", "bootstrap", _domain(), str(path))
                return _dropped(earlier, service)
            require(*_systemctl(path), "daemon-reload")
            require(*_systemctl(path), "enable", path.name)
        except SchedulerError as error:
            _write(earlier)
            other_ways = f"`{_sudo(ws, 'install')}` needs no login. " if warnings else ""
            words = f"no service was installed: {error}. {other_ways}{_OTHER_WAYS}"
            raise SchedulerError(words) from None
    stop_daemon(ws, host)
    with _as_its_owner(ws, path, "install"):
        # The service is there, and goes on trying.
        failure = failure_of(*_systemctl(path), "restart", path.name)
    warnings += _dropped(earlier, service)
    return [*warnings, failure] if failure else warnings


def _dropped(old: Service, new: Service) -> list[str]:
    """Without its proxy, a daemon's alerts would stop in silence."""
    if not (names := sorted(old.network_names - new.network_names)):
        return []
    fix = "if alerts need that, set it in this shell and install again"
    return [f"the service no longer has {listed(names, 'or')}; {fix}"]


def remove_service(ws: Workspace) -> tuple[Path, list[str]]:
    """Running jobs go on. Linger stays, as other services may count on it. Returns warnings too."""
    path = installed_service(ws)
    if path is None:
        raise NotFound("no service is installed for this store; --user names another user's")
    with _as_its_owner(ws, path, "remove"):
        if _is_launchd():
            failure = failure_of("launchctl", "bootout", f"{_domain()}/{path.stem}")
        else:
            failure = failure_of(*_systemctl(path), "disable", "--now", path.name)
        _write(Service(path, ""))
        if not _is_launchd():
            failure_of(*_systemctl(path), "daemon-reload")
    return path, [f"{failure}. If its daemon still runs, use `daemon --stop`"] if failure else []


def service_faults(path: Path) -> list[str]:
    """What would keep an installed service from running unattended."""
    if _is_launchd():
        loaded = failure_of("launchctl", "print", f"{_domain()}/{path.stem}") is None
        return [] if loaded else ["It is not loaded; run `scheduler service install` again"]
    faults = [
        f"It is not {state}; see `{' '.join(_systemctl(path))} status {path.name}`"
        for state in ("enabled", "active")
        if failure_of(*_systemctl(path), f"is-{state}", path.name)
    ]
    return faults if is_system(path) or _lingers() else [*faults, _linger_advice()]


def _turn_linger_on() -> list[str]:
    """First, because a user who is not logged in has no manager without it. Returns warnings."""
    if _lingers():
        return []
    if failure := failure_of("loginctl", "--no-ask-password", "enable-linger", str(os.getuid())):
        return [f"{failure}. {_linger_advice()}"]
    eventually(lambda: not failure_of("systemctl", "--user", "show-environment"), _MANAGER_START)
    return []


def _lingers() -> bool:
    return "Linger=yes" in ask("loginctl", "show-user", str(os.getuid()), "-p", "Linger")[1]


def _linger_advice() -> str:
    fix = f"sudo loginctl enable-linger {os.getuid()}"
    return f"Without linger it stops when you log out; run `{fix}`"


def _as_its_owner(ws: Workspace, path: Path, verb: str) -> AbstractContextManager[None]:
    if is_system(path) and os.getresuid()[2] != 0:
        raise NotAllowed(f"only root can {verb} a service of the system; run `{_sudo(ws, verb)}`")
    return acting_as(find_account("root") if is_system(path) else None)


def _sudo(ws: Workspace, verb: str) -> str:
    """It names the store, because sudo drops the variables that may have chosen it."""
    whose = ["--user", find_account().pw_name, "--store", ws.store.location]
    return f"sudo scheduler service {verb} {shlex.join(whose)}"


def _is_root() -> bool:
    return os.geteuid() == 0


def _is_launchd() -> bool:
    return sys.platform == "darwin"


def _systemctl(path: Path) -> tuple[str, ...]:
    return ("systemctl",) if is_system(path) else ("systemctl", "--user")


def _path(number: int, *, system: bool) -> Path:
    name = "scheduler" if number == 1 else f"scheduler-{number}"
    home = Path(os.path.expanduser("~"))
    if _is_launchd():
        return home / "Library" / "LaunchAgents" / f"local.{name}.plist"
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return (places.SYSTEM_UNITS if system else settings / "systemd" / "user") / f"{name}.service"


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _mark(ws: Workspace) -> str:
    """Tells a store's service from others, whatever escaping its path needs."""
    return "store-" + sha256(os.fsencode(ws.store.location)).hexdigest()[:16]


def _given(variables: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if value}


def _read(path: Path) -> Service:
    files = (path, Service(path, "").secrets_path)
    return Service(path, *(each.read_text("utf-8") if each.exists() else "" for each in files))


def _write(service: Service) -> None:
    """A file with no text is removed. Private, because a ping's or a proxy's URL is a secret."""
    service.path.parent.mkdir(parents=True, exist_ok=True)
    files = [(service.path, service.text, 0o644 if is_system(service.path) else 0o600)]
    files += [(service.secrets_path, service.secrets, 0o600)] if is_system(service.path) else []
    for path, text, mode in files:
        if not text:
            path.unlink(missing_ok=True)
            continue
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
            draft.chmod(mode)
