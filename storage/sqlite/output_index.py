"""The index of jobs' output: a file of its own, whichever database the store is in."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from scheduler_tui.model.output.output_index import IndexUnusable, Reach
from storage.sqlite.library import open_file

_PATIENCE = 1.0
# With neither the text nor the places in it, which `enable_fts` would keep, it is far smaller.
_WORDS = (
    "CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5"
    "(text, tokenize='trigram case_sensitive 1', content='', detail=none, columnsize=0)"
)


class SqliteIndex:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._guarded():
            self._file = open_file(path, _PATIENCE)
            self._file.execute("BEGIN")

    def reach(self) -> Reach | None:
        with self._guarded():
            if not self._file["reach"].exists():
                return None
            return Reach(*self._file.execute("SELECT * FROM reach").fetchone()[1:])

    def unread(self) -> set[int]:
        with self._guarded():
            return {id for (id,) in self._file.execute("SELECT id FROM unread")}

    def holding(self, trigrams: Collection[str]) -> Iterator[int]:
        query = " ".join('"{}"'.format(each.replace('"', '""')) for each in trigrams)
        with self._guarded():
            sql = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC"
            yield from (id for (id,) in self._file.execute(sql, [query]))

    def add(self, words: Mapping[int, str], unread: Collection[int], reach: Reach) -> None:
        file = self._file
        with self._guarded():
            file.conn.rollback()
            file.enable_wal()
            # A crash may lose its last additions, but each goes whole.
            file.execute("PRAGMA synchronous = NORMAL")
            file.execute("BEGIN IMMEDIATE")
            file.execute(_WORDS)
            file.table("unread").create({"id": int}, pk="id", if_not_exists=True)
            rows = sorted(words.items())
            file.conn.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", rows)
            file.conn.executemany("DELETE FROM unread WHERE id = ?", zip(words))
            file.conn.executemany("INSERT OR IGNORE INTO unread VALUES (?)", zip(unread))
            file.table("reach").insert({"id": 1, **reach._asdict()}, pk="id", replace=True)
            file.conn.commit()

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        # The other two are what damage to its text, or a missing row, can give.
        except (sqlite3.Error, UnicodeError, TypeError) as error:
            raise IndexUnusable(f"{self._path}: {error}") from None
