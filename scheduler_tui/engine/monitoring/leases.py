"""Renews the leases of this host's re-runnable jobs, and takes over those of a host that does not.

Only a store on a server has leases: all hosts of a SQLite store are one machine.
"""

from datetime import datetime, timedelta
from functools import partial

from scheduler_tui.engine.isolation import failure_of
from scheduler_tui.engine.monitoring.monitor import Monitor
from scheduler_tui.engine.peers import require_may_work
from scheduler_tui.keeper.leases import lease_clock
from scheduler_tui.model.task import Attempt
from scheduler_tui.model.team.host import HEARTBEAT
from scheduler_tui.model.team.lease import renewal_step, term_of
from scheduler_tui.planner.recovery import take_over
from scheduler_tui.workspace.planning import carry_out
from scheduler_tui.workspace.workspace import Workspace


class _Timer:
    """Due at first, and when the clock has gone back."""

    def __init__(self) -> None:
        self.set_at: datetime | None = None
        self._span = timedelta()

    def set(self, now: datetime, span: timedelta) -> None:
        self.set_at, self._span = now, span

    def next_due(self, now: datetime) -> datetime:
        return self.set_at + self._span if self.set_at and self.set_at <= now else now


class Leases:
    def __init__(self, ws: Workspace, host: str) -> None:
        self._ws = ws
        self._host = host
        self._renewal, self._look = _Timer(), _Timer()
        # For how long this loop has seen each attempt with that same renewal.
        self._unrenewed: dict[tuple[int, datetime], timedelta] = {}

    def next_look(self, now: datetime) -> datetime | None:
        return self._look.next_due(now) if self._ws.store.is_server else None

    def renew(self, monitor: Monitor) -> None:
        """It needs no lock that a person's change holds, so a long one ends no job."""
        ws = self._ws
        if not ws.store.is_server or self._renewal.next_due(now := ws.now()) > now:
            return
        leases = monitor.leases()
        # Read before the store hears of it, and used only once the store has answered.
        asked_at = lease_clock()
        for id in ws.store.attempts.renew(list(leases), now) if leases else ():
            monitor.renew(id, asked_at + leases[id].total_seconds())
        self._renewal.set(now, renewal_step(min([ws.settings.lease, *leases.values()])))

    def watch(self, *, at_heartbeat: bool) -> bool:
        """Returns whether it wrote to the store.

        It counts only time in which it could see the store itself. So after an outage the owners
        have their time to report, and a clock that jumps forward cuts no lease short.
        """
        ws = self._ws
        if not ws.store.is_server:
            return False
        if self._look.next_due(now := ws.now()) > now and not at_heartbeat:
            return False
        gap = max(now - (self._look.set_at or now), timedelta())
        seen, steps, lapsed = {}, [min(HEARTBEAT, ws.settings.lease / 2)], []
        for attempt in ws.store.attempts.leased_elsewhere(self._host):
            assert attempt.lease
            assert attempt.renewed_at
            key, step = (attempt.id, attempt.renewed_at), renewal_step(attempt.lease)
            earlier = self._unrenewed.get(key)
            seen[key] = timedelta() if earlier is None else earlier + min(gap, 2 * step)
            steps.append(step)
            if min(seen[key], now - attempt.renewed_at) >= term_of(attempt.lease):
                lapsed.append(attempt)
        self._unrenewed = seen
        # After the answer, which may have been long in coming.
        self._look.set(ws.now(), min(steps))
        if lapsed:
            self._take_over(lapsed)
        return bool(lapsed)

    def _take_over(self, lapsed: list[Attempt]) -> None:
        ws = self._ws
        with ws.transaction():
            require_may_work(ws, ws.store.info(), None)
            for seen in lapsed:
                attempt = ws.store.attempts.get(seen.id)
                if attempt and not attempt.finished_at and attempt.renewed_at == seen.renewed_at:
                    # One that the store refuses must not hold up the others.
                    failure_of(ws, partial(carry_out, ws, take_over, attempt))
