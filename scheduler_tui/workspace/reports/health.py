"""The schedules that need looking at, although none of them may be failing just now."""

from typing import get_args

from scheduler_tui.model.reports.health import Finding, Problem, findings_of
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.lookup import Ref, is_pattern, schedule_ids
from scheduler_tui.workspace.workspace import Workspace

HEALTHY = (
    "No schedule is flaky, slowing down, near its timeout, overlapping itself"
    " or yet to succeed after a failure."
)


def check_health(ws: Workspace, ref: Ref | None = None) -> list[Finding]:
    """The gravest problems first."""
    ids = set() if ref is None else set(schedule_ids(ws, [ref]))
    is_named = ref is not None and not is_pattern(ws, ref)
    records = ws.store.track_records.of_repeats(min(ids) if is_named else None)
    found = [finding for record in records for finding in findings_of(record)]
    found = [each for each in found if not ids or each.schedule_id in ids]
    order = get_args(Problem)
    return sorted(found, key=lambda each: (order.index(each.problem), each.ref))


def runs_showing(ws: Workspace, finding: Finding) -> list[Run]:
    """Newest first."""
    return ws.store.runs.several(finding.runs[::-1])
