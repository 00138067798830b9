"""A flow that a step called counts as a part of its caller: for ticks, hosts and permissions."""

import pytest

from scheduler_tui.engine.daemon.tick import tick
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.files.flow_file import parse_flow
from scheduler_tui.workspace.flows.trial import try_file
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.runs.approvals import approve_run
from scheduler_tui.workspace.team.environments import edit_environment
from scheduler_tui.workspace.team.retiring import retire_host
from tests.support.flows import deploy, flow_of_steps
from tests.support.passes import DryHost


def deploy_as(ws, name, *steps, head=""):
    deploy(ws, flow_of_steps(*steps, head=head).replace('"f"', f'"{name}"', 1))


def test_a_tick_that_takes_a_called_flow_up_sees_its_caller_to_the_end(bench):
    deploy_as(bench.ws, "inner", 'approve = "Go?"', 'for_each = [1, 2]\nrun = "true"')
    deploy_as(bench.ws, "f", 'flow = "inner"', 'run = "true"', 'run = "true"')
    bench.add(flow="f", now=True)
    assert [run.state for run in tick(bench.ws, "here")] == ["waiting", "running"]
    approve_run(bench.ws, 1)
    assert [(run.id, run.state) for run in tick(bench.ws, "here")] == [(1, "succeeded")]


def test_a_called_flow_that_has_yet_to_begin_does_not_wait_for_a_retired_host(bench):
    ws = bench.ws
    deploy_as(ws, "inner", 'run = "true"')
    deploy_as(ws, "f", 'run = "true"', 'flow = "inner"\npool = "one"')
    gone, left = (DryHost(ws.store.location, bench.folder, bench.clock, name) for name in "ab")
    bench.add("other", now=True, pool="one")
    left.work()
    bench.add(flow="f", now=True)
    gone.work()
    gone.end()
    gone.work()
    retire_host(ws, "a")
    for _ in range(2):
        left.end()
        left.work()
    assert bench.states(None) == ["succeeded"] * 3
    for host in (gone, left):
        host.ws.close()


def test_calling_a_destructive_flow_needs_a_reason_too(bench):
    deploy_as(bench.ws, "wipe", 'run = "true"', head="destructive = true")
    deploy_as(bench.ws, "inner", 'flow = "wipe"')
    deploy(bench.ws, text := flow_of_steps('flow = "inner"'))
    bench.add(flow="f", manual=True)
    edit_environment(bench.ws.noting("CHG-1", None), "default", protected=True)
    for act in (
        lambda ws: run_now(ws, "job"),
        lambda ws: deploy(ws, text),
        lambda ws: try_file(ws, parse_flow(text, "f.toml", "/"), {}, bench.origin),
    ):
        with pytest.raises(BadInput, match="give a reason"):
            act(bench.ws.noting("CHG-2", None))
        act(bench.ws.noting("CHG-2", "it is due"))


def test_no_start_step_leaves_out_the_question_of_a_called_flow(bench):
    deploy_as(bench.ws, "gate", 'run = "true"')
    deploy_as(bench.ws, "f", 'flow = "gate"', 'name = "ship"\nrun = "true"')
    bench.add(flow="f", manual=True, start_step="ship")
    run_now(bench.ws, "job")
    deploy_as(bench.ws, "gate", 'approve = "Ship?"')
    with pytest.raises(BadInput, match="would leave out the approval"):
        bench.add("past", flow="f", now=True, start_step="ship")
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, "would leave out the approval" in run.error) == ("failed", True)
