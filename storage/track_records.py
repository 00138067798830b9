"""Reads how schedules' latest runs went, without building a schedule or a run for each."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from scheduler_tui.errors import BadInput
from scheduler_tui.model.reports.health import RUNS_LOOKED_AT, Result, TrackRecord
from scheduler_tui.model.task import Attempt
from scheduler_tui.timing.durations import parse_duration
from storage.database import Database
from storage.qualifiers import qualifier
from storage.trip import Trip

# A million as a float on both databases.
_MILLION = "CAST(1000000 AS DOUBLE PRECISION)"
_SCHEDULES = (
    "SELECT id, name, flow, CASE WHEN spec LIKE ? THEN spec END, last_success_at, failure_streak,"
    f" {qualifier('schedules')} FROM schedules WHERE {{}}"
)
_RESULTS = f"""
SELECT schedules.id, runs.id, runs.state, reason, attempt,
    CASE WHEN cause = 'schedule' THEN planned_at / {_MILLION} END,
    started_at / {_MILLION}, runs.finished_at / {_MILLION}
FROM schedules CROSS JOIN runs
WHERE {{}} AND schedule_id = schedules.id AND runs.finished_at IS NOT NULL AND runs.id > COALESCE((
    SELECT id FROM runs earlier WHERE earlier.schedule_id = schedules.id
    ORDER BY id DESC LIMIT 1 OFFSET {RUNS_LOOKED_AT}
), 0)
"""
_ON = "kind = 'repeat' AND off = 0 AND deleted_at IS NULL AND schedules.finished_at IS NULL"
_STEP_TIMES = f"""
SELECT (finished_at - started_at) / {_MILLION} FROM attempts
WHERE step = ? AND state = 'succeeded' AND started_at IS NOT NULL AND run_id IN (
    SELECT id FROM runs WHERE schedule_id = ? AND state = 'succeeded'
        AND COALESCE(version, 0) = (SELECT COALESCE(version, 0) FROM runs WHERE id = ?)
    ORDER BY id DESC LIMIT {RUNS_LOOKED_AT}
)
"""


class TrackRecordQueries:
    def __init__(self, database: Database) -> None:
        self.database = database

    def of_repeats(self, schedule_id: int | None = None) -> Iterator[TrackRecord]:
        which, given = ("schedules.id = ?", [schedule_id]) if schedule_id else (_ON, [])
        rows = self.database.query(_SCHEDULES.format(which), ['%"timeout"%', *given])
        schedules = {id: facts for id, *facts in rows}
        results = sorted(self.database.query(_RESULTS.format(which), given))
        for id, own in groupby(results, itemgetter(0)):
            # One may have been turned on between the two queries.
            if id in schedules:
                name, flow, spec, succeeded, streak, shared = schedules[id]
                ended = [Result._make(row[1:]) for row in own]
                timeout = spec and _timeout_in(spec)
                yield TrackRecord(
                    id, name, bool(flow), timeout, bool(succeeded), streak, ended, shared
                )

    def step_times(self, attempts: Collection[Attempt]) -> dict[int, list[float]]:
        trip = Trip()
        times = {
            each.id: trip.ask(itemgetter(0), _STEP_TIMES, each.step, each.schedule_id, each.run_id)
            for each in attempts
        }
        self.database.send(trip)
        return times


def _timeout_in(spec: str) -> timedelta | None:
    """Reading all of the settings would take ten times as long. Damaged ones have none."""
    with suppress(ValueError, TypeError, KeyError, AttributeError, BadInput):
        return _duration(json.loads(spec)["timeout"], "timeout")
    return None


_duration = lru_cache(maxsize=256)(parse_duration)
