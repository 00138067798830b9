"""What steps side by side see, save and hold. tests/planner has the order in which they go."""

import json

import pytest

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.workspace.flows.progress import steps_of
from scheduler_tui.workspace.runs.actions import resume_run, retry_run, stop_run
from scheduler_tui.workspace.runs.output import OutputReader, output_tail
from scheduler_tui.workspace.team.pools import list_pools, set_pool
from tests.support.bench import GATED
from tests.support.flows import deploy, flow_of_steps, run_steps
from tests.support.passes import DryHost


def step(name, command="true", *lines):
    return "\n".join((f'name = "{name}"', f"run = {json.dumps(command)}", *lines))


def noted(name, *lines, then="true"):
    return step(name, f'echo "{name}$DATA_item" >> log; {then}', *lines)


def log(bench):
    return sorted((bench.folder / "log").read_text().split())


def states(bench, run):
    return [view.state for view in steps_of(bench.ws, bench.ws.store.runs.get(run.id))]


def retried(bench, run, from_step=None):
    (bench.folder / "log").write_text("")
    again = retry_run(bench.ws, run.id, from_step)
    bench.settle()
    return bench.ws.store.runs.get(again.id)


@pytest.fixture
def host(bench):
    made = []

    def add(name):
        made.append(DryHost(bench.ws.store.location, bench.folder, bench.clock, name))
        return made[-1]

    yield add
    for each in made:
        each.ws.close()


def test_a_step_sees_what_the_steps_that_it_needs_saved_whichever_ended_last(bench):
    run = run_steps(
        bench,
        step("left", "until [ -e right ]; do sleep 0.02; done; echo L", 'save_as = "r"'),
        step("right", "echo R", 'save_as = "r"', "needs = []"),
        step("after-right", 'echo "1$DATA_r_output" >> log; touch right'),
        step("after-left", 'echo "2$DATA_r_output" >> log', 'needs = "left"'),
        step("join", 'echo "3$DATA_r_output" >> log', 'needs = ["after-left", "after-right"]'),
    )
    assert (run.state, log(bench)) == ("succeeded", ["1R", "2L", "3R"])
    assert run.variables["r"]["output"] == "R"


def test_the_run_has_the_failed_steps_code_and_output_and_not_the_cleanups(bench):
    run = run_steps(
        bench,
        step("load", "echo no room; exit 7", 'save_as = "load"'),
        step("tidy", 'echo "after $DATA_load_exit_code"', 'when = "always"'),
        step("publish"),
    )
    assert (run.state, run.exit_code, run.error) == ("failed", 7, "step load: exit code 7")
    assert states(bench, run) == ["failed", "succeeded", "not_reached"]
    assert output_tail(bench.ws, run.id) == "no room\n"
    assert bench.output(run) == "no room\n--- step tidy ---\nafter 7\n"
    assert b"".join(OutputReader(bench.ws, run.id, "tidy").read()) == b"after 7\n"


def test_a_stop_lets_the_cleanup_run_and_a_second_ends_it(bench):
    deploy(bench.ws, flow_of_steps(step("a", GATED), noted("b", 'when = "always"', then=GATED)))
    bench.add(flow="f", now=True)
    bench.step_until(lambda: bench.loop.running)
    (run,) = bench.runs()
    stop_run(bench.ws, run.id)
    bench.step_until((bench.folder / "log").exists)
    assert states(bench, run) == ["cancelled", "running"]
    stop_run(bench.ws, run.id)
    bench.settle()
    assert (bench.states(), states(bench, run)) == (["cancelled"], ["cancelled", "cancelled"])


