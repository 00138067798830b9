"""What keeps the loops from taking up work that is ready for them."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from scheduler_tui.model.alerts.stall import Stall
from scheduler_tui.model.team.host import SILENT_AFTER, TICK_GAP, Host
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.loops import is_running
from scheduler_tui.workspace.team.hosts import HostStatus, list_hosts
from scheduler_tui.workspace.workspace import Workspace

_START = "run `scheduler service install`, or `scheduler daemon --detach`"


def unexplained(message: str, since: datetime) -> Stall:
    remedy = "see `scheduler events` and the daemon's log; if it lasts, restart the daemon"
    return Stall("unknown", f"{message}, for no known reason", remedy, since)


class Loops:
    """One look at the hosts."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._now = ws.now()
        self._hosts = {each.host.name: each for each in list_hosts(ws) if each.state != "retired"}
        self._alive = {name for name, each in self._hosts.items() if is_running(ws, each.host)}
        # How many runs are kept back by those of each host that is away.
        self._behind = Counter[str]()

    def explain(
        self,
        what: str,
        since: datetime,
        environment: str,
        target: str | None = None,
        stays_on: str | None = None,
    ) -> Stall:
        """`what` says what is due. A drain does not hold back a run that stays on that host."""
        if sealed := self._ws.store.info().sealed:
            return Stall("sealed", f"{what}, but the store is sealed", sealed, since)
        able = [
            each for name, each in self._hosts.items() if target in (None, name, *each.host.labels)
        ]
        foreign = [each for each in able if not each.takes(environment)]
        able = [each for each in able if each not in foreign]
        drained = [each for each in able if each.drain and each.host.name != stays_on]
        able = [each for each in able if each not in drained]
        alive = [each for each in able if each.host.name in self._alive]
        if working := [each for each in alive if self._works(each)]:
            return self._despite(what, since, working)
        if alive:
            return self._of_stuck(f"{what}, but ", since, alive[0])
        if any(self._ticks(each.host) for each in able):
            return Stall("tick", f"{what}, and only `tick` runs", _START, since, needs_action=False)
        # Where no loop runs at all, undraining one would not help.
        if drained := [each for each in drained if self._is_there(each.host) or not able]:
            return self._of_drained(what, since, drained)
        if foreign and not (target and able):
            loop = f"loop on {target}" if target else "running loop"
            remedy = f"start one as a member who is limited to {environment}"
            message = f"{what}, but no {loop} serves {environment}"
            return Stall("host" if target else "no_loop", message, remedy, since)
        if target is None:
            return Stall("no_loop", f"{what}, but no loop is running", _START, since)
        if able:
            message = f"{what}, but no loop runs on {target}"
            return Stall("host", message, f"on {able[0].host.name}, {_START}", since)
        remedy = "start a daemon with that --host or --label, or stop the run and edit its host"
        return Stall("host", f"{what}, but no host is named or labelled {target}", remedy, since)

    def blame(self, hosts: set[str | None], waiting: int) -> bool:
        """If all of these hosts are away, counts the runs that wait against them."""
        if not all(name and self._is_away(name) for name in hosts):
            return False
        self._behind.update(dict.fromkeys(filter(None, hosts), waiting))
        return True

    def stalls(self) -> Iterator[Stall]:
        """Those of the hosts themselves. Call it after `blame`."""
        for name, status in self._hosts.items():
            host = status.host
            # One that was stopped may leave its jobs running, and `run --wait` has no heartbeat.
            is_missed = name in self._behind or not host.stopped_at
            if name in self._alive and status.state != "running":
                # A silent host that holds no run delays nothing, so it adds no lag.
                yield self._of_stuck("", host.seen_at, status, lags=bool(status.running))
            elif status.running and is_missed and self._is_away(name):
                yield self._of_away(status)
        for name, count, since in self._ws.store.waits.unstarted():
            if name in self._alive and self._works(self._hosts[name]):
                message = f"{counted(count, 'run')} claimed on {name} cannot get a process"
                remedy = f"free disk space, open files or processes on {name}"
                yield Stall("keeper", message, remedy, since)

    def _works(self, status: HostStatus) -> bool:
        return status.state == "running" and not status.trouble

    def _ticks(self, host: Host) -> bool:
        return host.mode == "tick" and self._now - host.seen_at < TICK_GAP

    def _is_there(self, host: Host) -> bool:
        return host.name in self._alive or self._ticks(host)

    def _is_away(self, name: str) -> bool:
        if name in self._alive or name not in self._hosts:
            return False
        host = self._hosts[name].host
        between_ticks = host.stopped_at and self._ticks(host)
        return self._now - host.seen_at >= SILENT_AFTER and not between_ticks

    def _despite(self, what: str, since: datetime, working: list[HostStatus]) -> Stall:
        most = self._ws.settings.max_running
        attempts = (self._ws.store.attempts.open_on(each.host.name) for each in working)
        if all(sum(not each.via for each in of_host) >= most for of_host in attempts):
            message = f"{what}, but max_running allows only {most:,} at once"
            remedy = "raise it with `scheduler config set max_running N`, and restart the daemon"
            return Stall("no_room", message, remedy, since, needs_action=False)
        return unexplained(f"{what}, but the loop on {working[0].host.name} is behind", since)

    def _of_drained(self, what: str, since: datetime, drained: list[HostStatus]) -> Stall:
        host = max((each.host for each in drained), key=self._is_there)
        who = "every host that could take it" if drained[1:] else host.name
        remedy = f"run `scheduler host undrain {host.name}`"
        remedy += "" if self._is_there(host) else ", and start its daemon"
        return Stall("drained", f"{what}, but {who} is drained", remedy, since)

    def _of_stuck(self, lead: str, since: datetime, status: HostStatus, lags: bool = True) -> Stall:
        host = status.host
        who = f"{lead}the {host.mode} on {host.name}"
        if status.trouble:
            message = f"{who} cannot work: {status.trouble}"
            remedy = "fix that; the loop then goes on by itself"
            return Stall("loop_trouble", message, remedy, since, lags=lags)
        message = f"{who} has done nothing for {brief_duration(self._now - host.seen_at)}"
        remedy = f"end its process, {host.pid}, and start it again; running jobs go on"
        return Stall("loop_frozen", message, remedy, since, lags=lags)

    def _of_away(self, status: HostStatus) -> Stall:
        name, seen_at = status.host.name, status.host.seen_at
        silence = brief_duration(self._now - seen_at)
        message = (
            f"{name} has been silent for {silence}, and holds {counted(status.running, 'run')}"
        )
        if behind := self._behind[name]:
            message += f", with {behind:,} waiting behind"
        remedy = f"start its daemon or, if it is gone, run `scheduler host retire {name}`"
        return Stall("silent_host", message, remedy, seen_at)
