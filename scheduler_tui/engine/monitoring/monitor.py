"""Follows this host's open attempts through their keepers' journals, whoever claimed them."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from scheduler_tui.engine.monitoring.orphans import Orphans
from scheduler_tui.engine.monitoring.output_copier import Copier
from scheduler_tui.frozen import changed
from scheduler_tui.keeper.job import Job
from scheduler_tui.keeper.journal import Exited, Journal, Started, journal_names
from scheduler_tui.model.task import Attempt
from scheduler_tui.planner import outcomes
from scheduler_tui.planner.outcomes import Result
from scheduler_tui.workspace.spool import HostFolder
from scheduler_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from scheduler_tui.engine.monitoring.remote import Remote


@dataclass
class _Followed:
    journal: Journal
    alive: bool = True
    starts: dict[int, Started] = field(default_factory=dict)
    exits: dict[int, Exited] = field(default_factory=dict)
    # Attempts that are going, although the store does not have them as open.
    strays: set[int] = field(default_factory=set)


class Monitor:
    """A cache of the store and the journals: after a failed transaction, make a new one."""

    def __init__(
        self, ws: Workspace, host: str, boot_id: str, folder: HostFolder, orphans: Orphans
    ) -> None:
        self._ws = ws
        self._boot_id = boot_id
        self._folder = folder
        self._orphans = orphans
        self._host = host
        self._copier = Copier(ws) if ws.store.is_server else None
        self.open = {attempt.id: attempt for attempt in ws.store.attempts.open_on(host)}
        # The ids of those that run elsewhere.
        self.elsewhere = {attempt.id for attempt in self.open.values() if attempt.via}
        self._followed: dict[str, _Followed] = {}
        for name in journal_names(folder.keepers):
            self.follow(name)
        # Until this is true, nothing of the executors is loaded.
        self._uses_relay = bool(self.elsewhere) or any(folder.relay.glob("*.*"))
        if self._uses_relay:
            self._remote.take_over(self._remote_attempts(), self._followed)

    @cached_property
    def _remote(self) -> "Remote":
        from scheduler_tui.engine.monitoring.remote import Remote

        return Remote(self._ws, self._folder)

    def _remote_attempts(self) -> list[Attempt]:
        return [self.open[id] for id in self.elsewhere]

    def follow(self, keeper: str) -> None:
        self._followed.setdefault(keeper, _Followed(Journal(self._folder.keepers, keeper)))

    def send_elsewhere(self, started: Iterable[tuple[Attempt, Job]]) -> None:
        if remote := [(attempt, job) for attempt, job in started if attempt.via]:
            self._remote.hand_over(remote)

    def is_usable(self, keeper: str, most_bytes: int) -> bool:
        followed = self._followed.get(keeper)
        return followed is not None and followed.alive and followed.journal.size < most_bytes

    def request_stop(self, attempt_id: int) -> None:
        attempt = self.open.get(attempt_id)
        if attempt and attempt.via:
            self._remote.request_stop(attempt)
        elif attempt and attempt.keeper in self._followed:
            self._followed[attempt.keeper].journal.request_stop(attempt_id)

    def leases(self) -> dict[int, timedelta]:
        """By attempt. Those of a namesake on another machine have no journal here."""
        attempts = (each for each in self.open.values() if each.keeper in self._followed)
        return {each.id: each.lease for each in attempts if each.lease}

    def renew(self, attempt_id: int, until: float) -> None:
        self._followed[self.open[attempt_id].keeper].journal.renew(attempt_id, until)

    def look(self, stops: dict[int, str]) -> list[Result]:
        """`stops` gives the reason for each attempt that a person or a policy wants stopped.

        It gives the same results again until it hears that they are recorded.
        """
        self._read_journals()
        if self._uses_relay:
            self._remote.read(self._remote_attempts())
        left_out = self._ws.store.set_aside.runs
        attempts = [each for each in self.open.values() if each.run_id not in left_out]
        if self._copier:
            ended = dict.fromkeys(each.id for each in attempts if self._prints_no_more(each))
            unfinished = self._copier.copy(ended, self.open.keys() - ended)
            attempts = [each for each in attempts if each.id not in unfinished]
        judged = (self._judge(attempt, stops.get(attempt.id)) for attempt in attempts)
        return [result for result in judged if result]

    def note_claimed(self, attempts: Iterable[Attempt]) -> None:
        for attempt in attempts:
            self.open[attempt.id] = attempt
            if attempt.via:
                self.elsewhere.add(attempt.id)
                self._uses_relay = True
            if self._copier:
                self._copier.begin(attempt.id)

    def note_recorded(self, results: Iterable[Result]) -> None:
        for result in results:
            attempt = result.attempt
            if isinstance(result, outcomes.Started):
                if attempt.id in self.open:
                    self.open[attempt.id] = attempt
                continue
            self._close(attempt)
            if self._copier:
                self._copier.finish(attempt.id)
            if followed := self._followed.get(attempt.keeper):
                followed.starts.pop(attempt.id, None)
                followed.exits.pop(attempt.id, None)

    def stop_disowned(self) -> None:
        """After the host was retired: others hold those runs' slots by now."""
        kept = {attempt.id for attempt in self._ws.store.attempts.open_on(self._host)}
        for attempt_id in self.open.keys() - kept:
            self.request_stop(attempt_id)
            self._close(self.open[attempt_id])
        for followed in self._followed.values():
            while followed.strays:
                followed.journal.request_stop(followed.strays.pop())

    def remove_spent_journals(self) -> None:
        """Only after a commit: until then a journal is the one record of its results."""
        dead = [name for name, followed in self._followed.items() if not followed.alive]
        needed = {attempt.keeper for attempt in self.open.values()} if dead else ()
        for name in dead:
            if name not in needed:
                self._followed.pop(name).journal.remove()

    def _close(self, attempt: Attempt) -> None:
        self.open.pop(attempt.id, None)
        if attempt.via:
            self.elsewhere.discard(attempt.id)
            self._remote.release(attempt)

    def _read_journals(self) -> None:
        skew = self._ws.skew()
        for followed in self._followed.values():
            if not followed.alive:
                continue
            # In this order: only what is read after a keeper's end is all that it wrote.
            followed.alive = followed.journal.keeper_alive()
            for entry in followed.journal.read():
                self._take_in(followed, entry._replace(at=entry.at + skew) if skew else entry)

    def _take_in(self, followed: _Followed, entry: Started | Exited) -> None:
        if isinstance(entry, Exited):
            followed.strays.discard(entry.attempt)
            if entry.attempt in self.open:
                followed.exits[entry.attempt] = entry
        elif entry.attempt in self.open:
            followed.starts[entry.attempt] = entry
        else:
            followed.strays.add(entry.attempt)

    def _prints_no_more(self, attempt: Attempt) -> bool:
        if attempt.via:
            return self._remote.has_ended(attempt)
        followed = self._followed.get(attempt.keeper)
        return followed is None or not followed.alive or attempt.id in followed.exits

    def _judge(self, attempt: Attempt, stop_reason: str | None) -> Result | None:
        if attempt.via:
            return self._remote.judge(attempt, stop_reason)
        followed = self._followed.get(attempt.keeper)
        started = followed.starts.get(attempt.id) if followed else None
        if followed and (exited := followed.exits.get(attempt.id)):
            return _exit_of(_with_process(attempt, started) if started else attempt, exited)
        if attempt.boot_id != self._boot_id:
            # A power cut may have taken the journal's last lines, so their absence proves nothing.
            return outcomes.Gone(attempt, "lost", "the machine restarted before its end was known")
        if started and started.pid and attempt.pid is None:
            is_new = 0 <= time.time() + self._ws.skew() - started.at < outcomes.SHORT_JOB
            if not (is_new and followed and followed.alive):
                return outcomes.Started(_with_process(attempt, started))
        if followed and started is None and (followed.journal.closed or not followed.alive):
            return outcomes.NeverStarted(attempt)
        if followed and followed.alive:
            return None
        fate = self._orphans.fate(attempt, stop_reason, self._ws.now())
        return outcomes.Gone(attempt, *fate) if fate else None


def _with_process(attempt: Attempt, started: Started) -> Attempt:
    at = datetime.fromtimestamp(started.at, UTC)
    facts = {"started_at": at, "pid": started.pid, "process_start": started.process_start}
    return changed(attempt, facts)


def _exit_of(attempt: Attempt, exited: Exited) -> outcomes.Exited:
    return outcomes.Exited(
        attempt,
        datetime.fromtimestamp(exited.at, UTC),
        exit_code=exited.exit_code,
        signal=exited.signal,
        timed_out=exited.timed_out,
        stopped=exited.stopped,
        start_error=exited.start_error,
        report=exited.result,
        output_bytes=exited.output_bytes,
        cpu_seconds=exited.cpu_seconds,
        peak_memory=exited.peak_memory,
        out_of_memory=exited.out_of_memory,
        may_pass=exited.may_pass,
        masked_in_output=exited.masked_in_output,
        masked_in_result=exited.masked_in_result,
        cut_off=exited.cut_off,
    )
