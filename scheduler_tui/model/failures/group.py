"""Failed runs that have the same symptom."""

from datetime import datetime
from typing import NamedTuple


class FailureGroup(NamedTuple):
    # The key of its runs' symptom.
    id: str
    runs: int
    # Runs without a schedule count by their names.
    schedules: int
    first_at: datetime
    last_at: datetime
    latest_run: int
