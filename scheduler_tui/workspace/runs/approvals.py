"""The questions that a flow's `approve` steps ask, and people's answers."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from scheduler_tui.errors import BadInput, Conflict, NotAllowed
from scheduler_tui.frozen import frozen
from scheduler_tui.model.data import Data, check_data
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.fields.spec_input import with_values
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.flows.flow import Step
from scheduler_tui.model.flows.inputs import defaults_of, missing_inputs, typed_data
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.model.task import Task
from scheduler_tui.planner.flows import approvals
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.workspace.access import authorize
from scheduler_tui.workspace.flows.progress import flow_followed, outermost_run
from scheduler_tui.workspace.lookup import Ref, find_run, find_schedule, is_number
from scheduler_tui.workspace.planning import carry_out
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.runs.actions import starting_by_hand
from scheduler_tui.workspace.workspace import Workspace


@frozen
class Question:
    # The run whose step asks, which may be one that another called.
    run: Run
    step: Step
    # Its due time, if it has one, is when the question times out.
    task: Task
    # Whether its run has others open, so that an answer must name its step.
    is_one_of_many: bool = False

    @property
    def text(self) -> str:
        return mask_credentials(str((self.task.given or {})["question"]))

    @property
    def how_to_answer(self) -> str:
        needed = (each.name for each in missing_inputs(self.step.fields, {}))
        fields = "".join(f" --set {name}=…" for name in needed)
        which = str(self.run.id)
        if self.is_one_of_many:
            which += f" --step {shlex.quote(self.step.ref)}"
        return f"`scheduler approve {which}{fields}` or `scheduler reject {which}`"

    def refusal(self, person: str) -> str | None:
        """Why the flow does not let this person say yes."""
        if self.step.approvers and person not in self.step.approvers:
            return f"only {listed(self.step.approvers, 'or')} may answer, not {person}"
        starters = (self.task.given or {})["starters"]
        if not self.step.starter_may_approve and person in starters:
            return f"{person} started this run, so somebody else must approve it"
        return None


def questions_of(ws: Workspace, run: Run) -> Iterator[Question]:
    """Those that await an answer, in this run and in the flows that it has called."""
    flow = None if run.ended else flow_followed(ws, run)
    may_ask = flow and any(step.kind in ("approve", "flow") for step in flow.steps)
    tasks = ws.store.tasks.open_of(run.id) if may_ask else []
    are_many = sum(task.reason in ("approval", "flow") for task in tasks) > 1
    for task in tasks:
        if flow and task.reason == "approval":
            yield Question(run, flow.steps[task.step], task, are_many)
        elif task.reason == "flow" and (called := ws.store.runs.get((task.given or {})["run"])):
            yield from questions_of(ws, called)


def asking_run(ws: Workspace, ref: Ref) -> Run:
    """A number is a run; anything else is a schedule, and means its one run that asks."""
    if is_number(ref):
        return find_run(ws, ref)
    schedule = find_schedule(ws, ref)
    going = ws.store.runs.each(RunFilter(schedule_id=schedule.id, unfinished=True))
    runs = list(islice((run for run in going if any(questions_of(ws, run))), 5))
    if not runs:
        raise Conflict(f"{schedule.ref} has no run that waits for approval")
    if len(runs) > 1:
        ids = listed([str(run.id) for run in runs], "and")
        raise Conflict(f"runs {ids} of {schedule.ref} wait for approval; give one's id")
    return runs[0]


def approve_run(ws: Workspace, ref: Ref, values: object = None, step: str | None = None) -> Run:
    """`values` fill in the step's fields. `step` chooses among several questions."""
    with starting_by_hand(ws):
        run = find_run(ws, ref)
        question = _to_answer(ws, run, step)
        if refused := question.refusal(ws.actor):
            raise NotAllowed(refused)
        fields = _filled(ws, question, with_values({}, values) if values else {})
        carry_out(ws, approvals.approve, question.task, ws.actor, fields)
        _record(ws, "approve", question, {"data": fields} if fields else {})
        return find_run(ws, run.id)


def reject_run(ws: Workspace, ref: Ref, step: str | None = None) -> Run:
    """The step fails, with the workspace's reason if it has one. A starter may always say no."""
    with ws.transaction():
        run = find_run(ws, ref)
        question = _to_answer(ws, run, step)
        is_starter = ws.actor in (question.task.given or {})["starters"]
        if not is_starter and (refused := question.refusal(ws.actor)):
            raise NotAllowed(refused)
        carry_out(ws, approvals.reject, question.task, ws.actor, ws.reason)
        _record(ws, "reject", question, {})
        return find_run(ws, run.id)


def _to_answer(ws: Workspace, run: Run, step: str | None) -> Question:
    authorize(ws, replace(run.spec, pin=run.version or run.spec.pin))
    asked = list(questions_of(ws, run))
    if not asked:
        raise Conflict(f"run {run.id} is not waiting for approval ({run.state})")
    chosen = [each for each in asked if step in (None, each.step.name, str(each.step.index + 1))]
    if step:
        # A flow that it called may have a step of the same name or number.
        chosen = [each for each in chosen if each.run.id == run.id] or chosen
    if len(chosen) != 1:
        where = listed([f"step {q.step.label} of run {q.run.id}" for q in asked[:10]], "and")
        raise BadInput(f"answers are awaited at {where}; name one", field="step")
    (question,) = chosen
    # No loop has been there yet to time it out.
    if question.task.due_at and question.task.due_at <= ws.now():
        raise Conflict(f"the time to answer run {run.id} has passed")
    return question


def _filled(ws: Workspace, question: Question, given: Data) -> Data:
    fields, zone, now = question.step.fields, question.run.spec.when.zone, ws.now()
    for name in given:
        if name not in fields:
            hint = suggestion(name, fields) or f"; it has {listed(list(fields), 'and') or 'none'}"
            raise BadInput(f"the question has no field {name!r}{hint}", field="set")
    if missing := [each.name for each in missing_inputs(fields, given)]:
        example = f"--set {missing[0]}=…"
        raise BadInput(f"needs {listed(missing, 'and')}; give {example}", field="set")
    return check_data(defaults_of(fields, zone, now) | typed_data(fields, given, zone, now), "set")


def _record(ws: Workspace, action: str, question: Question, facts: Data) -> None:
    run = outermost_run(ws, question.run)
    about = {"run": run.id, "step": question.step.label, "question": question.text}
    record_change(ws, action, run.name, None, about | facts, run.schedule_id)
