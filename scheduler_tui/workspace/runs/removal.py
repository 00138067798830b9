"""Removes ended runs, with their output."""

from collections.abc import Mapping
from functools import partial

from scheduler_tui.keeper.output import remove_output
from scheduler_tui.model.starts.run_key import key_of
from scheduler_tui.workspace.workspace import Workspace

# A few more than one, since runs that may overlap can end in the same pass.
_LOOKED_AT = 8


def remove_runs(ws: Workspace, run_ids: list[int]) -> None:
    if run_ids:
        for attempt_id in ws.store.attempts.ids_of(run_ids):
            ws.after_commit(partial(remove_output, ws.spool.output_path(attempt_id)))
        ws.store.retention.remove("runs", run_ids)


def remove_unlogged(ws: Workspace, latest: Mapping[int, int]) -> None:
    """The successes before each schedule's `latest`. Those from when it kept a log stay.

    So do those with a key, which would otherwise start again.
    """
    if latest:
        successes = ws.store.runs.latest_successes(latest.keys(), _LOOKED_AT)
        ids = {run.id for run in successes if not (run.spec.policy.log or key_of(run))}
        ids -= set(latest.values())
        remove_runs(ws, list(ids - ws.store.runs.needed(list(ids))))
