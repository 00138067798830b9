import pytest

from scheduler_tui.errors import BadInput, Conflict, NotFound
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.flows.document_reader import BadFlow
from scheduler_tui.model.flows.inputs import MissingInputs
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.workspace.flows.catalog import versions_of
from scheduler_tui.workspace.flows.deploys import remove_flow, roll_back
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.enable import delete_schedule, turn_off
from scheduler_tui.workspace.team.environments import add_environment, edit_environment
from tests.support.clock import utc
from tests.support.flows import deploy, flow_of_steps

OWN = "f/default/own"
NEEDS_REGION = "[inputs.region]\nrequired = true"


def saying(word, head=""):
    return flow_of_steps(f'run = "printf {word}"', head=head)


def with_own(timing, word="a", head=""):
    return saying(word, head) + f'[[schedules]]\nname = "own"\nzone = "UTC"\n{timing}'


def outcomes(done):
    return [each.outcome for each in done.schedules]


def changes(ws):
    return ws.store.changes.count(ChangeFilter())


def test_only_changed_content_makes_a_version(ws):
    add_environment(ws, "staging")
    assert deploy(ws, with_own('every = "1h"')).version == 1
    before = changes(ws)
    assert outcomes(deploy(ws, "# a comment\n" + with_own('every = "1h"'))) == ["unchanged"]
    assert changes(ws) == before
    assert deploy(ws, saying("b"), "staging").version == 2
    assert deploy(ws, saying("b")).version == 2
    assert [each.number for each in versions_of(ws, "f")] == [2, 1]


def test_a_schedule_follows_or_is_pinned(bench):
    add_environment(bench.ws, "staging")
    deploy(bench.ws, saying("one"))
    bench.add("follows", flow="f", every="1h")
    bench.add("pinned", flow="f", every="1h", pin="v1")
    deploy(bench.ws, saying("two"))
    deploy(bench.ws, saying("three"), "staging")
    bench.settle(hours=1)
    assert [bench.output(run) for run in bench.runs(None)] == ["two", "one"]
    with pytest.raises(NotFound, match="version 3 of f has never been deployed in default"):
        bench.edit("pinned", pin=3)


def test_each_rollback_goes_one_further_back(ws):
    for word in "abc":
        deploy(ws, saying(word))
    assert [roll_back(ws, "f").version for _ in range(2)] == [2, 1]
    with pytest.raises(Conflict, match="no version in default before 1"):
        roll_back(ws, "f")
    assert roll_back(ws, "f", to=3).version == 3


def test_data_is_typed_and_checked_when_it_is_saved(bench):
    inputs = "\n".join(
        f'{kind}.type = "{kind}"' for kind in ("number", "boolean", "date", "object")
    )
    deploy(bench.ws, saying("a", f"[inputs]\n{inputs}\ntext.required = true"))
    values = ["number=1.5", "boolean=Yes", "date=5 Mar 2027 2pm", 'object={"a": 1}', "text=007"]
    assert bench.add(flow="f", every="1h", set=[*values, "other=1"]).spec.data == {
        "number": 1.5,
        "boolean": True,
        "date": "2027-03-05T14:00:00Z",
        "object": {"a": 1},
        "text": "007",
        "other": "1",
    }
    for value in ("number=1,5", "number=nan", "boolean=maybe", "date=soon", "object=[1]"):
        with pytest.raises(BadInput, match=rf"data\.{value.partition('=')[0]}: "):
            bench.edit(set=[value])
    with pytest.raises(MissingInputs, match="flow f needs text"):
        bench.edit(set=["text="])
    with pytest.raises(NotFound, match="no flow 'g' is deployed"):
        bench.edit(flow="g")


def test_a_deploy_that_needs_more_holds_the_schedule(bench):
    deploy(bench.ws, saying("a"))
    bench.add(flow="f", every="1h")
    for _ in range(2):
        deploy(bench.ws, saying("b", NEEDS_REGION))
    bench.settle(hours=2)
    assert (bench.status(), bench.schedule().held) == ("held", "version 2 needs region")
    assert (bench.runs(), len(bench.events("held"))) == ([], 1)
    with pytest.raises(MissingInputs):
        run_now(bench.ws, "job")
    assert run_now(bench.ws, "job", ["region=eu"]).state == "queued"
    assert bench.edit(description="other edits are allowed").held
    edit_environment(bench.ws, "default", var=["region=eu"])
    assert bench.status() == "active"
    edit_environment(bench.ws, "default", unset_var=["region"])
    assert bench.status() == "held"
    roll_back(bench.ws, "f")
    assert bench.status() == "active"


def test_without_its_flow_a_schedule_stops_and_a_deploy_rearms_it(bench):
    deploy(bench.ws, with_own('daily = "09:00"'))
    bench.add(flow="f", every="1m")
    remove_flow(bench.ws, "f")
    for _ in range(10):
        bench.settle(minutes=1)
    assert (bench.status(), bench.status(OWN)) == ("stopped", "deleted")
    assert "no flow 'f' is deployed" in bench.runs()[0].error
    own = bench.schedule(OWN).id
    deploy(bench.ws, with_own('daily = "09:00"'))
    assert (bench.status(), bench.status(OWN), bench.schedule(OWN).id) == ("active", "active", own)


