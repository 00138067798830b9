"""Gives a symptom to each failure that format 1 left in the inbox, from its kept output."""

import json
import os
from contextlib import suppress

from storage.database import Database
from storage.trip import Statement, Trip

# Reading more would keep the store locked for too long. Older ones make one group.
_MOST = 20_000
_OLDER = """
UPDATE runs SET symptom_key = 'older', symptom = 'failures from long before the upgrade'
WHERE in_inbox = 1 AND symptom_key IS NULL
"""
_FAILURES = f"""
SELECT runs.id, name, spec, COALESCE(runs.error, runs.state), runs.exit_code,
    attempts.id, output_bytes
FROM runs LEFT JOIN attempts ON attempts.id = (
    SELECT MAX(id) FROM attempts own WHERE run_id = runs.id AND own.step = runs.step
)
WHERE in_inbox = 1 ORDER BY runs.id DESC LIMIT {_MOST}
"""
_STORED = "SELECT data FROM output WHERE attempt_id = ? AND ends > ? ORDER BY ends"
_SET = "UPDATE runs SET symptom = ?, symptom_key = ? WHERE id = ?"
_AT_ONCE = 100


def add_symptoms(database: Database) -> None:
    if not (failures := database.query(_FAILURES)):
        return
    # Not at the top: every command imports this module.
    from scheduler_tui.model.failures.symptom import TAIL, symptom_of

    for start in range(0, len(failures), _AT_ONCE):
        batch, reading, writing = failures[start : start + _AT_ONCE], Trip(), Trip()
        stored = [
            reading.ask(lambda row: bytes(row[0]), _STORED, attempt or 0, (size or 0) - TAIL)
            for *_, attempt, size in batch
        ]
        database.send(reading)
        for (id, name, spec, error, code, attempt, size), pieces in zip(batch, stored, strict=True):
            tail = b"".join(pieces)[-TAIL:] or _tail_of_file(database, attempt, size, TAIL)
            symptom = symptom_of(error, code, tail.decode(errors="replace"), name, _work(spec))
            writing.write(Statement(_SET, (*symptom, id)))
        database.send(writing)
    database.query(_OLDER)


def _tail_of_file(database: Database, attempt: int | None, size: int | None, most: int) -> bytes:
    """Nothing if the output outgrew its first file, whose end is then not the output's."""
    if attempt and size and not database.is_server:
        path = f"{database.location}.d/output/{attempt // 1000}/{attempt}"
        with suppress(OSError), open(path, "rb") as file:
            return os.pread(file.fileno(), most, max(0, size - most))
    return b""


def _work(spec: str) -> str:
    with suppress(ValueError, AttributeError):
        fields = json.loads(spec)
        return str(fields.get("flow") or fields.get("command") or "")
    return ""
