"""A connection, and the little that differs between databases."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from scheduler_tui.model.team.boundary import Boundary
from storage.trip import Answer, Row, Statement, Trip


class Database(ABC):
    """Queries are written once, with `?` placeholders. Failures raise `StoreUnavailable`."""

    location: str
    # The type of an id that the database counts up and never reuses.
    identity: str
    # Whether other machines can use it too.
    is_server = False
    # Clauses that lock the rows of a SELECT: waiting for them, and passing over those that are
    # taken. They are empty where a transaction has the whole store anyway.
    row_lock = free_row_lock = ""
    boundary: Boundary | None = None
    # Whether that is enforced, in a query of `scheduler_store`.
    enforced = "0"

    def __init__(self) -> None:
        self._depth = 0

    @abstractmethod
    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        """Runs any statement, and returns its rows if it has some."""

    def send(self, trip: Trip) -> None:
        """Outside a transaction, what it writes is committed with no lock taken."""
        if trip.statements:
            trip.hand_out(self._answer(trip))

    @abstractmethod
    def inserts(self, table: str, rows: Sequence[dict[str, Any]]) -> list[Statement]:
        """As few statements as will add these rows, in this order."""

    @abstractmethod
    def update(
        self, table: str, rows: Sequence[dict[str, Any]], guard: str, expected: object
    ) -> Statement:
        """For rows with the same keys, of which `id` is the last, where `guard` is as expected."""

    def lock_names(self, trip: Trip, names: Collection[str]) -> None:
        """Until the transaction ends. Every caller takes them in the same order."""
        return

    @abstractmethod
    def insert(self, sql: str, parameters: Sequence[Any]) -> int:
        """Runs an INSERT, and returns the new row's id."""

    @abstractmethod
    def tables(self) -> list[str]: ...

    @abstractmethod
    def columns(self, table: str) -> list[str]: ...

    @abstractmethod
    def batches(self, sql: str, size: int) -> Iterator[list[Row]]:
        """A query's rows a few at a time, inside a transaction or a snapshot."""

    @abstractmethod
    def last_id(self, table: str) -> int:
        """The highest that was ever given out."""

    @abstractmethod
    def set_last_id(self, table: str, id: int) -> None: ...

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[None]:
        """Reads inside it see one moment, and hold up no writer."""

    def before_migration(self) -> None:
        return None

    def after_migration(self) -> None:
        return None

    @abstractmethod
    def admit_people(self) -> list[str]:
        """Gives the people in the store their access to it. Returns warnings."""

    @abstractmethod
    def knows_person(self, name: str) -> bool: ...

    @abstractmethod
    def other_writers(self, trip: Trip) -> list[str]:
        """Once the trip is made, says how somebody else can write to the store, if anybody can."""

    @abstractmethod
    def back_up_before_migration(self, version: int) -> None: ...

    @abstractmethod
    def generation(self) -> int: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _begin(self) -> None:
        """Begins a transaction that holds the store's one write lock."""

    def _begin_shared(self, first: Trip) -> None:
        """Begins one that keeps out only the holder of that lock, where a database can."""
        self._begin()
        try:
            self.send(first)
        except BaseException:
            self._undo("ROLLBACK")
            raise

    @abstractmethod
    def _answer(self, trip: Trip) -> list[Answer]: ...

    @abstractmethod
    def _commit(self) -> None: ...

    @abstractmethod
    def _undo(self, *statements: str) -> None:
        """Runs these unless the failure has already ended the transaction."""

    def version_numbers(self, flow: str) -> Row:
        """The lowest and the highest, also of the versions that this login may not see."""
        sql = "SELECT MIN(number), MAX(number) FROM flow_versions WHERE flow = ?"
        return self.query(sql, (flow,))[0]

    def has_table(self, name: str) -> bool:
        return name in self.tables()

    def spelled(self, statement: str) -> str:
        """A statement of the schema, in this database's words."""
        return statement.replace("{id}", self.identity)

    def run_script(self, script: str) -> None:
        for statement in self.spelled(script).split(";"):
            if statement.strip():
                self.change_schema(statement)

    def change_schema(self, statement: str) -> None:
        self.query(statement)

    def drop_column(self, table: str, column: str) -> None:
        self.change_schema(f"ALTER TABLE {table} DROP COLUMN {column}")

    def migration(self) -> AbstractContextManager[None]:
        """The transaction in which the schema changes."""
        return self.transaction()

    def damage(self) -> list[str]:
        """A server checks its own pages as it reads them."""
        return []

    def wake_fileno(self) -> int | None:
        return None

    @property
    def in_transaction(self) -> bool:
        return self._depth > 0

    def transaction(self) -> AbstractContextManager[None]:
        return self._savepoint() if self.in_transaction else self._outermost(self._begin)

    def shared_transaction(self, first: Trip) -> AbstractContextManager[None]:
        """For a pass. `first` goes in the same round trip as its beginning."""
        return self._outermost(lambda: self._begin_shared(first))

    @contextmanager
    def _outermost(self, begin: Callable[[], None]) -> Iterator[None]:
        begin()
        self._depth += 1
        try:
            yield
            self._commit()
        except BaseException:
            self._undo("ROLLBACK")
            raise
        finally:
            self._depth -= 1

    @contextmanager
    def _savepoint(self) -> Iterator[None]:
        self.query("SAVEPOINT part")
        try:
            yield
            self.query("RELEASE SAVEPOINT part")
        except BaseException:
            self._undo("ROLLBACK TO SAVEPOINT part", "RELEASE SAVEPOINT part")
            raise
