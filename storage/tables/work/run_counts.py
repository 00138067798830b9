from bisect import bisect_left
from collections import defaultdict

from scheduler_tui.model.plans.writes import Edits
from scheduler_tui.model.reports.run_count import DURATION_BOUNDS, NEVER_STARTED, RunCount
from scheduler_tui.model.run import Run
from storage.database import Database
from storage.trip import Statement, Trip

_ADD = (
    "INSERT INTO run_counts (host, environment, state, bucket, runs, milliseconds)"
    " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (host, environment, state, bucket) DO UPDATE SET"
    " runs = run_counts.runs + excluded.runs,"
    " milliseconds = run_counts.milliseconds + excluded.milliseconds"
)


class RunCountTable:
    """Each host has rows of its own, so that no pass waits for another's."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, trip: Trip, host: str, edits: Edits[Run]) -> None:
        """Counts the runs that these edits end, other than tests."""
        alike: dict[tuple[str, str, int], list[float]] = defaultdict(list)
        for id, run in edits.rows.items():
            had_ended = id in edits.changes and edits.changes[id][0].ended
            if run.finished_at and not had_ended and run.cause != "test":
                took = run.duration(run.finished_at)
                seconds = max(0, took.total_seconds()) if took else 0
                bucket = NEVER_STARTED if took is None else bisect_left(DURATION_BOUNDS, seconds)
                alike[run.environment, run.state, bucket].append(seconds)
        for key, times in alike.items():
            trip.write(Statement(_ADD, (host, *key, len(times), round(sum(times) * 1000))))

    def all(self) -> list[RunCount]:
        rows = self.database.query(
            "SELECT environment, state, bucket, SUM(runs), SUM(milliseconds) FROM run_counts"
            " GROUP BY environment, state, bucket ORDER BY environment, state, bucket"
        )
        return [
            RunCount(environment, state, bucket, int(runs), int(milliseconds) / 1000)
            for environment, state, bucket, runs, milliseconds in rows
        ]
