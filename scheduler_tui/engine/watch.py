"""Follows this host's open attempts through their keepers' journals, whoever claimed them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from scheduler_tui.engine.orphans import Orphans
from scheduler_tui.engine.recovery import give_up, requeue
from scheduler_tui.engine.results import record_exit, record_start
from scheduler_tui.keeper.journal import Exited, Journal, Started, journal_names
from scheduler_tui.model.run import Attempt
from scheduler_tui.workspace.workspace import Workspace

# Writes one piece of news to the store.
Finding = Callable[[], None]


@dataclass
class _Followed:
    journal: Journal
    alive: bool = True
    starts: dict[int, Started] = field(default_factory=dict)
    exits: dict[int, Exited] = field(default_factory=dict)


class Watch:
    """A cache of the store and the journals: after a failed transaction, make a new one."""

    def __init__(
        self, ws: Workspace, host: str, boot_id: str, folder: Path, orphans: Orphans
    ) -> None:
        self._ws = ws
        self._boot_id = boot_id
        self._folder = folder
        self._orphans = orphans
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
        findings = (self._judge(attempt, stops.get(attempt.id)) for attempt in self.open.values())
        return [finding for finding in findings if finding]

    def remove_spent_journals(self) -> None:
        """Only after a commit: until then a journal is the one record of its results."""
        dead = [name for name, followed in self._followed.items() if not followed.alive]
        needed = {attempt.keeper for attempt in self.open.values()} if dead else ()
        for name in dead:
            if name not in needed:
                self._followed.pop(name).journal.remove()

    def _read_journals(self) -> None:
        for followed in self._followed.values():
            if not followed.alive:
                continue
            # In this order: only what is read after a keeper's end is all that it wrote.
            followed.alive = followed.journal.keeper_alive()
            for entry in followed.journal.read():
                if entry.attempt not in self.open:
                    continue
                if isinstance(entry, Started):
                    followed.starts[entry.attempt] = entry
                else:
                    followed.exits[entry.attempt] = entry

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
            return partial(self._record_start, attempt, started)
        if followed and started is None and (followed.journal.closed or not followed.alive):
            return self._closing(attempt, partial(requeue, ws, attempt))
        if followed and followed.alive:
            return None
        fate = self._orphans.fate(attempt, stop_reason, ws.now())
        return self._closing(attempt, partial(give_up, ws, attempt, *fate)) if fate else None

    def _record_start(self, attempt: Attempt, started: Started) -> None:
        self.open[attempt.id] = record_start(self._ws, attempt, started)

    def _closing(self, attempt: Attempt, record: Finding) -> Finding:
        def close() -> None:
            record()
            del self.open[attempt.id]
            if followed := self._followed.get(attempt.keeper):
                followed.starts.pop(attempt.id, None)
                followed.exits.pop(attempt.id, None)

        return close
