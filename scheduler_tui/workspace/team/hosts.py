"""The hosts that run a store's loops: how each stands, and draining one."""

from typing import Literal

from scheduler_tui.errors import NotFound, SchedulerError
from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.team.boundary import loop_refusal, served_by
from scheduler_tui.model.team.host import SILENT_AFTER, Host
from scheduler_tui.model.team.people import Team
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import is_enforced, require_role, whole_team
from scheduler_tui.workspace.loops import is_running, trouble_on
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.workspace import Workspace

HostState = Literal["running", "silent", "stopped", "retired"]


@frozen
class HostStatus:
    host: Host
    state: HostState
    # How many runs are executing there.
    running: int
    trouble: str | None
    # If it is drained, the ids of the runs that it has yet to finish.
    left: tuple[int, ...] = ()
    # On an enforced store, the only environments whose work it takes.
    serves: tuple[str, ...] | None = None

    def takes(self, environment: str) -> bool:
        return self.serves is None or environment in self.serves

    @property
    def drain(self) -> Literal["draining", "drained"] | None:
        if self.host.drained_at is None:
            return None
        return "draining" if self.left else "drained"


def list_hosts(ws: Workspace) -> list[HostStatus]:
    team = _enforced_team(ws)
    return [_status(ws, host, team) for host in ws.store.hosts.all()]


def status_of(ws: Workspace, host: Host) -> HostStatus:
    return _status(ws, host, _enforced_team(ws))


def is_left_out(ws: Workspace, environment: str) -> bool:
    """Whether hosts are taking work, but none takes this environment's."""
    hosts = list_hosts(ws) if is_enforced(ws) else []
    working = [each for each in hosts if each.state == "running" and not each.drain]
    return bool(working) and not any(each.takes(environment) for each in working)


def _enforced_team(ws: Workspace) -> Team | None:
    return whole_team(ws) if is_enforced(ws) else None


def _status(ws: Workspace, host: Host, team: Team | None) -> HostStatus:
    alive = is_running(ws, host)
    state: HostState = "retired" if host.retired_at else "stopped" if host.stopped_at else "silent"
    if alive and ws.now() - host.seen_at < SILENT_AFTER:
        state = "running"
    attempts, left = ws.store.attempts.open_on(host.name), set[int]()
    if host.drained_at:
        # In this order: the end of a step may be what ties its flow to the host.
        left = {each.run_id for each in attempts} | set(ws.store.runs.staying_on(host.name))
    trouble = trouble_on(ws, host) if alive else None
    serves = None
    if team and host.login:
        serves = served_by(team, host.login)
        if alive and (why := loop_refusal(team, host.login)):
            trouble = trouble or f"the store refuses its login, because {why}"
    return HostStatus(host, state, len(attempts), trouble, tuple(sorted(left)), serves)


def find_host(ws: Workspace, name: str) -> Host:
    if host := ws.store.hosts.named(name):
        return host
    known = [each.name for each in ws.store.hosts.all()]
    hint = suggestion(name, known) or "; see `scheduler host list`"
    raise NotFound(f"there is no host {name!r}{hint}", field="host")


def set_drained(ws: Workspace, name: str, drained: bool) -> bool:
    """Returns whether that is a change. It waits for the passes, so no new claim follows it."""
    with ws.transaction() as now:
        require_role(ws, "admin")
        host = find_host(ws, name)
        if drained == bool(host.drained_at):
            return False
        ws.store.hosts.update(host, drained_at=now if drained else None)
        action = "drain_host" if drained else "undrain_host"
        record_change(ws, action, name, {"drained": not drained}, {"drained": drained})
        return True


def left_to_drain(ws: Workspace, name: str) -> tuple[int, ...]:
    """For one who waits. It raises if waiting would be in vain."""
    status = status_of(ws, find_host(ws, name))
    if status.drain is None:
        raise SchedulerError(f"{name} was undrained meanwhile; see `scheduler history`")
    if status.left and status.state != "running" and ws.now() - status.host.seen_at >= SILENT_AFTER:
        raise SchedulerError(
            f"{name} has {counted(len(status.left), 'run')} left, and no loop to see to that;"
            f" start its daemon or, if it is gone, run `scheduler host retire {name}`"
        )
    return status.left
