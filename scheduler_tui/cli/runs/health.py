"""`health`: schedules whose latest runs show trouble coming."""

from scheduler_tui.cli.arguments import RefOrPattern
from scheduler_tui.cli.call import Call, Record
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.model.reports.health import Finding
from scheduler_tui.workspace.reports.health import HEALTHY, check_health

_FIELDS = ("schedule_id", "schedule", "problem", "evidence", "runs", "ref")


@command("health", LISTING, examples=["scheduler health", "scheduler health backup --json"])
def health(call: Call, ref: RefOrPattern = None) -> None:
    """List the repeats that are flaky, slowing down or otherwise unwell.

    It also finds those that are near their timeout, overlap themselves or have never succeeded.
    Each is judged by its last 30 runs.
    """
    columns: list[Column[Finding]] = [
        Column("Schedule", lambda each: each.ref, least=24),
        Column("Problem", lambda each: each.problem.replace("_", " ")),
        Column("Evidence", lambda each: each.evidence, least=24, wraps=True),
        Column("Run", lambda each: each.runs[-1] if each.runs else None, optional=True),
    ]
    empty = HEALTHY if ref is None else f"The latest runs of {ref} show no problem."
    call.listing(check_health(call.ws, ref), _record, columns, empty=empty, header=_FIELDS)


def _record(finding: Finding) -> Record:
    return dict(zip(_FIELDS, finding, strict=True))
