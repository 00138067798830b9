"""Which rules led to a run, so that none of them acts on it and goes round for ever."""

import os

from scheduler_tui.model.flow_records import LINEAGE, StepRecord
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.workspace import Workspace

_ANCESTORS = 32


def calling_run(ws: Workspace) -> Run | None:
    """The run inside whose job this command was given, if there is one."""
    id = os.environ.get("SCHEDULER_RUN_ID", "")
    run = ws.store.runs.get(int(id)) if id.isdecimal() and len(id) < 19 else None
    # A job may name another store, where that number is some other run's.
    return run if run and os.environ.get("SCHEDULER_NAME", run.name) == run.name else None


def inherit_rules(ws: Workspace, run: Run, caller: Run) -> None:
    """Kept with the run itself: a retry's parent is the run that it retries, not its caller."""
    if rules := rules_behind(ws, caller):
        note = " ".join(map(str, sorted(rules)))
        ws.store.steps.add(StepRecord(run_id=run.id, step=LINEAGE, at=ws.now(), note=note))


def rules_behind(ws: Workspace, run: Run | None) -> set[int]:
    rules: set[int] = set()
    for _ in range(_ANCESTORS):
        if run is None:
            break
        if rule := own_rule(run):
            rules.add(rule)
        for record in ws.store.steps.of_run(run.id) if run.actor else ():
            if record.step == LINEAGE:
                rules.update(map(int, (record.note or "").split()))
        run = ws.store.runs.get(run.parent_run) if run.parent_run else None
    return rules


def own_rule(run: Run) -> int | None:
    """The rule that started this very run, or the one that it retries."""
    event = run.spec.data.get("event") if run.cause in ("event", "retry") else None
    rule = event.get("rule") if isinstance(event, dict) else None
    return rule if isinstance(rule, int) else None
