"""A store, a loop and real jobs, under a clock that the test moves."""

from scheduler_tui.engine.loop import Loop
from scheduler_tui.model.alerts.event import EventFilter
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.run import RunFilter
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.runs.output import OutputReader
from scheduler_tui.workspace.schedules.edits import add_schedule, edit_schedule
from tests.support.keeper import eventually

# A job that runs until the test calls `open_gate`.
GATED = "while [ ! -e gate ]; do sleep 0.02; done"


class Workbench:
    def __init__(self, ws, clock, folder):
        self.ws = ws
        self.clock = clock
        self.folder = folder
        self.origin = Origin(str(folder), "/usr/bin:/bin", "C.UTF-8")
        self._loop = None

    @property
    def loop(self):
        self._loop = self._loop or Loop(self.ws, "here", "daemon")
        return self._loop

    def restart_loop(self):
        if self._loop:
            self._loop.close()
        self._loop = None

    def spec(self, name="job", **typed):
        work = {} if "flow" in typed else {"command": "true"}
        typed = {"name": name, "zone": "UTC", **work, **typed}
        return build_spec(typed, self.ws.now(), self.origin)

    def add(self, name="job", off=False, **typed):
        return add_schedule(self.ws, self.spec(name, **typed), off=off)

    def edit(self, ref="job", **typed):
        return edit_schedule(self.ws, ref, typed, self.origin)

    def schedule(self, ref="job"):
        return find_schedule(self.ws, ref)

    def status(self, ref="job"):
        return Lister(self.ws).status(self.schedule(ref))[0]

    def step(self):
        """The loop shares the test's connection, so it is told that the store has changed."""
        self.loop.look_again()
        self.loop.step()

    def step_until(self, condition, seconds=60):
        def holds_after_a_step():
            self.step()
            return condition()

        eventually(holds_after_a_step, seconds, lambda: f"the runs are {self.states(None)}")

    def settle(self, **span):
        """Moves the clock on by `span`, then works until nothing is running or due."""
        self.clock.advance(**span)
        loop = self.loop
        self.step_until(
            lambda: not loop.running and not (loop.next_due and loop.next_due <= self.clock.now)
        )

    def open_gate(self):
        (self.folder / "gate").touch()

    def runs(self, ref="job"):
        """Oldest first; of every schedule if `ref` is None."""
        schedule_id = self.schedule(ref).id if ref else None
        return self.ws.store.runs.find(RunFilter(schedule_id=schedule_id))[::-1]

    def states(self, ref="job"):
        return [run.state for run in self.runs(ref)]

    def events(self, *kinds):
        return self.ws.store.events.find(EventFilter(kinds=kinds))[::-1]

    def output(self, run):
        return b"".join(OutputReader(self.ws, run.id).read()).decode(errors="replace")

    def close(self):
        self.open_gate()
        if self._loop:
            self._loop.let_keeper_go()
