"""Follows this host's open attempts through their keepers' journals, whoever claimed them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scheduler_tui.engine.holds import hold_if_refused
from scheduler_tui.engine.isolating import each_isolated, is_written
from scheduler_tui.engine.orphans import Orphans
from scheduler_tui.engine.output_copier import Copier
from scheduler_tui.engine.recovery import give_up, requeue
from scheduler_tui.engine.results import record_exit, record_start
from scheduler_tui.keeper.journal import Exited, Journal, Started, journal_names
from scheduler_tui.model.run import Attempt
from scheduler_tui.workspace.lookup import read_schedules_of
from scheduler_tui.workspace.workspace import Workspace


class Finding(NamedTuple):
    """One piece of news. It is written again if another in its batch fails."""

    attempt: Attempt | None
    write: Callable[[], None]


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
        self, ws: Workspace, host: str, boot_id: str, folder: Path, orphans: Orphans
    ) -> None:
        self._ws = ws
        self._boot_id = boot_id
        self._folder = folder
        self._orphans = orphans
        self._host = host
        self._copier = Copier(ws) if ws.store.is_server else None
        self.open = {attempt.id: attempt for attempt in ws.store.attempts.open_on(host)}
        self._followed = {name: _Followed(Journal(folder, name)) for name in journal_names(folder)}

    def follow(self, keeper: str) -> None:
        self._followed.setdefault(keeper, _Followed(Journal(self._folder, keeper)))

    def is_usable(self, keeper: str, most_bytes: int) -> bool:
        followed = self._followed.get(keeper)
        return followed is not None and followed.alive and followed.journal.size < most_bytes

    def request_stop(self, attempt_id: int) -> None:
        attempt = self.open.get(attempt_id)
        if attempt and attempt.keeper in self._followed:
            self._followed[attempt.keeper].journal.request_stop(attempt_id)

    def look(self, stops: dict[int, str]) -> list[Finding]:
        """`stops` gives the reason for each attempt that a person or a policy wants stopped."""
        self._read_journals()
        findings: list[Finding] = []
        attempts = list(self.open.values())
        if self._copier:
            ended = dict.fromkeys(each.id for each in attempts if self._prints_no_more(each))
            gathered = self._copier.gather(ended, self.open.keys() - ended)
            attempts = [each for each in attempts if each.id not in gathered.unfinished]
            if gathered.chunks:
                findings.append(Finding(None, partial(self._copier.store, gathered)))
        judged = (self._judge(attempt, stops.get(attempt.id)) for attempt in attempts)
        return findings + [finding for finding in judged if finding]

    def record(self, findings: list[Finding]) -> None:
        """Inside a transaction. What cannot be written costs its own run, and no other."""

        def give_up_on(finding: Finding, error: Exception) -> None:
            if (attempt := finding.attempt) is None:
                raise error
            reason = f"what became of it could not be recorded ({error})"
            lost = self._closing(attempt, partial(give_up, self._ws, attempt, "lost", reason))
            if not is_written(self._ws, lost.write):
                # The journal keeps its end, for when the store takes it.
                self._ws.store.runs.set_aside.add(attempt.run_id)
            hold_if_refused(self._ws, self._ws.store.runs.get(attempt.run_id), error)

        if len(findings) > 1:
            run_ids = [finding.attempt.run_id for finding in findings if finding.attempt]
            read_schedules_of(self._ws, self._ws.store.runs.several(run_ids))
        each_isolated(self._ws, findings, lambda finding: finding.write(), give_up_on)

    def stop_disowned(self) -> None:
        """After the host was retired: others hold those runs' slots by now."""
        kept = {attempt.id for attempt in self._ws.store.attempts.open_on(self._host)}
        for attempt_id in self.open.keys() - kept:
            self.request_stop(attempt_id)
            del self.open[attempt_id]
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
        followed = self._followed.get(attempt.keeper)
        return followed is None or not followed.alive or attempt.id in followed.exits

    def _judge(self, attempt: Attempt, stop_reason: str | None) -> Finding | None:
        ws = self._ws
        followed = self._followed.get(attempt.keeper)
        started = followed.starts.get(attempt.id) if followed else None
        if followed and (exited := followed.exits.get(attempt.id)):
            return self._closing(attempt, partial(record_exit, ws, attempt, started, exited))
        if attempt.boot_id != self._boot_id:
            # A power cut may have taken the journal's last lines, so their absence proves nothing.
            reason = "the machine restarted before its end was known"
            return self._closing(attempt, partial(give_up, ws, attempt, "lost", reason))
        if started and started.pid and attempt.pid is None:
            return Finding(attempt, partial(self._record_start, attempt, started))
        if followed and started is None and (followed.journal.closed or not followed.alive):
            return self._closing(attempt, partial(requeue, ws, attempt))
        if followed and followed.alive:
            return None
        fate = self._orphans.fate(attempt, stop_reason, ws.now())
        return self._closing(attempt, partial(give_up, ws, attempt, *fate)) if fate else None

    def _record_start(self, attempt: Attempt, started: Started) -> None:
        self.open[attempt.id] = record_start(self._ws, attempt, started)

    def _closing(self, attempt: Attempt, record: Callable[[], None]) -> Finding:
        def close() -> None:
            record()
            self.open.pop(attempt.id, None)
            if self._copier:
                self._copier.finish(attempt.id)
            if followed := self._followed.get(attempt.keeper):
                followed.starts.pop(attempt.id, None)
                followed.exits.pop(attempt.id, None)

        return Finding(attempt, close)
