"""Random graphs, failures, stops and retries go as a simple reference says, on two hosts."""

import json
import random
from dataclasses import dataclass

import pytest

from scheduler_tui.planner.outcomes import Gone, NeverStarted
from scheduler_tui.workspace.flows.progress import steps_of
from scheduler_tui.workspace.runs.actions import retry_run, run_now, stop_run
from scheduler_tui.workspace.team.pools import set_pool
from tests.planner import invariants
from tests.support.flows import deploy, flow_of_steps
from tests.support.passes import DryHost

BAD = ("failed", "timed_out", "lost")


@dataclass
class Node:
    needs: list
    when: str
    is_wanted: bool
    tolerates: bool
    # None for a plain step.
    items: int | None
    parallel: int
    pool: bool

    def text(self, number):
        lines = [f'name = "s{number}"', 'run = "true"', f'when = "{self.when}"']
        lines += [f"needs = {json.dumps([f's{each}' for each in self.needs])}"]
        lines += [] if self.is_wanted else ["if = { is_test = true }"]
        lines += ["continue_on_error = true"] * self.tolerates + ['pool = "own"'] * self.pool
        if self.items is not None:
            lines += [f"for_each = {list(range(self.items))}", f"max_parallel = {self.parallel}"]
        return "\n".join(lines)

    @property
    def parts(self):
        return [0] if self.items is None else list(range(1, self.items + 1))


def random_graph(dice):
    """A step may need one that comes later in the file."""
    order = dice.sample(range(size := dice.randint(1, 8)), size)
    nodes = {
        number: Node(
            needs=[each for each in order[:place] if dice.random() < 0.4],
            when=dice.choice(["succeeded"] * 4 + ["failed", "always"]),
            is_wanted=dice.random() > 0.15,
            tolerates=dice.random() < 0.15,
            items=dice.choice([None, None, None, 0, 1, 4]),
            parallel=dice.randint(1, 3),
            pool=dice.random() < 0.2,
        )
        for place, number in enumerate(order)
    }
    return [nodes[number] for number in range(size)]


class Reference:
    """Says what runs, by the manual's rules and with no thought for speed."""

    def __init__(self, nodes, states=None, parts=None):
        self.nodes, self.stops, self.first_bad = nodes, 0, None
        self.states = dict(states or {})
        # How each process has ended, or "running", by its step and item.
        self.parts = dict(parts or {})
        self.settle()

    @property
    def running(self):
        return {part for part, state in self.parts.items() if state == "running"}

    def all_before(self, number):
        needs = self.nodes[number].needs
        return {*needs, *(far for each in needs for far in self.all_before(each))}

    def has_failed(self, number):
        return self.states[number] in BAD and not self.nodes[number].tolerates

    def is_bad(self, number):
        return self.states[number] == "cancelled" or self.has_failed(number)

    def is_stopped(self, number):
        return self.stops > (self.nodes[number].when != "succeeded")

    def settle(self):
        for _ in self.nodes:
            for number, node in enumerate(self.nodes):
                before = self.all_before(number)
                if number not in self.states:
                    if any(self.states.get(each, "running") == "running" for each in before):
                        continue
                    self.states[number] = self.first_state(number, node, before)
                elif self.states[number] != "running":
                    continue
                if self.states[number] == "running":
                    self.states[number] = self.go_on(number, node)
                if self.is_bad(number):
                    self.first_bad = self.first_bad or self.states[number]

    def first_state(self, number, node, before):
        if node.when == "succeeded" and any(map(self.is_bad, before)):
            return "not_reached"
        if node.when == "failed" and not any(map(self.has_failed, before)):
            return "skipped"
        if self.is_stopped(number):
            return "cancelled"
        return "running" if node.is_wanted else "skipped"

    def go_on(self, number, node):
        for item in node.parts:
            busy = sum(step == number for step, _ in self.running)
            if busy < node.parallel and not self.is_stopped(number):
                self.parts.setdefault((number, item), "running")
        ends = [self.parts.get((number, item), "cancelled") for item in node.parts]
        worst = ["running"] * ("running" in ends) + [end for end in ends if end in BAD]
        return next(iter(worst), "cancelled" if "cancelled" in ends else "succeeded")

    def retried(self):
        ours = range(len(self.nodes))
        failed = {n for n in ours if self.is_bad(n) or self.states[n] == "not_reached"}
        follow = {n for n in ours if self.all_before(n) & failed}
        kept = {n: "skipped" for n in ours if n not in failed | follow}
        done = {p: s for p, s in self.parts.items() if s == "succeeded" and p[0] in failed - follow}
        return Reference(self.nodes, kept, done)


def play(bench, hosts, dice, run, reference):
    def settle():
        before = invariants.Rows(bench.ws.store)
        while any(host.look() for host in hosts):
            for host in dice.sample(hosts, len(hosts)):
                host.work()
        rows = invariants.Rows(bench.ws.store)
        invariants.check_tasks(rows)
        invariants.check_nothing_twice(rows)
        invariants.check_slots(before, rows, bench.clock.now)
        jobs = {(a.step, a.item): (host, a) for host in hosts for a in host.open.values()}
        assert jobs.keys() == reference.running
        assert len({host for host, _ in jobs.values()}) <= 1, "its steps are on two hosts"
        return jobs

    while jobs := settle():
        bench.clock.advance(seconds=1)
        if dice.random() < 0.08:
            stop_run(bench.ws, run.id)
            reference.stops += 1
            continue
        host, attempt = jobs[part := dice.choice(sorted(jobs))]
        is_stopped = attempt.id in host.outlook.stops
        assert is_stopped == reference.is_stopped(attempt.step)
        ends = ["cancelled"] * 12 if is_stopped else ["running"]
        end = reference.parts[part] = dice.choice([*ends, *["succeeded"] * 12, *BAD])
        if end == "running" and len(jobs) > 1:
            host.results[attempt.id] = NeverStarted(attempt)
        elif end == "lost":
            host.results[attempt.id] = Gone(attempt, "lost", "its keeper died")
        elif end != "running":
            how = {"stopped": end == "cancelled", "timed_out": end == "timed_out"}
            host.end(attempt, exit_code=int(end != "succeeded"), **how)
        reference.settle()
    run = bench.ws.store.runs.get(run.id)
    assert {view.step.index: view.state for view in steps_of(bench.ws, run)} == reference.states
    assert run.state == (reference.first_bad or "succeeded")
    assert not invariants.Rows(bench.ws.store).holders
    return run


@pytest.mark.parametrize("seed", range(12))
def test_a_graph_goes_as_the_reference_says(bench, seed):
    ws, dice = bench.ws, random.Random(seed)
    hosts = [DryHost(ws.store.location, bench.folder, bench.clock, name) for name in "ab"]
    set_pool(ws, "own", 100)
    deploy(ws, flow_of_steps('run = "true"'))
    bench.add(flow="f", cron="0 0 1 1 *", pool="shared")
    # Few to a store, since each check reads all of it.
    for _ in range(2 if ws.store.is_server else 7):
        nodes = random_graph(dice)
        deploy(ws, flow_of_steps(*(node.text(number) for number, node in enumerate(nodes))))
        reference = Reference(nodes)
        run = play(bench, hosts, dice, run_now(ws, "job"), reference)
        while run.state != "succeeded":
            reference = reference.retried()
            run = play(bench, hosts, dice, retry_run(ws, run.id), reference)
    for host in hosts:
        host.ws.close()
