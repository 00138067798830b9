"""Has systemd or launchd keep a store's daemon running, as the user and across logins and boots."""

import os
import subprocess
import sys
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

from scheduler_tui.engine.children import SCHEDULER
from scheduler_tui.engine.daemon.process import prepare_host, stop_daemon
from scheduler_tui.engine.daemon.service_files import launchd_plist, systemd_unit
from scheduler_tui.engine.ping import PING_VARIABLE
from scheduler_tui.errors import NotFound, SchedulerError
from scheduler_tui.files import replacing
from scheduler_tui.workspace.network import network_variables
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace

_PATIENCE = 60
_OTHER_WAYS = "`scheduler daemon --detach` runs without one, and so does `scheduler tick` from cron"


@dataclass(frozen=True)
class Service:
    path: Path
    text: str


def installed_service(ws: Workspace) -> Path | None:
    """The file of the service that runs this store's daemon."""
    first = _path(1)
    for path in sorted(first.parent.glob(f"{first.stem}*{first.suffix}")):
        if path.is_file() and _mark(ws).encode() in path.read_bytes():
            return path
    return None


def plan_service(
    ws: Workspace, host: str | None = None, labels: tuple[str, ...] = (), ping: str | None = None
) -> Service:
    """Each store has a service of its own; a file that is another's is never taken over."""
    path = installed_service(ws) or next(p for p in map(_path, count(1)) if not os.path.lexists(p))
    argv = [*SCHEDULER, "daemon"]
    argv += ["--host", host_name(host)] if host else []
    argv += [word for label in labels for word in ("--label", label)]
    folders = {name: os.environ.get(name) for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME")}
    own = {PING_VARIABLE: ping, "SCHEDULER_SERVICE": _mark(ws)}
    variables = ws.reach | folders | network_variables() | own
    given = {name: value for name, value in variables.items() if value}
    if not _is_launchd():
        return Service(path, systemd_unit(argv, given))
    return Service(path, launchd_plist(path.stem, argv, given, ws.spool.host(host_name(host)).log))


def install_service(ws: Workspace, service: Service, host: str) -> list[str]:
    """Starts it too, in place of any daemon on this host. Returns warnings."""
    prepare_host(ws, host)
    path = service.path
    earlier = path.read_text(encoding="utf-8") if path.exists() else None
    _write(path, service.text)
    try:
        if _is_launchd():
            _failure("launchctl", "bootout", f"{_domain()}/{path.stem}")
            stop_daemon(ws, host)
            _require("launchctl", "bootstrap", _domain(), str(path))
            return []
        _require("systemctl", "--user", "daemon-reload")
        _require("systemctl", "--user", "enable", path.name)
    except SchedulerError as error:
        if earlier is None:
            path.unlink()
        else:
            _write(path, earlier)
        raise SchedulerError(f"no service was installed: {error}. {_OTHER_WAYS}") from None
    stop_daemon(ws, host)
    _require("systemctl", "--user", "restart", path.name)
    if failure := _failure("loginctl", "--no-ask-password", "enable-linger", str(os.getuid())):
        return [f"{failure}. {linger_advice()}"]
    return []


def remove_service(ws: Workspace) -> tuple[Path, list[str]]:
    """Running jobs go on. Linger stays, as other services may count on it. Returns warnings too."""
    path = installed_service(ws)
    if path is None:
        raise NotFound("no service is installed for this store")
    if _is_launchd():
        failure = _failure("launchctl", "bootout", f"{_domain()}/{path.stem}")
    else:
        failure = _failure("systemctl", "--user", "disable", "--now", path.name)
    path.unlink()
    if not _is_launchd():
        _failure("systemctl", "--user", "daemon-reload")
    return path, [f"{failure}. If its daemon still runs, use `daemon --stop`"] if failure else []


def service_faults(path: Path) -> list[str]:
    """What would keep an installed service from running unattended."""
    if _is_launchd():
        loaded = _failure("launchctl", "print", f"{_domain()}/{path.stem}") is None
        return [] if loaded else ["It is not loaded; run `scheduler service install` again"]
    faults = [
        f"It is not {state}; see `systemctl --user status {path.name}`"
        for state in ("enabled", "active")
        if _failure("systemctl", "--user", f"is-{state}", path.name)
    ]
    if "Linger=yes" not in _run("loginctl", "show-user", str(os.getuid()), "-p", "Linger")[1]:
        faults.append(linger_advice())
    return faults


def linger_advice() -> str:
    fix = f"sudo loginctl enable-linger {os.getuid()}"
    return f"Without linger it stops when you log out; run `{fix}`"


def _is_launchd() -> bool:
    return sys.platform == "darwin"


def _path(number: int) -> Path:
    name = "scheduler" if number == 1 else f"scheduler-{number}"
    if _is_launchd():
        return Path.home() / "Library" / "LaunchAgents" / f"local.{name}.plist"
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return settings / "systemd" / "user" / f"{name}.service"


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _mark(ws: Workspace) -> str:
    """Tells a store's service from others, whatever escaping its path needs."""
    return "store-" + sha256(os.fsencode(ws.store.location)).hexdigest()[:16]


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Private, because a ping URL is a secret, and a proxy's may hold a password.
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _run(*argv: str) -> tuple[int, str]:
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_PATIENCE,
        )
    except OSError as error:
        return 127, error.strerror or "it cannot be run"
    except subprocess.TimeoutExpired:
        return 1, f"no answer in {_PATIENCE} s"
    return done.returncode, " ".join(done.stdout.decode(errors="replace").split())


def _failure(*argv: str) -> str | None:
    code, said = _run(*argv)
    return f"`{' '.join(argv)}` failed ({said or f'exit code {code}'})" if code else None


def _require(*argv: str) -> None:
    if failure := _failure(*argv):
        raise SchedulerError(failure)
