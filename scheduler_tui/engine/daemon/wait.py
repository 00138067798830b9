"""When a command that waits for a run may start it itself, in place of a loop."""

from scheduler_tui.engine.peers import (
    require_may_start_jobs,
    require_own_name,
    require_safe_for_root,
)
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.access import is_enforced, is_shared
from scheduler_tui.workspace.loops import is_unattended, running_loops
from scheduler_tui.workspace.runs.queue import open_task, target_of
from scheduler_tui.workspace.workspace import Workspace


def has_a_loop(ws: Workspace, run: Run) -> bool:
    target = target_of(ws, run)
    return any(target in (None, each.name, *each.labels) for each in running_loops(ws))


def needs_a_host(ws: Workspace, run: Run) -> bool:
    """On a shared store, a protected environment's jobs never start on a person's machine.

    On an enforced store no job does, since it would get that person's login.
    """
    environment = ws.store.environments.named(run.environment) if is_shared(ws) else None
    return environment is not None and (environment.protected or is_enforced(ws))


def is_left_to_hosts(ws: Workspace, run: Run) -> bool:
    if is_enforced(ws):
        return not is_unattended(ws, run)
    return is_shared(ws) and (has_a_loop(ws, run) or (needs_a_host(ws, run) and not run.executing))


def require_can_wait(ws: Workspace, host: str, run: Run) -> None:
    """Inside the transaction that asks for the run, so that a refusal leaves none behind."""
    require_may_start_jobs(ws)
    folder = ws.spool.prepare(host)
    attended = folder.daemon_lock.is_held() or folder.loop_lock.is_held()
    if attended or is_left_to_hosts(ws, run):
        return
    require_safe_for_root(ws)
    if known := ws.store.hosts.named(host):
        require_own_name(ws, known, folder.mark())


def where_it_starts(ws: Workspace, host: str, run: Run) -> str | None:
    """Words for a run that is due, and that no loop is there to take."""
    task = open_task(ws, run)
    if not (task and task.due_at):
        return None
    able = [each for each in running_loops(ws) if task.target in (None, each.name, *each.labels)]
    known = ws.store.hosts.named(host)
    takers = able or ([known] if known else [])
    if takers and all(each.drained_at and run.stays_on != each.name for each in takers):
        name = takers[0].name
        return (
            f"{name} is drained, so run {run.id} waits; `scheduler host undrain {name}` ends that."
        )
    if able or not is_shared(ws):
        return None
    lack = f"no loop is running that can take run {run.id}"
    if needs_a_host(ws, run):
        why = "the store is enforced" if is_enforced(ws) else f"{run.environment} is protected"
        return f"{lack}; {why}, so it waits for a host."
    if task.target in (None, host, *(known.labels if known else ())):
        return f"{lack}, so it runs here, on {host}."
    return None
