"""The `started` event, which is made only for a rule that waits for it."""

from scheduler_tui.model.run import Run
from scheduler_tui.planner.plan import Plan


def tell_of_start(plan: Plan, run: Run) -> None:
    """Once a run, whatever its steps and retries."""
    rules = plan.snapshot.rules
    hearing = rules[None] + rules[run.schedule_id] if run.schedule_id else rules[None]
    is_wanted = hearing and any("started" in rule.kinds for rule in hearing)
    if is_wanted and run.cause != "test" and run.called_by is None:
        plan.add_event("started", f"{run.ref} started", run, keep=run.spec.policy.log)
