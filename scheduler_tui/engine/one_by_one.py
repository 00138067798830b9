"""Goes through the work of a pass that failed, an item at a time, to find the one at fault."""

from functools import partial

from scheduler_tui.engine.isolation import failure_of, hold_for, hold_if_refused
from scheduler_tui.engine.jobs import job_for
from scheduler_tui.keeper.job import Job
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.task import Attempt, Task
from scheduler_tui.planner.claims import Claimant
from scheduler_tui.planner.firing import firing_of
from scheduler_tui.planner.flows.advance import fail_unstarted
from scheduler_tui.planner.outcomes import Gone, Result, record
from scheduler_tui.planner.passes import Agenda, plan_pass
from scheduler_tui.planner.recovery import recover_stranded
from scheduler_tui.workspace.lookup import pauses_over
from scheduler_tui.workspace.planning import carry_out, planning
from scheduler_tui.workspace.workspace import Workspace


class OneByOne:
    """Each item has a transaction of its own, with the whole store's lock. This is rare."""

    def __init__(self, ws: Workspace, claimant: Claimant, why_late: str) -> None:
        self._ws = ws
        self._claimant = claimant
        self._why_late = why_late
        # What came of it, as of a pass.
        self.recorded: list[Result] = []
        self.started: list[tuple[Attempt, Job]] = []
        self.to_book: list[Task] = []

    def record(self, result: Result) -> None:
        ws, attempt = self._ws, result.attempt
        with ws.transaction():
            if error := self._try(Agenda(results=[result])):
                why = f"what became of it could not be recorded ({error})"
                result = Gone(attempt, "lost", why, may_rerun=False)
                is_refused = failure_of(ws, partial(carry_out, ws, record, result))
                hold_if_refused(ws, attempt.schedule_id, error)
                if is_refused:
                    # The journal keeps its end, for when the store takes it.
                    ws.store.set_aside.runs.add(attempt.run_id)
                    return
        self.recorded.append(result)

    def fire(self, seen: Schedule) -> None:
        ws = self._ws
        with ws.transaction() as now:
            schedule = ws.store.schedules.get(seen.id)
            if schedule is None:
                return

            def fire_if_due() -> None:
                is_due = schedule.due_at is not None and schedule.due_at <= now
                pauses = pauses_over(ws, schedule, min(now, schedule.next_at or now))
                firings = [firing_of(schedule, pauses, now)] if is_due else []
                self._plan(Agenda(firings=firings, why_late=self._why_late, overdue=[schedule]))

            if error := failure_of(ws, fire_if_due):
                hold_for(ws, schedule, error)

    def start(self, task: Task, room: int) -> None:
        """With no room it is only admitted, if it waits for that."""
        ws = self._ws
        with ws.transaction():
            error = self._try(Agenda(to_admit=[task], ready=[task], room=min(room, 1)))
            if error and (current := ws.store.tasks.get(task.id)) and not current.finished_at:
                if failure_of(ws, partial(carry_out, ws, fail_unstarted, current, error)):
                    ws.store.set_aside.runs.add(task.run_id)
                hold_if_refused(ws, task.schedule_id, error)

    def _try(self, agenda: Agenda) -> Exception | None:
        error = failure_of(self._ws, partial(self._plan, agenda))
        # One bad rule must not keep a run's end from being recorded.
        if error and failure_of(self._ws, partial(self._plan, agenda, str(error))):
            return error
        return None

    def _plan(self, agenda: Agenda, rule_runs_refused: str | None = None) -> None:
        # It may have been drained since the pass.
        own = self._ws.store.hosts.named(self._claimant.host)
        claimant = self._claimant._replace(is_drained=bool(own and own.drained_at))
        with planning(self._ws) as plan:
            plan.rule_runs_refused = rule_runs_refused
            claims = plan_pass(plan, agenda, claimant)
            started = [(claim.attempt, job_for(self._ws, claim)) for claim in claims]
        self.started += started
        self.to_book += plan.to_book


def recover_all_stranded(ws: Workspace, host: str) -> None:
    """Inside a transaction."""
    for run in ws.store.runs.stranded(host):
        if error := failure_of(ws, partial(carry_out, ws, recover_stranded, run)):
            hold_if_refused(ws, run.schedule_id, error)
