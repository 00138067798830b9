"""The trial's graphs, and their audit: each step and item starts once, and after its needs."""

from collections import Counter, defaultdict
from contextlib import suppress

from scheduler_tui.errors import Conflict
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.task import BEGINNING
from scheduler_tui.workspace.flows.progress import flow_followed, steps_of
from scheduler_tui.workspace.runs.approvals import approve_run


def _job(name, code="0"):
    note = f'echo "$SCHEDULER_RUN_ID {name} ${{DATA_item:-0}} $code" >> "$LEDGER.graphs"'
    return f"name = \"{name}\"\nrun = 'code={code}; {note}; exit $code'"


PART = f'name = "part"\n[[steps]]\n{_job("inner")}\n'
GRAPH = f"""
name = "graph"
[[steps]]
{_job("left")}
[[steps]]
{_job("right", code="$(($$ % 4 == 0))")}
needs = []
[[steps]]
{_job("each")}
needs = ["left"]
for_each = [1, 2, 3]
max_parallel = 2
pool = "items"
[[steps]]
name = "call"
needs = ["left"]
flow = "part"
[[steps]]
name = "ask"
needs = ["right", "each", "call"]
approve = "Go on?"
[[steps]]
{_job("join")}
[[steps]]
{_job("tidy")}
when = "always"
"""
FLOWS = ("graph", "part")


def approve_all(ws):
    for run in ws.store.runs.find(RunFilter(states=("waiting",))):
        if run.reason == "approval":
            # The person may have stopped it since.
            with suppress(Conflict):
                approve_run(ws, run.id)


class GraphAudit:
    def __init__(self, ws, ledger, killed_keepers):
        self._ws, self._killed = ws, killed_keepers
        path = ledger.with_suffix(".graphs")
        path.touch()
        # By the run: each job's step, item and exit code, in the order that they ran.
        self.written = defaultdict(list)
        for run_id, name, item, code in map(str.split, path.read_text().splitlines()):
            self.written[int(run_id)].append((name, int(item), int(code)))

    def faults_of(self, run, stops):
        """Each as its kind and some words. `stops` is how often the person may have stopped it."""
        written = self.written[run.id]
        views = {view.step.name: view for view in steps_of(self._ws, run)}
        if max(Counter(job[:2] for job in written).values(), default=0) > 1:
            yield "doubled", "a step ran twice"
        codes = {(name, item): code for name, item, code in written}
        for name, task in self._parts(run):
            yield from self._of_task(name, task, codes.pop((name, task.item), None))
        if codes:
            yield "lost", f"{codes} ran with no record"
        order, flow = [name for name, _, _ in written], flow_followed(self._ws, run)
        for place, name in enumerate(order):
            if any(step.name in order[place:] for step in flow.before(views[name].step)):
                yield "wrong result", f"{name} ran before a step that it needs"
        if not run.ended:
            yield "lost", "it never ended"
        elif not views:
            if run.state != "cancelled" or not (stops or run.called_by):
                yield "lost", f"it is {run.state}, and never began"
        elif run.spec.flow == "graph":
            yield from self._of_graph(
                run, {name: each.state for name, each in views.items()}, stops
            )

    def _parts(self, run):
        """Each task with its step's name, but for those that only wait for their items."""
        flow = flow_followed(self._ws, run)
        tasks = [task for task in self._ws.store.tasks.of_run(run.id) if task.step != BEGINNING]
        return [(flow.steps[task.step].name, task) for task in tasks if task.items_made is None]

    def _of_task(self, name, task, code):
        attempts = self._ws.store.attempts.of_task(task.id)
        if task.state == "lost":
            if any(each.keeper not in self._killed for each in attempts):
                yield "lost", f"{name} was lost"
        elif not attempts:
            if code is not None:
                yield "doubled", f"{name} ran although it is {task.state}"
        elif task.state != "cancelled" and task.state != {0: "succeeded", 1: "failed"}.get(code):
            yield "wrong result", f"{name} is {task.state}, and exited with {code}"

    def _of_graph(self, run, states, stops):
        ends = set(states.values())
        if "cancelled" in ends and not stops:
            yield "lost", "a step was cancelled, and nobody asked for that"
        if run.started_at and stops < 2 and states["tidy"] not in ("succeeded", "lost"):
            yield "lost", "its cleanup did not run"
        before = {states[name] for name in ("left", "right", "each", "call")}
        if before <= {"succeeded", "skipped"}:
            if states["ask"] == "not_reached":
                yield "lost", "it did not go on from its join"
        elif states["join"] != "not_reached":
            yield "wrong result", "it went on past a failure"
        if run.state not in (ends & {"failed", "lost", "cancelled"} or {"succeeded"}):
            yield "wrong result", f"its steps are {states}"
        if run.cause == "retry":
            old = self._parts(self._ws.store.runs.get(run.parent_run))
            done = {(name, task.item) for name, task in old if task.state == "succeeded"}
            done.discard(("tidy", 0))
            if again := done & {job[:2] for job in self.written[run.id]}:
                yield "doubled", f"its retry repeated {again}"