def test_own_schedules_follow_the_file_and_keep_their_id_grid_and_off(bench):
    deploy(bench.ws, with_own('every = "1h"'))
    first = bench.schedule(OWN)
    bench.clock.advance(minutes=20)
    assert outcomes(deploy(bench.ws, with_own('every = "1h"\nretries = 2'))) == ["changed"]
    assert bench.schedule(OWN).next_at == first.next_at
    turn_off(bench.ws, OWN)
    deploy(bench.ws, with_own('cron = "0 9 * * *"'))
    assert (bench.schedule(OWN).id, bench.status(OWN)) == (first.id, "off")
    for change in (lambda: bench.edit(OWN, every="2h"), lambda: delete_schedule(bench.ws, OWN)):
        with pytest.raises(Conflict, match="comes from the file of flow f"):
            change()
    assert outcomes(deploy(bench.ws, with_own('at = "18:00"'))) == ["removed", "created"]
    assert outcomes(deploy(bench.ws, saying("a"))) == ["removed"]


@pytest.mark.parametrize(
    ("timing", "head", "reason"),
    [
        ('cron = ""', "", "Cron is not set"),
        ('every = "1h"', NEEDS_REGION, "version 1 needs region"),
    ],
)
def test_an_own_schedule_can_be_held(bench, timing, head, reason):
    assert [each.held for each in deploy(bench.ws, with_own(timing, head=head)).held] == [reason]
    assert len(bench.events("held")) == 1
    deploy(bench.ws, with_own('every = "1h"'))
    assert bench.status(OWN) == "active"


@pytest.mark.parametrize("timing", ["at = 2027-03-01T13:00:00Z", 'at = "13:00"', 'in = "1h"'])
def test_an_own_one_time_schedule_fires_once(bench, timing):
    deploy(bench.ws, with_own(timing))
    bench.settle(hours=1)
    for word in "bc":
        assert outcomes(deploy(bench.ws, with_own(timing, word))) == ["unchanged"]
        bench.settle(days=2)
    assert bench.states(None) == ["succeeded"]
    assert outcomes(deploy(bench.ws, with_own('at = "2027-04-01"'))) == ["created"]
    assert bench.schedule(OWN).next_at == utc("2027-04-01")


def test_a_time_that_has_passed_stops_neither_a_rollback_nor_a_promotion(bench):
    add_environment(bench.ws, "live")
    old = with_own('at = "2027-03-01 13:00"')
    deploy(bench.ws, old)
    bench.settle(hours=1)
    deploy(bench.ws, with_own('at = "2027-04-01"'))
    bench.clock.advance(days=1)
    assert outcomes(roll_back(bench.ws, "f")) == ["removed", "unchanged"]
    assert outcomes(deploy(bench.ws, old, "live")) == ["passed"]
    bench.settle(days=60)
    assert bench.states(None) == ["succeeded"]


def test_a_bad_deploy_names_each_mistake_and_changes_nothing(ws):
    deploy(ws, with_own('every = "1h"'))
    before = changes(ws)
    text = (
        flow_of_steps('wait_for = "400d"', 'remind = { in = "1h", env = "nowhere" }')
        + '[[schedules]]\nname = "fine"\nevery = "1h"\n'
        + '[[schedules]]\nname = "past"\nat = "2020-01-01"\n'
        + '[[schedules]]\nname = "mangled"\ncron = "61 * * * *"\n'
    )
    with pytest.raises(BadFlow) as raised:
        deploy(ws, text)
    places = [problem.partition(":")[0] for problem in raised.value.problems]
    assert places == ["step 1", "step 2", "schedule 2 (past)", "schedule 3 (mangled)"]
    assert (changes(ws), len(versions_of(ws, "f"))) == (before, 1)
    assert [each.name for each in ws.store.schedules.find(ScheduleFilter())] == [OWN]


def test_a_destructive_flow_needs_a_reason_in_a_protected_environment(bench):
    ws, text = bench.ws, with_own('every = "1h"', head="destructive = true")
    add_environment(ws, "live", protected=True)
    with pytest.raises(BadInput, match="give a reason"):
        deploy(ws.noting("CHG-1", None), text, "live")
    deploy(ws.noting("CHG-1", "clean-up"), text, "live")
    with pytest.raises(BadInput, match="give a reason"):
        run_now(ws.noting("CHG-2", None), "f/live/own")


def test_likely_slips_are_warnings(ws):
    steps = 'run = "echo {region}"', 'run = ["sh", "-c", "{region}"]', 'run = ["echo", "{regon}"]'
    assert deploy(ws, flow_of_steps(*steps, head=NEEDS_REGION)).warnings == [
        'step 1: shell text is left as it is; write "$DATA_region" for {region}',
        "step 2: this hands data to a shell as code; write run as shell text that reads $DATA_*",
        "step 3: regon is not an input or a saved result; did you mean region?",
    ]
