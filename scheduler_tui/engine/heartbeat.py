"""A loop's row in the store: that it is there, since when, and what its clock has done."""

import os
from dataclasses import replace
from datetime import UTC, datetime

from scheduler_tui import __version__
from scheduler_tui.engine.clock_correction import correct_clock, set_back_by
from scheduler_tui.engine.isolation import each_schedule
from scheduler_tui.engine.peers import (
    former_selves,
    has_fallen_silent,
    report_silent,
    require_own_name,
    require_safe_login,
)
from scheduler_tui.errors import StoreUnavailable
from scheduler_tui.keeper.processes import boot_id, boot_time
from scheduler_tui.model import limits
from scheduler_tui.model.team.host import HEARTBEAT, Host, LoopMode
from scheduler_tui.planner.firing import fire_at_boot
from scheduler_tui.timing.text.instants import format_second
from scheduler_tui.workspace.access import is_enforced
from scheduler_tui.workspace.planning import carry_out
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.spool import MACHINE, host_name
from scheduler_tui.workspace.workspace import Workspace

_NOT_IN_TIME = "no loop reached it in time"


class Heartbeat:
    def __init__(self, ws: Workspace, name: str, labels: tuple[str, ...], mode: LoopMode) -> None:
        self._ws = ws
        self.name = name
        self.labels = labels
        self.mode = mode
        self.boot_id = boot_id()
        # When a container's first process began, which counts as a boot until the loop has signed.
        self.container_start: datetime | None = None
        # How many hosts share the work, this one included.
        self.hosts_at_work = 1
        self._folder = ws.spool.host(name)
        self._spool = self._folder.mark()
        # The machine's other names, to which schedules may be pinned.
        self._aliases: tuple[str, ...] = ()
        self._find_aliases()
        self._seen_at: datetime | None = None
        self._cut_off_at: datetime | None = None
        # The reason that goes on the record of whatever was missed.
        self.why_late = _NOT_IN_TIME

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.name, *self.labels, *self._aliases)

    @property
    def has_signed(self) -> bool:
        return self._seen_at is not None

    def next_due(self, now: datetime) -> datetime:
        """At once before the first signing, and when the clock has gone back behind the last."""
        return self._seen_at + HEARTBEAT if self._seen_at and self._seen_at <= now else now

    def is_due(self, now: datetime) -> bool:
        return self.next_due(now) <= now

    def is_in_place(self, hosts: list[Host], *, signs: bool) -> bool:
        """Whether the store has this loop's row as the loop left it. Each pass asks."""
        now = self._ws.now()
        own = next((host for host in hosts if host.name == self.name), None)
        others = (host for host in hosts if host is not own and not host.drained_at)
        self.hosts_at_work = 1 + sum(host.is_heard(now) for host in others)
        if self._folder.mark() != self._spool:
            return False
        if own is None:
            return not (signs or self._ws.store.is_server)
        is_forgotten = signs and own.stopped_at and self.mode != "tick"
        return own.spool == self._spool and not (own.retired_at or is_forgotten)

    def hold_name(self, *, signs: bool) -> bool:
        """Inside a transaction, before `sign`. Returns whether the host had been retired."""
        ws, now = self._ws, self._ws.now()
        if self._folder.mark() != self._spool:
            raise StoreUnavailable(
                f"{self._folder.path}, with this loop's locks and journals, was moved or deleted;"
                f" put it back, or end process {os.getpid()} and start another loop",
                field="store",
            )
        if ws.store.boundary and is_enforced(ws):
            ws.store.boundary.take_host(self.name)
        own = ws.store.hosts.named(self.name)
        if own:
            require_own_name(ws, own, self._spool)
        if own and signs and own.stopped_at and self.mode != "tick":
            # The store was replaced by a copy that does not know of this loop.
            self._seen_at = None
        if own and not own.retired_at and own.spool == self._spool:
            return False
        self._seen_at = None
        # A loop that does not sign still needs a row, or nobody could retire its runs.
        if own and not signs:
            ws.store.hosts.update(own, spool=self._spool, retired_at=None)
        elif ws.store.is_server and not signs:
            ws.store.hosts.add(replace(self._row(None), stopped_at=now))
        return own is not None and own.retired_at is not None

    def _find_aliases(self) -> list[Host]:
        """Returns the machine's former selves, unless this host has a name that was given."""
        ws = self._ws
        if ws.store.is_server or (self.name != host_name() and self._folder.naming() != MACHINE):
            return []
        former = former_selves(
            ws, [each for each in ws.store.hosts.all() if each.name != self.name]
        )
        self._aliases = tuple({host_name(), *(host.name for host in former)} - {self.name})
        return former

    def _succeed_former_selves(self) -> None:
        ws = self._ws
        self._folder.note_naming()
        for host in self._find_aliases():
            # It is not silent: it goes on under this name.
            if not (host.stopped_at or ws.spool.host(host.name).loop_lock.is_held()):
                ws.store.hosts.update(host, stopped_at=host.seen_at)

    def cut_off(self) -> None:
        """The store failed this loop, so it may have failed the other hosts too."""
        self._cut_off_at = self._ws.now()
        self.why_late = _NOT_IN_TIME

    def beat(self) -> bool:
        """Signs without holding up other hosts. False if there is more to do, which `sign` does."""
        ws = self._ws
        if not (ws.store.is_server and self._seen_at):
            return False
        with ws.within(ws.store.beside_passes(f"host {self.name}")) as info:
            require_safe_login(ws, info)
            hosts, now = ws.store.hosts.all(), ws.now()
            own = next((host for host in hosts if host.name == self.name), None)
            if own is None or info.sealed or not self.is_in_place(hosts, signs=True):
                return False
            is_behind = own.silent or own.stopped_at or now - own.seen_at > limits.MISSED_AFTER
            silence = any(has_fallen_silent(host, now) for host in hosts)
            if is_behind or silence or set_back_by(ws, hosts):
                return False
            ws.store.hosts.update(own, seen_at=max(now, own.seen_at))
        self.signed(now)
        return True

    def sign(self) -> None:
        """Inside a transaction, before anything fires; call `signed` once that has committed."""
        ws, now = self._ws, self._ws.now()
        if not ws.store.is_server:
            self._succeed_former_selves()
        hosts = ws.store.hosts.all()
        last_seen = max((host.seen_at for host in hosts), default=None)
        if last_seen is None:
            self.why_late = f"no loop ran before {format_second(now)}"
        elif now - last_seen > limits.MISSED_AFTER:
            self.why_late = f"no loop ran from {format_second(last_seen)} to {format_second(now)}"
        if back := set_back_by(ws, hosts):
            correct_clock(ws, hosts, back)
            hosts = ws.store.hosts.all()
        own = next((host for host in hosts if host.name == self.name), None)
        if own and self._seen_at:
            # Never backwards: small steps back must add up to a correction.
            ws.store.hosts.update(own, seen_at=max(now, own.seen_at), stopped_at=None, silent=False)
        else:
            self._arrive(own)
        if own and (own.silent or own.retired_at):
            record_event(ws, "recovered", f"{self.name} is back")
        if not (self._cut_off_at and self._cut_off_at <= now < self._cut_off_at + HEARTBEAT):
            report_silent(ws, [host for host in hosts if host is not own])

    def signed(self, now: datetime) -> None:
        if self._seen_at and now - self._seen_at <= limits.MISSED_AFTER:
            # An earlier outage does not explain what is missed from now on.
            self.why_late = _NOT_IN_TIME
        self._seen_at, self.container_start = now, None
        # Whatever made the store refuse them may have been mended.
        self._ws.store.set_aside.schedules.clear()
        self._ws.store.set_aside.runs.clear()

    def leave(self) -> None:
        ws = self._ws
        if self._seen_at is None:
            return
        self._seen_at = None
        with ws.transaction() as now:
            if (own := ws.store.hosts.named(self.name)) and own.spool == self._spool:
                ws.store.hosts.update(own, seen_at=max(now, own.seen_at), stopped_at=now)
            if self.mode != "tick":
                record_event(ws, "loop_stopped", f"the {self.mode}'s loop on {self.name} stopped")

    def _row(self, earlier: Host | None) -> Host:
        now = self._ws.now()
        return Host(
            name=self.name,
            labels=self.labels,
            boot_id=self.boot_id,
            mode=self.mode,
            pid=os.getpid(),
            login=self._ws.actor,
            unix_user=os.geteuid(),
            started_at=now,
            seen_at=max(now, earlier.seen_at) if earlier else now,
            spool=self._spool,
            version=__version__,
            drained_at=earlier.drained_at if earlier else None,
        )

    def _arrive(self, earlier: Host | None) -> None:
        ws = self._ws
        host = self._row(earlier)
        if earlier:
            ws.store.hosts.update(earlier, **{k: v for k, v in vars(host).items() if k != "id"})
        else:
            ws.store.hosts.add(host)
        if self.mode != "tick":
            record_event(ws, "loop_started", f"the {self.mode}'s loop on {self.name} started")
        former = (each for each in ws.store.hosts.all() if each.name in self._aliases)
        has_booted = any(each.boot_id == self.boot_id for each in former)
        is_new_boot = not has_booted and (earlier is None or earlier.boot_id != self.boot_id)
        if is_new_boot or self.container_start:
            # A schedule made since the machine came up waits for the next boot.
            booted = self.container_start or datetime.fromtimestamp(boot_time() + ws.skew(), UTC)
            called = [
                each
                for each in ws.store.schedules.at_boot()
                if (earlier or each.created_at <= booted)
                and each.spec.job.host in (None, *self.targets)
            ]
            each_schedule(
                ws, called, lambda each: carry_out(ws, fire_at_boot, each, self.name, booted)
            )
