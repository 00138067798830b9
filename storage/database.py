"""A connection, and the little that differs between databases."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from storage.memory import Memory

Row = tuple[Any, ...]


class Database(ABC):
    """Queries are written once, with `?` placeholders. Failures raise `StoreUnavailable`."""

    location: str
    # The type of an id that the database counts up and never reuses.
    identity: str
    # Whether other machines can use it too.
    is_server = False

    def __init__(self) -> None:
        self.memory = Memory()
        self._depth = 0

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        """Runs any statement, and returns its rows if it has some."""
        if not sql.startswith("SELECT"):
            self.memory.forget()
        return self.query_keeping_memory(sql, parameters)

    @abstractmethod
    def query_keeping_memory(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        """As `query`, for a caller that itself keeps `memory` true."""

    @abstractmethod
    def insert(self, sql: str, parameters: Sequence[Any]) -> int:
        """Runs an INSERT, and returns the new row's id."""

    @abstractmethod
    def tables(self) -> list[str]:
        """In the order that they were made, so each comes after those that it refers to."""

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

    def after_migration(self) -> None:
        return None

    @abstractmethod
    def admit_people(self) -> list[str]:
        """Gives the people in the store their access to it. Returns warnings."""

    @abstractmethod
    def knows_person(self, name: str) -> bool: ...

    @abstractmethod
    def other_writer(self) -> str | None: ...

    @abstractmethod
    def back_up_before_migration(self, version: int) -> None: ...

    @abstractmethod
    def generation(self) -> int: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _begin(self) -> None:
        """Begins a transaction that holds the store's one write lock."""

    def _others_wrote(self) -> bool:
        """Since this was last asked, as far as the database can rule that out."""
        return True

    @abstractmethod
    def _commit(self) -> None: ...

    @abstractmethod
    def _undo(self, *statements: str) -> None:
        """Runs these unless the failure has already ended the transaction."""

    def has_table(self, name: str) -> bool:
        return name in self.tables()

    def spelled(self, statement: str) -> str:
        """A statement of the schema, in this database's words."""
        return statement.replace("{id}", self.identity)

    def damage(self) -> list[str]:
        """A server checks its own pages as it reads them."""
        return []

    def wake_fileno(self) -> int | None:
        return None

    @property
    def in_transaction(self) -> bool:
        return self._depth > 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        inner = self.in_transaction
        if inner:
            self.query_keeping_memory("SAVEPOINT part")
        else:
            self._begin()
        self._depth += 1
        try:
            if not inner:
                self.memory.open(others_wrote=self._others_wrote())
            yield
            if inner:
                self.query_keeping_memory("RELEASE SAVEPOINT part")
            else:
                self._commit()
        except BaseException:
            self.memory.forget()
            if inner:
                self._undo("ROLLBACK TO SAVEPOINT part", "RELEASE SAVEPOINT part")
            else:
                self._undo("ROLLBACK")
            raise
        finally:
            self._depth -= 1
            if not inner:
                self.memory.close()
