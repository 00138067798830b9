"""Hosts and people do things in any order, on a real store, and the queue stays sound."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.errors import Conflict, NotFound
from scheduler_tui.model.run import FAILURES
from scheduler_tui.planner.outcomes import Gone, NeverStarted
from scheduler_tui.workspace.runs.actions import resume_run, retry_run, run_now, stop_run
from scheduler_tui.workspace.schedules.enable import delete_schedule, turn_off, turn_on
from scheduler_tui.workspace.schedules.pauses import open_window, pause_schedule
from scheduler_tui.workspace.team.pools import set_pool
from tests.planner import invariants
from tests.support import alerts
from tests.support.bench import Workbench
from tests.support.clock import START, FakeClock
from tests.support.flows import deploy, flow_of_steps
from tests.support.passes import DryHost

MINUTE = timedelta(minutes=1)
NAMES = "abcd"
FLOW = flow_of_steps(
    'run = "true"', 'wait_for = "45s"', 'if = { is_test = true }\nrun = "false"', 'run = "true"'
)

# Each choice is a number, taken round however many things there are to choose from.
picks = st.integers(0, 11)
names = st.sampled_from(NAMES)
settings_of_a_schedule = st.fixed_dictionaries(
    {
        "overlap": st.sampled_from(["queue", "replace", "skip", "allow"]),
        "pool": st.sampled_from(["p", None, "p", "q"]),
        "flow": st.sampled_from(["f", None]),
        "retries": st.sampled_from([1, 0]),
        "missed": st.sampled_from(["all", "skip"]),
        "host": st.sampled_from([None, None, None, "one"]),
        "max_late": st.sampled_from([None, None, "90s"]),
    }
)
ENDS = (
    *({}, {}, {}, {"exit_code": 1}, {"exit_code": 1}),
    *({"timed_out": True}, {"start_error": "no shell"}, "never started", "gone"),
)


class History(RuleBasedStateMachine):
    def __init__(self, location, folder):
        super().__init__()
        self.clock = FakeClock()
        self.ws = open_workspace(location, folder, clock=self.clock)
        self.bench = Workbench(self.ws, self.clock, folder)
        self.hosts = [DryHost(location, folder, self.clock, name, 3) for name in ("one", "two")]
        self.rows = invariants.Rows(self.ws.store)
        # For each schedule, the spans in which it owes no runs.
        self.excused = defaultdict(list)
        self.ids = {}

    @initialize(chosen=st.lists(settings_of_a_schedule, min_size=4, max_size=4))
    def set_up(self, chosen):
        deploy(self.ws, FLOW)
        for name, typed in zip(NAMES, chosen, strict=True):
            given = {field: value for field, value in typed.items() if value is not None}
            self.ids[name] = self.bench.add(name, cron="* * * * *", retry_delay="20s", **given).id
        alerts.rule(self.bench, on="succeeded", schedule="a", run="b")
        alerts.rule(self.bench, on="failed,cancelled", schedule="b", run="c")
        alerts.rule(self.bench, on="failed,missed", schedule="d", command="true")
        self.wait(60)

    @rule(seconds=st.sampled_from([20, 45, 60, 200]))
    def wait(self, seconds):
        self.clock.advance(seconds=seconds)
        self.make_pass(seconds // 20)

    @rule(pick=picks)
    def make_pass(self, pick):
        host = _chosen(self.hosts, pick)
        host.look()
        host.make_pass()

    @rule(ends=st.lists(st.sampled_from(ENDS), min_size=1, max_size=6), together=st.booleans())
    def end_jobs(self, ends, together):
        jobs = [(host, attempt) for host in self.hosts for attempt in host.open.values()]
        for (host, attempt), end in zip(sorted(jobs, key=lambda job: job[1].id), ends):  # noqa: B905
            if end == "never started":
                host.results[attempt.id] = NeverStarted(attempt)
            elif end == "gone":
                host.results[attempt.id] = Gone(attempt, "lost", "its keeper died")
            else:
                host.look()
                host.end(attempt, stopped=attempt.id in host.outlook.stops, **end)
        if together and self.ws.store.is_server:
            with ThreadPoolExecutor() as threads:
                list(threads.map(self.make_pass, range(len(self.hosts))))
            self.check(commits=len(self.hosts))
            return
        for number in range(len(self.hosts)):
            self.make_pass(number)
            self.check()

    @rule(name=names)
    def run(self, name):
        with suppress(NotFound):
            run_now(self.ws, name)

    @rule(pick=picks)
    def stop(self, pick):
        self._act_on(stop_run, pick, ("queued", "running", "waiting", "retrying"))

    @rule(pick=picks)
    def resume(self, pick):
        self._act_on(resume_run, pick, ("waiting", "retrying"))

    @rule(pick=picks)
    def retry(self, pick):
        self._act_on(retry_run, pick, (*FAILURES, "cancelled"))

    @rule(name=names, change=st.sampled_from(["pause", "on", "pause", "on", "off", "delete"]))
    def switch(self, name, change):
        now = self.clock.now
        with suppress(NotFound, Conflict):
            if change == "pause":
                pause_schedule(self.ws, name, now + 2 * MINUTE)
                self.excused[name].append((now, now + 2 * MINUTE))
            else:
                {"on": turn_on, "off": turn_off, "delete": delete_schedule}[change](self.ws, name)

    @rule(seconds=st.sampled_from([45, 20]))
    def pause_all(self, seconds):
        now = self.clock.now
        open_window(self.ws, now + MINUTE)
        for name in NAMES:
            self.excused[name].append((now, now + MINUTE))
        self.wait(seconds)

    @rule(pool=st.sampled_from("pq"), slots=st.integers(1, 3))
    def resize(self, pool, slots):
        set_pool(self.ws, pool, slots)

    @invariant()
    def check(self, commits=1):
        before, rows = self.rows, invariants.Rows(self.ws.store)
        self.rows = rows
        if commits == 1:
            invariants.check_moves(before, rows)
        invariants.check_tasks(rows)
        invariants.check_nothing_twice(rows)
        invariants.check_slots(before, rows, self.clock.now)
        claimed = [id for host in self.hosts for id in host.open]
        assert sorted(claimed) == sorted(attempt.id for attempt in rows.open_attempts)
        assert all(len(host.open) <= host.most_running for host in self.hosts)
        for name, id in self.ids.items():
            self._check_occurrences(name, self.ws.store.schedules.get(id))

    def teardown(self):
        try:
            self._drain()
        finally:
            for ws in (self.ws, *(host.ws for host in self.hosts)):
                ws.close()

    def _act_on(self, action, pick, states):
        if runs := [run for run in self.rows.runs.values() if run.state in states]:
            action(self.ws, _chosen(runs, pick).id)

    def _check_occurrences(self, name, schedule):
        now = self.clock.now
        if not schedule.armed:
            # It may stay so through the longest wait.
            self.excused[name].append((now - timedelta(seconds=200), now + timedelta(seconds=200)))
            return
        spans = [
            (run.planned_at, run.missed_until or run.planned_at)
            for run in self.rows.runs.values()
            if run.schedule_id == schedule.id and run.cause == "schedule"
        ]
        for minutes in range(1, (schedule.next_at - START) // MINUTE):
            at = START + minutes * MINUTE
            records = sum(first <= at <= last for first, last in spans)
            is_excused = any(first <= at <= last for first, last in self.excused[name])
            assert records == 1 or (is_excused and not records), (name, at)

    def _drain(self):
        """Nothing more fires, and every run has to end with no help from a person."""
        for host in self.hosts:
            host.scope = replace(host.scope, fire_through=self.clock.now)
        for _ in range(200):
            if not self.rows.open_tasks:
                return
            for host in self.hosts:
                host.end()
                host.work()
            self.check(commits=2)
            if not self.rows.open_attempts:
                self.clock.advance(minutes=2)
        raise AssertionError(f"these never end: {self.rows.open_tasks}")


def _chosen(things, pick):
    return things[pick % len(things)]


@pytest.mark.slow
def test_the_queue_stays_sound_whatever_happens(database, tmp_path, request):
    numbers = count()

    def new_history():
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        if database == "sqlite":
            return History(str(folder / "scheduler.db"), folder)
        server = request.getfixturevalue("postgres")
        url = server.new_database()
        request.addfinalizer(lambda: server.drop_database(url))
        return History(url, folder)

    quick = settings(
        max_examples=12 if database == "sqlite" else 5,
        stateful_step_count=40,
        # Each try needs a new store, so shrinking would take minutes.
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(new_history, settings=quick)