@pytest.mark.parametrize("printed", ["c\\n\\nb a\\r\\n", '["c", "b a"]'])
def test_items_come_from_lines_or_json_and_results_are_in_their_order(bench, printed):
    wait_for_the_other = '[ "$DATA_item" = c ] && until [ -e b ]; do sleep 0.02; done; touch b'
    run = run_steps(
        bench,
        step("list", f"printf '{printed}'", 'save_as = "found"'),
        step(
            "each",
            f'{wait_for_the_other}; echo "<$DATA_item>"',
            *('for_each = "{found.output}"', 'save_as = "all"'),
        ),
    )
    assert [each["output"] for each in run.variables["all"]] == ["<c>", "<b a>"]
    assert "--- step each, item 2 'b a' ---\n<b a>\n" in bench.output(run)


def test_a_retry_repeats_only_the_items_that_failed_and_keeps_the_others_results(bench):
    fails = 'echo "$DATA_item"; [ -e mended ] || [ "$DATA_item" != 2 ]'
    run = run_steps(
        bench,
        noted("first"),
        noted("each", "for_each = [1, 2, 3]", 'save_as = "all"', then=fails),
        noted("last"),
        noted("aside", 'needs = "first"'),
    )
    assert run.error == "step each: 1 of 3 items failed; item 2, '2': exit code 1"
    assert (run.exit_code, output_tail(bench.ws, run.id)) == (1, "2\n")
    (bench.folder / "mended").touch()
    again = retried(bench, run)
    assert (again.state, log(bench)) == ("succeeded", ["each2", "last"])
    assert [each["output"] for each in again.variables["all"]] == ["1", "2", "3"]

    with pytest.raises(Conflict, match="has not failed"):
        retry_run(bench.ws, again.id)
    assert retried(bench, again, "each").state == "succeeded"
    assert log(bench) == ["each1", "each2", "each3", "last"]


def test_an_item_gets_the_whole_list_only_if_its_step_names_it(bench):
    shown = 'env | grep -o "^DATA_[j]ob_[a-z]*" >> log'
    each = 'for_each = "{job.files}"'
    data = {"job": {"files": "a", "owner": "x"}}
    run_steps(bench, step("a", shown, each), step("b", f": job; {shown}", each), data=data)
    assert log(bench) == ["DATA_job_files", "DATA_job_owner", "DATA_job_owner"]


def test_an_if_that_names_the_item_is_for_each_item(bench):
    test = "if = { item = { ge = 2 } }"
    run = run_steps(bench, noted("n", "for_each = [1, 2, 10]", test, 'save_as = "all"'))
    assert log(bench) == ["n10", "n2"]
    assert [each is None for each in run.variables["all"]] == [True, False, False]


@pytest.mark.parametrize(
    ("value", "cause"), [(3, "must be a list"), ([0] * 10_001, "over the limit of 10,000")]
)
def test_what_cannot_be_gone_through_fails_the_step(bench, value, cause):
    run = run_steps(bench, step("each", "true", 'for_each = "{x}"'), data={"x": value})
    assert run.state == "failed"
    assert cause in run.error


def test_parallel_steps_share_one_slot_and_one_with_its_own_pool_takes_its_own(bench, host):
    here = host("here")
    set_pool(bench.ws, "db", 2)
    shared = [step(name, "true", "needs = []") for name in "ab"]
    own = step("c", "true", 'needs = ["a", "b"]', "for_each = [1, 2, 3]", 'pool = "db"')
    deploy(bench.ws, flow_of_steps(*shared, own))
    bench.add(flow="f", now=True, pool="one")
    bench.add("other", now=True, pool="one")
    assert [(each.run_id, each.step) for each in here.work()] == [(1, 0), (1, 1)]
    here.end()
    assert {(each.run_id, each.item) for each in here.work()} == {(1, 1), (1, 2), (2, 0)}
    assert [(p.name, p.in_use, p.waiting) for p in list_pools(bench.ws)] == [
        ("db", 2, 1),
        ("one", 1, 0),
    ]
    here.end()
    assert [each.item for each in here.work()] == [3]


