"""Sets a run beside the others of its schedule."""

from scheduler_tui.errors import NotFound
from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.spec_fields import Fields, to_fields
from scheduler_tui.model.output.control_codes import ESCAPE_SEQUENCE
from scheduler_tui.model.output.line_diff import hunks
from scheduler_tui.model.run import FAILURES, UNFINISHED, Run
from scheduler_tui.workspace.runs.output import OutputReader
from scheduler_tui.workspace.workspace import Workspace


@frozen
class Comparison:
    success: Run
    run: Run
    # A unified diff. It has no lines if both printed the same.
    lines: list[str]

    @property
    def settings(self) -> tuple[Fields, Fields]:
        """Before and after."""
        return _settings(self.success), _settings(self.run)


def run_beside(ws: Workspace, run: Run, *, later: bool) -> Run | None:
    """Its schedule's next or previous run, passing over those that were skipped or missed."""
    states = (*UNFINISHED, "succeeded", "cancelled", *FAILURES)
    return ws.store.runs.beside(run, states, later=later)


def compare(ws: Workspace, run: Run, *, ignore_times: bool = False) -> Comparison:
    """With the last success before it."""
    if run.schedule_id is None:
        raise NotFound(f"run {run.id} has no schedule, so there is no run to compare it with")
    success = ws.store.runs.beside(run, ("succeeded",), later=False)
    if success is None:
        raise NotFound(f"no success of {run.ref} is kept from before run {run.id}")
    lines = list(hunks(_printed(ws, success), _printed(ws, run), ignore_times=ignore_times))
    sides = [f"--- run {success.id} ({success.state})", f"+++ run {run.id} ({run.state})"]
    return Comparison(success, run, sides + lines if lines else [])


def _settings(run: Run) -> Fields:
    return to_fields(run.spec) | {"owner": run.owner, "version": run.version, "ran_on": run.host}


def _printed(ws: Workspace, run: Run) -> list[str]:
    """As a terminal would leave it: of a redrawn line, the last drawing."""
    output = b"".join(OutputReader(ws, run.id).read()).decode(errors="replace")
    lines = ESCAPE_SEQUENCE.sub("", output).removesuffix("\n").split("\n") if output else []
    return [line.rstrip("\r").rpartition("\r")[2] for line in lines]
