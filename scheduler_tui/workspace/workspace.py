"""One person's view of one store. Every function of this package takes it first."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from scheduler_tui.model.fields.values import read_text
from scheduler_tui.model.store import Store
from scheduler_tui.workspace.settings import Settings
from scheduler_tui.workspace.spool import Spool

Clock = Callable[[], datetime]
Opened = TypeVar("Opened")


def system_clock() -> datetime:
    return datetime.now(UTC)


class _DryRunOver(Exception):
    pass


@dataclass
class _Transaction:
    now: datetime | None = None
    checks: list[Callable[[], None]] = field(default_factory=list)
    afterwards: list[Callable[[], None]] = field(default_factory=list)


@dataclass
class Workspace:
    """Like its store, it belongs to one thread; `open_another` gives another thread its own."""

    store: Store
    spool: Spool
    actor: str
    settings: Settings
    settings_path: Path
    find_reach: Callable[[], dict[str, str]]
    open_another: Callable[[], "Workspace"]
    clock: Clock = system_clock
    # Seconds to add to this machine's time to get the clock's, where that is a server's.
    skew: Callable[[], float] = lambda: 0.0
    change_ref: str | None = None
    reason: str | None = None
    # See `records.as_one_change`.
    batch: int | None = None
    # A loop's own writes need not wake it.
    rings_loops: bool = True
    # See `team.runners.confine`.
    is_runner: bool = False
    _transaction: _Transaction = field(default_factory=_Transaction)

    @property
    def reach(self) -> dict[str, str]:
        """What a child `scheduler` needs in its environment to reach this store. No password."""
        return self.find_reach()

    def close(self) -> None:
        self.store.close()

    def now(self) -> datetime:
        """Stands still for the length of a transaction."""
        return self._transaction.now or self.clock()

    def noting(self, change_ref: str | None, reason: str | None) -> "Workspace":
        """The same workspace, whose changes carry this reference and reason."""
        return replace(
            self,
            change_ref=read_text(change_ref or "", "change_ref").strip() or None,
            reason=read_text(reason or "", "reason").strip() or None,
        )

    @contextmanager
    def transaction(self) -> Iterator[datetime]:
        """One transaction, or a part of the one that is open. Gives the time."""
        with self.within(self.store.transaction()):
            yield self.now()

    @contextmanager
    def within(self, transaction: AbstractContextManager[Opened]) -> Iterator[Opened]:
        """For any kind of the store's transactions, such as a pass."""
        current = self._transaction
        outer, checks, pending = current.now, len(current.checks), len(current.afterwards)
        try:
            with transaction as opened:
                current.now = outer or self.clock()
                yield opened
                if outer is None:
                    self._check(checks)
        except BaseException:
            del current.checks[checks:]
            del current.afterwards[pending:]
            raise
        finally:
            current.now = outer
        if outer is None:
            if self.rings_loops:
                self.spool.wake_all()
            actions, current.afterwards = current.afterwards, []
            for action in actions:
                action()

    @contextmanager
    def dry_run(self) -> Iterator[datetime]:
        """As `transaction`, but undone at its end, so that a dry run meets every real check."""
        earlier = len(self._transaction.checks)
        with suppress(_DryRunOver), self.transaction() as now:
            yield now
            self._check(earlier)
            raise _DryRunOver

    def before_commit(self, check: Callable[[], None]) -> None:
        """For what need hold only once all of the transaction's changes are made."""
        self._transaction.checks.append(check)

    def _check(self, first: int) -> None:
        checks = self._transaction.checks
        for check in checks[first:]:
            check()
        del checks[first:]

    def after_commit(self, action: Callable[[], None]) -> None:
        """For work on files, which a rollback could not undo."""
        self._transaction.afterwards.append(action)
