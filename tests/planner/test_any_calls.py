"""Flows that call, ask and wait in small pools all come to an end, whatever people do meanwhile."""

import json
import random
from contextlib import suppress

import pytest

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.planner.outcomes import Gone, NeverStarted
from scheduler_tui.workspace.runs.actions import resume_run, retry_run, run_now, stop_run
from scheduler_tui.workspace.runs.approvals import approve_run, questions_of, reject_run
from scheduler_tui.workspace.schedules.enable import delete_schedule
from scheduler_tui.workspace.team.retiring import retire_host
from tests.planner import invariants
from tests.support.flows import deploy, flow_of_steps
from tests.support.passes import DryHost

POOLS = ("one", "two")


def random_flow(dice, name, callees):
    steps = []
    for number in range(dice.randint(1, 4)):
        kinds = ['run = "true"'] * 3 + ['wait_for = "1m"', 'approve = "Go?"']
        kind = dice.choice(kinds + [f'flow = "{each}"' for each in callees] * 2)
        needs = [f"s{each}" for each in range(number) if dice.random() < 0.5]
        maybe = ['when = "always"', 'when = "failed"', 'timeout = "3m"']
        if not kind.startswith("approve"):
            maybe += ["for_each = [1, 2, 3]\nmax_parallel = 2", "continue_on_error = true"]
        if kind.startswith(("run", "flow")):
            maybe += [f'pool = "{dice.choice(POOLS)}"', 'host = "b"']
        maybe += ["retries = 1"] * kind.startswith("run")
        chosen = {line.split()[0]: line for line in maybe if dice.random() < 0.22}
        lines = [f'name = "s{number}"', kind, f"needs = {json.dumps(needs)}", *chosen.values()]
        steps.append("\n".join(lines))
    return flow_of_steps(*steps).replace('"f"', f'"{name}"', 1)


def end_some_jobs(dice, host):
    for attempt in list(host.open.values()):
        luck = dice.random()
        if attempt.id in host.outlook.stops:
            host.end(attempt, stopped=True)
        elif luck < 0.05:
            host.results[attempt.id] = NeverStarted(attempt)
        elif luck < 0.1:
            host.results[attempt.id] = Gone(attempt, "lost", "its keeper died")
        elif luck < 0.7:
            host.end(attempt, exit_code=int(luck < 0.25))


def answer(dice, ws, run):
    for question in list(questions_of(ws, run))[:1]:
        act = dice.choice([approve_run, approve_run, reject_run])
        act(ws, question.run.id, step=question.step.name)


def meddle(dice, ws, names, runs):
    run = dice.choice(runs[-8:])
    acts = [
        lambda: run_now(ws, dice.choice(names)),
        lambda: stop_run(ws, run.id),
        lambda: resume_run(ws, run.id),
        lambda: retry_run(ws, run.id),
        lambda: retry_run(ws, run.id, "s0"),
        lambda: answer(dice, ws, run),
    ]
    with suppress(Conflict, BadInput):
        dice.choice(acts)()


def check(rows):
    invariants.check_tasks(rows)
    assert not [run for held in rows.holders.values() for run in held if rows.runs[run].ended]
    assert all(len(held) == 1 for held in rows.holders.values())
    calls = {task.given["run"] for task in rows.open_tasks if task.reason == "flow"}
    assert calls == {run.id for run in rows.runs.values() if run.called_by and not run.ended}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_every_run_ends_and_frees_its_slots(bench, seed):
    ws, dice, names = bench.ws, random.Random(seed), ["skip", "queue", "replace"]
    hosts = [DryHost(ws.store.location, bench.folder, bench.clock, name, 3) for name in "ab"]
    everyone = list(hosts)
    deploy(ws, random_flow(dice, "inmost", []))
    deploy(ws, random_flow(dice, "inner", ["inmost"]))
    for name in names:
        deploy(ws, random_flow(dice, name, ["inner", "inmost"]))
        bench.add(name, flow=name, manual=True, overlap=name, pool=dice.choice(POOLS))
        run_now(ws, name)
    for turn in range(600):
        rows = invariants.Rows(ws.store)
        check(rows)
        going = [run for run in rows.runs.values() if not run.ended]
        if turn < 40:
            meddle(dice, ws, names, sorted(rows.runs.values(), key=lambda run: run.id))
        elif going:
            with suppress(Conflict):
                answer(dice, ws, dice.choice(going))
        else:
            break
        if turn == 30 and seed % 2:
            retire_host(ws, "a")
            del hosts[0]
        if turn == 35:
            delete_schedule(ws, names.pop(seed % 3))
        bench.clock.advance(seconds=20)
        for host in dice.sample(hosts, len(hosts)):
            end_some_jobs(dice, host)
            if host.look():
                host.make_pass()
    assert (rows.open_tasks, dict(rows.holders)) == ([], {})
    for host in everyone:
        host.ws.close()
