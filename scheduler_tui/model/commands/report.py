"""A job's report, in its `SCHEDULER_OUTPUT` file."""

import json
from pathlib import Path

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data, parse_data
from scheduler_tui.model.fields.values import read_number
from scheduler_tui.model.run import COUNT_NAMES

_FIELD = "SCHEDULER_OUTPUT"


@frozen
class Report:
    counts: dict[str, int] | None = None
    state: Data | None = None
    variables: Data | None = None
    # From the process of a flow's `http` step.
    reply: Data | None = None


def read_report(text: str | None) -> Report:
    if text is None or not text.strip():
        return Report()
    written = parse_data(text, _FIELD)
    for key in ("counts", "state", "set"):
        if not isinstance(written.get(key, {}), dict):
            raise BadInput(f"its {key} must be a JSON object", field=_FIELD)
    reply = written["reply"] if isinstance(written.get("reply"), dict) else None
    counts = {
        name: read_number(value, f"{_FIELD} counts.{name}", most=limits.LARGEST_NUMBER)
        for name, value in written.get("counts", {}).items()
        if name in COUNT_NAMES
    }
    return Report(counts or None, written.get("state"), written.get("set"), reply)


def not_passed_on(secret: str) -> str:
    return (
        f"holds the secret {secret}, which is never stored; read ${secret} where it is needed,"
        f" or give the schedule --not-secret {secret}"
    )


def add_counts(path: Path, counts: dict[str, int]) -> None:
    """Adds to what the job has written, so that several commands in one job sum up."""
    written = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    report = parse_data(written.strip() or "{}", _FIELD)
    earlier = read_report(written).counts or {}
    report["counts"] = {key: earlier.get(key, 0) + count for key, count in counts.items()}
    path.write_text(json.dumps(report), encoding="utf-8")
