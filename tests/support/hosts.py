"""Several hosts on one store, each with its own connection and, on PostgreSQL, its own home."""

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.loop import Loop
from tests.support.keeper import eventually


class Fleet:
    def __init__(self, location, folder, clock):
        self._location = location
        self._folder = folder
        self._clock = clock
        self._loops = []

    def join(self, name, *labels, home=None):
        ws = open_workspace(self._location, self._folder / (home or name), clock=self._clock)
        self._loops.append(Loop(ws, name, "daemon", labels))
        return self._loops[-1]

    def work_until(self, condition, *loops):
        def step_all():
            for loop in loops:
                loop.step()
            return condition()

        return eventually(step_all)

    def close(self):
        for loop in self._loops:
            loop.let_keeper_go()
            loop.ws.store.close()
