"""The SQLite connection: one private file, in WAL mode, synced at each commit.

sqlite-utils opens it, and reads and changes its schema. Rows are read and written in plain SQL.
"""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scheduler_tui.errors import StoreBusy, StoreUnavailable, WriteRefused
from storage.database import Database
from storage.migrations.upgrade import migrate
from storage.sqlite import failures, statements
from storage.sqlite.file_access import account_of, other_writer, require_writable, shut_out
from storage.sqlite.files import FileMonitor, create_private, require_own_side_files
from storage.trip import Answer, Row, Statement, Trip

if TYPE_CHECKING:
    import sqlite_utils

# As RHEL 9 and Debian 11 have it. `make test-old-sqlite` runs the tests on this version.
_LOWEST = (3, 34)
# Seconds between two tries for the write lock.
_RETRY = 0.002


class SqliteDatabase(Database):
    identity = "INTEGER PRIMARY KEY AUTOINCREMENT"
    # A daemon sets it, to load sqlite-utils only to migrate: that would be a fifth of its memory.
    spares_memory = False

    def __init__(self, path: Path, patience: float, *, may_make: bool = True) -> None:
        """`patience` is how many seconds to wait for another process's write lock."""
        super().__init__()
        self.path = path
        self.location = str(path)
        self._patience = patience
        self._files: FileMonitor | None = None
        # What was done to the files: a change lasts until they are opened again, damage for good.
        self._change: str | None = None
        self._damage: str | None = None
        self._last_look: tuple[object, int] = (None, 0)
        self._open(may_make)

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._unavailable(error) from error

    def insert(self, sql: str, parameters: Sequence[Any]) -> int:
        try:
            return self._connection.execute(sql, parameters).lastrowid or 0
        except sqlite3.Error as error:
            raise self._unavailable(error) from error

    def inserts(self, table: str, rows: Sequence[dict[str, Any]]) -> list[Statement]:
        return statements.inserts(table, rows)

    def update(
        self, table: str, rows: Sequence[dict[str, Any]], guard: str, expected: object
    ) -> Statement:
        return statements.update(table, rows, guard, expected)

    def tables(self) -> list[str]:
        with self._explained():
            return [name for name in self._file.table_names() if not name.startswith("sqlite_")]

    def has_table(self, name: str) -> bool:
        return bool(self.query("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)))

    def columns(self, table: str) -> list[str]:
        with self._explained():
            return [column.name for column in self._file.table(table).columns]

    def change_schema(self, statement: str) -> None:
        with self._explained():
            self._file.execute(statement)

    def drop_column(self, table: str, column: str) -> None:
        """Rebuilds the table, with its ids, keys and indexes: SQLite 3.34 has no DROP COLUMN."""
        with self._explained():
            self._file.table(table).transform(drop={column})

    @contextmanager
    def migration(self) -> Iterator[None]:
        # Otherwise rebuilding a table would delete the rows that refer to it. The setting
        # cannot change inside a transaction.
        self.query("PRAGMA foreign_keys = OFF")
        try:
            with self.transaction():
                yield
        finally:
            self.query("PRAGMA foreign_keys = ON")

    def batches(self, sql: str, size: int) -> Iterator[list[Row]]:
        with self._explained():
            cursor = self._connection.execute(sql)
            while rows := cursor.fetchmany(size):
                yield rows

    def last_id(self, table: str) -> int:
        rows = self.query("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,))
        return int(rows[0][0]) if rows else 0

    def set_last_id(self, table: str, id: int) -> None:
        self.query("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
        self.query("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", (table, id))

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        self.query("BEGIN")
        try:
            yield
        finally:
            self._undo("ROLLBACK")

    def admit_people(self) -> list[str]:
        """The file's group lets them in, and only root can add to that."""
        people = self.query("SELECT name FROM people WHERE active = 1 ORDER BY name")
        return [warning for (name,) in people if (warning := shut_out(self.path, name))]

    def knows_person(self, name: str) -> bool:
        return name.isdecimal() or account_of(name) is not None

    def other_writers(self, trip: Trip) -> list[str]:
        return list(filter(None, [other_writer(self.path)]))

    def back_up_before_migration(self, version: int) -> None:
        from storage.sqlite.drafts import draft_before_migration, seal

        target = self.path.with_name(f"{self.path.name}.format-{version}.bak")
        with draft_before_migration(target) as draft:
            # The caller holds the write lock, and a connection cannot copy itself while it does.
            with closing(SqliteDatabase(self.path, self._patience)) as reader:
                reader.copy_to(draft)
            with closing(SqliteDatabase(draft, self._patience)) as copy:
                seal(copy, datetime.now(UTC), before_migration=True)

    def copy_to(self, target: Path) -> None:
        try:
            create_private(target)
            with closing(self._connect(target)) as copy:
                self._connection.backup(copy)
        except (OSError, sqlite3.Error) as error:
            raise StoreUnavailable(
                f"cannot be copied to {target}: {error}", field="store"
            ) from None

    def damage(self) -> list[str]:
        faults = [words for (words,) in self.query("PRAGMA integrity_check(5)") if words != "ok"]
        strays = self.query("PRAGMA foreign_key_check")[:5]
        return faults + [f"row {row[1]} of {row[0]} refers to nothing" for row in strays]

    def generation(self) -> int:
        if self.in_transaction:
            return self._data_version()
        # An idle loop asks each second, and this costs a quarter of the checks and the query.
        state = self._files and not self._damage and self._files.state()
        if not state or state != self._last_look[0]:
            self._check_files()
            self._last_look = (state, self._data_version())
        return self._last_look[1]

    def close(self) -> None:
        if self._files and not self._damage and self._files.change():
            # Empties the -wal into the file that it belongs to, wherever that is now.
            with suppress(sqlite3.Error):
                self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self._files.remove_leftovers()
        self._connection.close()
        if self._files:
            self._files.close()
            self._files = None

    @property
    def _file(self) -> "sqlite_utils.Database":
        from storage.sqlite.library import without_plugins

        return without_plugins(self._connection)

    def _connect(self, path: Path) -> sqlite3.Connection:
        if self.spares_memory:
            return sqlite3.connect(path, timeout=self._patience, isolation_level=None)
        from storage.sqlite.library import open_file

        return open_file(path, self._patience).conn

    def _open(self, may_make: bool) -> None:
        path = self.path
        if sqlite3.sqlite_version_info < _LOWEST:
            raise StoreUnavailable(
                f"this Python has SQLite {sqlite3.sqlite_version}, and {_LOWEST[0]}.{_LOWEST[1]}"
                " or later is needed; use a Python with a newer one, or a PostgreSQL store",
                field="store",
            )
        try:
            if not (may_make or path.exists()):
                raise self._failure("was moved or deleted; put it back, or restore a backup")
            require_own_side_files(path)
            create_private(path)
            require_writable(path)
            self._connection = self._connect(path)
            try:
                self._configure()
                self._files = FileMonitor(path)
            except BaseException:
                self.close()
                raise
        except OSError as error:
            raise self._failure(f"cannot be opened: {error.strerror}") from None
        except sqlite3.Error as error:
            raise self._unavailable(error) from None

    def _check_files(self) -> None:
        """It raises on opening them again too, so that the caller drops what it knew."""
        if self._files and not self._damage:
            self._damage = self._files.damage()
        if self._damage:
            raise self._failure(self._damage)
        if self._files and (change := self._files.change()):
            self.close()
            self._change = change
            raise self._failure(f"{change} while in use")
        if change := self._change:
            self._open(may_make=False)
            self._change = None
            migrate(self)
            raise self._failure(f"{change}; the file that is there now has been opened")

    def _data_version(self) -> int:
        return int(self.query("PRAGMA data_version")[0][0])

    def _configure(self) -> None:
        # Looked at first, so that somebody else's database is left exactly as it was.
        tables = {name for (name,) in self.query("SELECT name FROM sqlite_master")}
        if tables and "scheduler_store" not in tables:
            raise self._failure(failures.NOT_A_STORE)
        # A claim that a power cut rolled back would run twice.
        self.query("PRAGMA synchronous = FULL")
        # On macOS a plain sync stops at the drive's cache. Other systems ignore this.
        self.query("PRAGMA fullfsync = ON")
        self.query("PRAGMA foreign_keys = ON")
        # Savepoints would otherwise spill to a file, on a disk that may be the full one.
        self.query("PRAGMA temp_store = MEMORY")
        self._when_free("PRAGMA journal_mode = WAL")
        # The first read makes the -wal and the -shm.
        self._when_free("PRAGMA schema_version")

    def _begin(self) -> None:
        self._check_files()
        # A deferred transaction that reads first fails at once if another writer got in.
        self._when_free("BEGIN IMMEDIATE")

    def _when_free(self, statement: str) -> None:
        """SQLite's own wait tries ever more rarely, and so misses a busy loop's short breaks.

        It does not wait at all to enter WAL mode.
        """
        deadline = time.monotonic() + self._patience
        self.query("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    self.query(statement)
                    return
                except StoreBusy:
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(_RETRY)
        finally:
            self.query(f"PRAGMA busy_timeout = {round(self._patience * 1000)}")

    def _answer(self, trip: Trip) -> list[Answer]:
        connection, answers = self._connection, []
        try:
            for sql, parameters, for_each in trip.statements:
                if for_each:
                    cursor = connection.executemany(sql, parameters)
                else:
                    cursor = connection.execute(*statements.spread(sql, parameters))
                answers.append(Answer(cursor.fetchall(), cursor.rowcount))
        except sqlite3.Error as error:
            raise self._unavailable(error) from error
        return answers

    def _commit(self) -> None:
        self.query("COMMIT")
        # A commit may bring a checkpoint, behind which later damage would hide.
        self._damage = self._files.damage() if self._files else None

    def _undo(self, *statements: str) -> None:
        if self._files and self._connection.in_transaction:
            for statement in statements:
                self.query(statement)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._unavailable(error) from error

    def _failure(self, words: str) -> StoreUnavailable:
        return StoreUnavailable(f"{self.path} {words}", field="store")

    def _unavailable(self, error: sqlite3.Error) -> StoreUnavailable:
        explained = failures.explained(self.path, error)
        if (words := self._damage or self._change) and not isinstance(explained, StoreBusy):
            return self._failure(words)
        refused = isinstance(error, sqlite3.IntegrityError | sqlite3.DataError)
        # A refusal that ended the whole transaction cannot be worked round inside it.
        if refused and self._connection.in_transaction:
            return WriteRefused(self.location, str(error))
        return explained
