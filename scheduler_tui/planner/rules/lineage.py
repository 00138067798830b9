"""Which rules led to a run, so that none of them acts on it and goes round for ever."""

from scheduler_tui.model.run import Run
from scheduler_tui.planner.plan import Plan

_ANCESTORS = 32


def rules_behind(plan: Plan, run: Run | None) -> set[int]:
    rules: set[int] = set()
    for _ in range(_ANCESTORS):
        if run is None:
            break
        rules.update(filter(None, (own_rule(run), *run.lineage)))
        run = plan.find_run(run.parent_run) if run.parent_run else None
    return rules


def own_rule(run: Run) -> int | None:
    """The rule that started this very run, or the one that it retries."""
    event = run.spec.data.get("event") if run.cause in ("event", "retry") else None
    rule = event.get("rule") if isinstance(event, dict) else None
    return rule if isinstance(rule, int) else None
