"""Which loops are running."""

from contextlib import suppress

from scheduler_tui.model.run import Run
from scheduler_tui.model.team.host import Host
from scheduler_tui.workspace.access import is_enforced
from scheduler_tui.workspace.workspace import Workspace


def running_loops(ws: Workspace) -> list[Host]:
    return [host for host in ws.store.hosts.all() if is_running(ws, host)]


def loop_is_running(ws: Workspace) -> bool:
    return bool(running_loops(ws))


def is_running(ws: Workspace, host: Host) -> bool:
    """On this machine its lock tells at once; elsewhere its heartbeat has to."""
    if host.stopped_at:
        return False
    folder = ws.spool.host(host.name)
    with suppress(PermissionError):
        if folder.path.exists() and host.spool in (None, folder.mark()):
            return folder.loop_lock.is_held()
    return host.is_heard(ws.now())


def jobs_run_elsewhere(ws: Workspace) -> bool:
    """On an enforced store, only a loop's own user has the files and programs that jobs get."""
    return is_enforced(ws) and all(host.login != ws.actor for host in ws.store.hosts.all())


def is_drained(ws: Workspace, name: str) -> bool:
    host = ws.store.hosts.named(name)
    return host is not None and host.drained_at is not None


def is_unattended(ws: Workspace, run: Run) -> bool:
    """Whether it executes on this machine, with no loop there to stop it or record its end."""
    if not (run.executing and run.host):
        return False
    folder = ws.spool.host(run.host)
    with suppress(PermissionError):
        return folder.path.exists() and not folder.loop_lock.is_held()
    return False


def trouble_on(ws: Workspace, host: Host) -> str | None:
    """What keeps a loop on this machine from working just now."""
    try:
        text = ws.spool.host(host.name).trouble.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None
    return text or "it cannot write; is the disk full?"


def dropped_on(ws: Workspace, host: Host) -> int:
    """How many lines the log of a daemon on this machine has had no room for."""
    with suppress(OSError, ValueError):
        return int(ws.spool.host(host.name).dropped.read_bytes()) if host.mode == "daemon" else 0
    return 0
