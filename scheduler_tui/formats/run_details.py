"""What `--json` prints of a run in full."""

from scheduler_tui.formats.records import Record, run_record
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.reports.selections import remote_attempt
from scheduler_tui.workspace.workspace import Workspace


def full_run_record(ws: Workspace, run: Run) -> Record:
    """A flow's run also has its steps and variables."""
    record, remote = run_record(run), remote_attempt(ws, run)
    record |= {"place": remote and remote.place, "waits": remote and remote.waits}
    if not run.spec.flow:
        return record
    # Not at the top: listing commands' runs does not load the code for flows.
    from scheduler_tui.formats.flow_values import progress_record

    return record | progress_record(ws, run)
