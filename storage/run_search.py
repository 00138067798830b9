"""Finds the runs that hold a rare word, without reading all of them.

An index of runs' text would slow every run down. But a run's name is one that its schedule has
or had, and only a run that has not succeeded has an error.
"""

from storage.database import Database
from storage.where import Where

# With more matches than this, reading from the newest run on soon fills a page.
FEW = 1000

# Where to look, and in what. History holds the names that schedules once had.
_PLACES = (
    (
        "SELECT runs.id FROM schedules CROSS JOIN runs {} AND schedule_id = schedules.id",
        "schedules.name",
    ),
    ("SELECT id FROM runs {} AND schedule_id IS NULL", "name"),
    ("SELECT id FROM runs {} AND finished_at IS NULL", "error"),
    (
        "SELECT id FROM runs {} AND finished_at IS NOT NULL AND state <> 'succeeded'",
        "COALESCE(error, '') || ' ' || COALESCE(symptom, '')",
    ),
    ("SELECT id FROM runs WHERE schedule_id IN (SELECT schedule_id FROM changes {})", "subject"),
)


def rare_matches(database: Database, text: str) -> set[int] | None:
    """Ids among which are all the runs that match. None if each of the words is common."""
    # What stands before a slash may be the environment.
    words = filter(None, (word.split("/", 1)[-1] for word in text.split()))
    for word in sorted(words, key=len, reverse=True):
        if (ids := _holding(database, word)) is not None:
            return ids
    return None


def _holding(database: Database, word: str) -> set[int] | None:
    ids: set[int] = set()
    for query, column in _PLACES:
        where = Where()
        where.contains(f"LOWER({column})", word)
        rows = database.query(f"{query.format(where)} LIMIT {FEW + 1}", where.parameters)
        ids.update(id for (id,) in rows)
        if len(ids) > FEW:
            return None
    return ids
