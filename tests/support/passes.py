"""A host that makes real passes but starts no process. The test says how its jobs end."""

from contextlib import contextmanager
from unittest.mock import patch

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.flows.remind import book
from scheduler_tui.engine.heartbeat import Heartbeat
from scheduler_tui.engine.passes import Passes
from scheduler_tui.model.plans.passes import Scope
from scheduler_tui.planner.outcomes import Exited, Started
from storage.plans.passes import Pass


class DryHost:
    def __init__(self, location, folder, clock, name, most_running=64):
        self.ws = open_workspace(location, folder / name, clock=clock)
        self.ws.spool.prepare(name)
        self.most_running = most_running
        # The attempts that it has claimed, by id, and the results that its next pass records.
        self.open = {}
        self.results = {}
        self._heartbeat = Heartbeat(self.ws, name, (), "daemon")
        self.scope = Scope(host=name, targets=self._heartbeat.targets)
        # A failed pass is done again an item at a time, which would hide its fault.
        self.passes = Passes(self.ws, self._heartbeat, say=_refuse_second_try)
        with self.ws.transaction():
            self._heartbeat.hold_name(signs=True)
            self._heartbeat.sign()
        self.look()

    def look(self):
        """Whether a loop would make a pass now."""
        self.outlook, now = self.ws.store.outlook(self.scope), self.ws.now()
        due = self.outlook.next_due(now, has_room=len(self.open) < self.most_running)
        return bool(self.results) or (due is not None and due <= now)

    def make_pass(self):
        """Returns the attempts that it claimed."""
        results, self.results = list(self.results.values()), {}
        for result in results:
            if not isinstance(result, Started):
                del self.open[result.attempt.id]
        room = self.most_running - len(self.open)
        passed = self.passes.make(self.scope, self.outlook, results, room, "keeper")
        self.outlook = passed.outlook
        claimed = [attempt for attempt, _ in passed.started]
        self.open |= {attempt.id: attempt for attempt in claimed}
        book(self.ws, passed.to_book)
        return claimed

    def work(self):
        """Makes passes until nothing more is due, and returns the attempts that they claimed."""
        claimed = []
        for _ in range(200):
            if not self.look():
                return claimed
            claimed += self.make_pass()
        raise AssertionError("something stays due, so a loop would spin")

    def end(self, *attempts, **how):
        """All of its jobs, unless some are named."""
        for attempt in attempts or self.open.values():
            self.results[attempt.id] = Exited(attempt, self.ws.now(), **{"exit_code": 0} | how)

    @contextmanager
    def before_writing(self, action):
        """Calls `action` inside its next pass, which by then holds all its locks."""
        write, actions = Pass.write, [action]

        def write_later(opened, writes):
            if actions:
                actions.pop()()
            write(opened, writes)

        with patch.object(Pass, "write", write_later):
            yield


def _refuse_second_try(words):
    raise AssertionError(words)