def test_a_step_with_a_host_goes_there_and_the_next_comes_back(bench, host):
    a, b = host("a"), host("b")
    nowhere = step("never", "true", 'host = "gone"', "if = { is_test = true }")
    each = step("each", "true", 'for_each = ["b"]', 'host = "{item}"')
    deploy(bench.ws, flow_of_steps(step("first"), nowhere, each, step("last")))
    bench.add(flow="f", now=True)
    for working, idle, expected in ((a, b, 0), (b, a, 2), (a, b, 3)):
        assert expected == 0 or not idle.work()
        assert [attempt.step for attempt in working.work()] == [expected]
        working.end()
        working.work()
    assert bench.states() == ["succeeded"]


def test_a_wait_in_one_branch_keeps_the_turn_and_can_be_resumed(bench, host):
    here = host("here")
    deploy(bench.ws, flow_of_steps('wait_for = "1h"', step("b", "true", "needs = []")))
    bench.add(flow="f", every="1m")
    for _ in range(2):
        bench.clock.advance(minutes=1)
        here.work()
    assert bench.states() == ["running", "skipped"]
    resume_run(bench.ws, 1)
    here.work()
    assert states(bench, bench.runs()[0]) == ["succeeded", "running"]


def deploy_called(bench, *steps, name="inner", head=""):
    deploy(bench.ws, flow_of_steps(*steps, head=head).replace('"f"', f'"{name}"', 1))


@pytest.mark.smoke
def test_a_called_flow_gets_its_inputs_and_a_retry_goes_on_inside_it(bench):
    fails = 'echo "$DATA_region $DATA_day"; [ -e mended ] || [ "$DATA_item" = a ]'
    deploy_called(
        bench, noted("x"), noted("y", 'save_as = "y"', then=fails), head="[inputs.region]"
    )
    call = 'flow = "inner"\nfor_each = ["a", "b"]\ndata = { day = "{item}!" }\nsave_as = "all"'
    run = run_steps(bench, call, noted("z"), set=["region=eu"], pool="one")
    assert run.error.endswith("of flow inner: step y: exit code 1")
    assert [each.in_inbox for each in bench.runs(None)] == [True, False, False]
    assert len(bench.events("failed")) == 1
    with pytest.raises(Conflict, match="retry run 1, which called"):
        retry_run(bench.ws, 3)
    (bench.folder / "mended").touch()
    again = retried(bench, run)
    assert (again.state, log(bench)) == ("succeeded", ["yb", "z"])
    outputs = [each["variables"]["y"]["output"] for each in again.variables["all"]]
    assert outputs == ["eu a!", "eu b!"]


@pytest.mark.parametrize("ending", ["cancelled", "timed_out"])
def test_a_stop_or_a_timeout_reaches_the_called_flow_and_waits_for_its_cleanup(bench, ending):
    deploy_called(bench, 'wait_for = "3d"', noted("inner", 'when = "always"'))
    run = run_steps(bench, 'flow = "inner"\ntimeout = "1h"', noted("outer", 'when = "always"'))
    assert bench.states(None) == ["running", "waiting"]
    bench.restart_loop()
    if ending == "cancelled":
        stop_run(bench.ws, run.id)
    bench.settle(hours=ending == "timed_out")
    assert bench.states(None) == [ending, "cancelled"]
    assert (bench.folder / "log").read_text().split() == ["inner", "outer"]


def test_flows_that_call_each_other_are_refused(bench):
    deploy(bench.ws, flow_of_steps(step("a")))
    deploy_called(bench, 'flow = "f"')
    with pytest.raises(BadInput, match=r"step 1: flow: .* cycle: f calls inner calls f"):
        deploy(bench.ws, flow_of_steps('flow = "inner"'))


def test_a_deploy_warns_of_a_result_that_a_step_cannot_see(ws):
    steps = step("a", "true", 'save_as = "rows"'), step("b", "echo $DATA_rows_output", "needs = []")
    assert deploy(ws, flow_of_steps(*steps)).warnings == [
        "step 2 (b): rows is saved by step a, which this step does not need"
    ]
