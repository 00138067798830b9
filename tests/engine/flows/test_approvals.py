"""Only a yes, from somebody who may give it and in time, lets an `approve` step pass."""

from dataclasses import replace

import pytest

from scheduler_tui.errors import BadInput, Conflict, NotAllowed
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.workspace.runs.actions import resume_run, retry_run, run_now, stop_run
from scheduler_tui.workspace.runs.approvals import approve_run, questions_of, reject_run
from tests.support.flows import deploy, flow_of_steps, run_steps

ASK = 'name = "ask"\napprove = "Ship {what}?"\n'
SHIP = 'name = "ship"\nrun = "echo shipped $DATA_share"'


def ask(bench, more="", **typed):
    return run_steps(bench, ASK + more, SHIP, set=["what=v2"], **typed)


def as_person(bench, name):
    return replace(bench.ws, actor=name)


def test_it_holds_nothing_tells_rules_and_goes_on_with_the_answer(bench):
    run = ask(bench, 'fields.share = { type = "number", required = true }', pool="one")
    bench.add("other", now=True, pool="one")
    bench.restart_loop()
    bench.settle(days=30)
    assert bench.states(None) == ["waiting", "succeeded"]
    (event,) = bench.events("approval")
    assert "Ship v2? Answer with `scheduler approve 1`" in event.message

    with pytest.raises(Conflict, match="needs an answer"):
        resume_run(bench.ws, run.id)
    for values, cause in (([], "needs share"), (["share=x"], "number"), (["what=v3"], "no field")):
        with pytest.raises(BadInput, match=cause):
            approve_run(bench.ws, run.id, values)
    approve_run(bench.ws, run.id, ["share=5"])
    with pytest.raises(Conflict, match="not waiting for approval"):
        reject_run(bench.ws, run.id)
    bench.settle()
    assert (bench.states(), bench.output(run)) == (["succeeded"], "shipped 5\n")
    change = bench.ws.store.changes.find(ChangeFilter(), 1)[0]
    assert (change.action, change.after["data"]) == ("approve", {"share": 5})


def test_no_answer_is_no_yes_even_before_a_loop_has_noticed(bench):
    run = ask(bench, 'timeout = "2h"')
    bench.clock.advance(hours=2)
    with pytest.raises(Conflict, match="has passed"):
        approve_run(bench.ws, run.id)
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, run.error) == ("timed_out", "step ask: nobody answered within 2h")


def test_no_retry_and_no_start_step_gets_round_a_no(bench):
    run = reject_run(bench.ws.noting(None, "not today"), ask(bench).id)
    assert (run.state, run.error) == ("failed", f"step ask: rejected by {run.owner}: not today")
    retry_run(bench.ws, run.id, "ship")
    bench.settle()
    assert bench.states() == ["failed", "waiting"]
    with pytest.raises(BadInput, match="would leave out the approval"):
        bench.add("past", flow="f", now=True, start_step="ship")


def test_only_approvers_answer_and_a_starter_stays_one_through_a_retry(bench):
    starter = bench.ws.actor
    run = ask(bench, f'approvers = ["{starter}", "dba", "lead"]\nstarter_may_approve = false')
    for answer in (approve_run, reject_run):
        with pytest.raises(NotAllowed, match="may answer, not ci"):
            answer(as_person(bench, "ci"), run.id)
    reject_run(bench.ws, run.id)
    again = retry_run(as_person(bench, "dba"), run.id)
    bench.settle()
    for name in (starter, "dba"):
        with pytest.raises(NotAllowed, match="started this run"):
            approve_run(as_person(bench, name), again.id)
    approve_run(as_person(bench, "lead"), again.id)
    bench.settle()
    assert bench.states() == ["failed", "succeeded"]


def test_so_does_one_whose_run_never_began(bench):
    deploy(bench.ws, flow_of_steps(ASK + "starter_may_approve = false", SHIP))
    bench.add(flow="f", manual=True)
    run = stop_run(bench.ws, run_now(bench.ws, "job", ["what=mine"]).id)
    again = retry_run(as_person(bench, "dba"), run.id)
    bench.settle()
    with pytest.raises(NotAllowed, match="started this run"):
        approve_run(bench.ws, again.id)


def test_no_retry_goes_into_a_branch_that_was_left_out(bench):
    run = run_steps(
        bench, ASK, SHIP, 'name = "aside"\nneeds = []\nrun = "true"', start_step="aside"
    )
    again = retry_run(bench.ws, run.id, "aside")
    bench.settle()
    for each in (run, again):
        with pytest.raises(BadInput, match="left step ship out"):
            retry_run(bench.ws, each.id, "ship")


def test_questions_of_branches_and_called_flows_are_answered_through_the_outer_run(bench):
    deploy(bench.ws, flow_of_steps('name = "deep"\napprove = "Deep?"').replace('"f"', '"inner"'))
    run = run_steps(bench, 'flow = "inner"', 'name = "near"\napprove = "Near?"\nneeds = []')
    assert [each.text for each in questions_of(bench.ws, run)] == ["Deep?", "Near?"]
    assert {event.run_id for event in bench.events("approval")} == {run.id}
    with pytest.raises(BadInput, match="name one"):
        approve_run(bench.ws, run.id)
    approve_run(bench.ws, run.id, step="near")
    approve_run(bench.ws, run.id)
    bench.settle()
    assert bench.states(None) == ["succeeded", "succeeded"]
