import json
from dataclasses import replace

import pytest

from scheduler_tui.errors import BadInput, NotAllowed, NotFound
from scheduler_tui.model.alerts.rule import DeliveryFilter
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.fields.masks import mask_url
from scheduler_tui.model.team.people import Person
from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule, remove_rule
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.reminders import book_reminder
from tests.support.alerts import rule
from tests.support.flows import deploy, flow_of_steps

YEARLY = "0 0 1 1 *"


def messages(bench, key="kind"):
    return [each.event[key] for each in bench.ws.store.deliveries.find(DeliveryFilter())[::-1]]


def play(bench, results):
    """Runs `job` once for each letter: F fails, and S succeeds."""
    for result in results:
        run_now(bench.ws, "job", {"code": int(result == "F")})
        bench.settle(seconds=1)


@pytest.fixture
def job(bench):
    return bench.add(cron=YEARLY, command="exit $DATA_code")


def test_a_plain_rule_hears_each_failure_of_its_own_schedule(bench, job):
    bench.add("other", now=True, command="false")
    rule(bench, on="Failed, back-to-normal", schedule="job", mail="ops")
    play(bench, "FFSS")
    assert messages(bench) == ["failed", "failed", "back_to_normal"]


def test_after_failures_tells_of_a_streak_once_and_of_its_end(bench, job):
    rule(bench, on="failed,back_to_normal", after_failures=3, mail="ops")
    play(bench, "FFSFFFFFSFFF")
    assert messages(bench) == ["failed", "back_to_normal", "failed"]
    assert messages(bench, "streak") == [3, 5, 3]


def test_a_streak_that_is_older_than_the_rule_is_told_of(bench, job):
    play(bench, "FFF")
    rule(bench, on="failed", after_failures=2, mail="ops")
    rule(bench, on="back_to_normal", after_failures=2, mail="ops")
    play(bench, "FFSFS")
    assert messages(bench) == ["failed", "back_to_normal"]


def test_if_output_and_a_schedule_that_keeps_no_log(bench):
    bench.add(cron=YEARLY, command='printf %s "$DATA_say"', log=False)
    rule(bench, on="succeeded", if_output=True, mail="ops")
    for words in ("", "hello", ""):
        run_now(bench.ws, "job", {"say": words})
        bench.settle()
    assert messages(bench, "output") == ["hello"]
    assert bench.events("succeeded") == []


def test_a_command_gets_the_event_as_data_and_not_as_shell_text(bench):
    name = "a'; touch hacked #$(touch hacked)"
    bench.add(name, now=True, command="echo 'no space'; exit 3")
    rule(bench, on="failed", command='echo "$DATA_event_schedule"; cp "$SCHEDULER_DATA" data')
    bench.settle()
    failed, called = bench.runs(None)
    assert (called.cause, called.name, called.parent_run) == ("event", "rule 1", failed.id)
    assert bench.output(called) == name + "\n"
    event = json.loads((bench.folder / "data").read_text())["event"]
    assert (event["kind"], event["exit_code"], event["output"]) == ("failed", 3, "no space\n")
    assert not (bench.folder / "hacked").exists()


def test_a_rules_failing_command_sets_off_only_messages(bench, job):
    rule(bench, on="failed", command="exit 1")
    rule(bench, on="failed", command="exit 2")
    rule(bench, on="failed", mail="ops")
    play(bench, "F")
    assert bench.states(None) == ["failed"] * 3
    assert sorted(messages(bench, "schedule")) == ["job", "rule 1", "rule 2"]


def test_one_schedule_runs_after_another(bench, job):
    bench.add("next", cron=YEARLY, command="echo $DATA_event_schedule $DATA_own", set="own=1")
    bench.add("idle", cron=YEARLY, off=True)
    for name in ("next", "idle"):
        rule(bench, on="succeeded", schedule="job", run=name)
    play(bench, "FS")
    assert [bench.output(run) for run in bench.runs("next")] == ["job 1\n"]
    assert [(run.state, "it is off" in run.error) for run in bench.runs("idle")] == [
        ("skipped", True)
    ]


def test_a_rule_starts_a_flow(bench, job):
    with pytest.raises(NotFound):
        rule(bench, on="failed", flow="f")
    deploy(bench.ws, flow_of_steps('run = "echo $DATA_event_kind"'))
    rule(bench, on="failed", flow="f")
    play(bench, "F")
    assert bench.output(bench.runs(None)[-1]) == "failed\n"


def test_a_flow_that_needs_inputs_is_refused_with_a_way_round(bench):
    deploy(bench.ws, flow_of_steps('run = "true"', head="[inputs.account]\nrequired = true"))
    with pytest.raises(BadInput, match=r"needs account.*have the rule run the schedule") as refused:
        rule(bench, on="failed", flow="f")
    assert refused.value.field == "flow"


def test_a_rule_for_all_does_not_hear_the_schedule_that_it_runs(bench, job):
    bench.add("pager", cron=YEARLY, command="false")
    rule(bench, on="failed", run="pager")
    play(bench, "F")
    assert bench.states(None) == ["failed", "failed"]


def test_a_rule_does_not_act_on_a_reminder_that_it_led_to(bench, job):
    rule(bench, on="failed", command="true")
    play(bench, "F")
    book_reminder(bench.ws, bench.runs(None)[-1], {"in": "1m", "command": "false"})
    bench.settle(minutes=1)
    assert bench.states(None) == ["failed", "succeeded", "failed"]


@pytest.mark.parametrize(
    "links", [["aa"], ["ab", "ba"], ["ab", "bc", "ca"], ["*a", "ab"], ["ab", "*a"], ["*a", "*b"]]
)
def test_cycles_are_refused(bench, links):
    for name in "abc":
        bench.add(name, cron=YEARLY)
    *sound, closing = [
        {"on": "succeeded", "schedule": None if heard == "*" else heard, "run": run}
        for heard, run in links
    ]
    for typed in sound:
        rule(bench, **typed)
    with pytest.raises(BadInput, match="without end"):
        rule(bench, **closing)
    assert len(bench.ws.store.rules.all()) == len(sound)


def test_a_diamond_and_a_rerun_when_overdue_are_no_cycles(bench):
    for name in "abcd":
        bench.add(name, cron=YEARLY)
    for heard, run in ("ab", "ac", "bd", "cd"):
        rule(bench, on="succeeded", schedule=heard, run=run)
    assert rule(bench, on="overdue", schedule="a", run="a").id == 5


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"mail": "ops"}, "on"),
        ({"on": "exploded", "mail": "ops"}, "on"),
        ({"on": "loop_stopped", "schedule": "job", "mail": "ops"}, "on"),
        ({"on": "failed"}, "target"),
        ({"on": "failed", "mail": "ops", "command": "true"}, "target"),
        ({"on": "failed", "mail": "-oQ/tmp"}, "mail"),
        ({"on": "failed", "mail": "ops\nBcc: other"}, "mail"),
        ({"on": "failed", "mail": ","}, "mail"),
        ({"on": "failed", "url": "nosuch://s3cret"}, "url"),
        ({"on": "failed", "url": "http://[s3cret"}, "url"),
        ({"on": "failed", "mail": "ops", "after_failures": 0}, "after_failures"),
        ({"on": "succeeded", "mail": "ops", "after_failures": 2}, "after_failures"),
        ({"on": "failed", "mail": "ops", "schedule": " "}, "schedule"),
        ({"on": "failed", "mial": "ops"}, "mial"),
    ],
)
def test_bad_rules_are_refused_by_field(bench, job, typed, field):
    with pytest.raises(BadInput) as refusal:
        rule(bench, **typed)
    assert refusal.value.field == field
    assert "s3cret" not in str(refusal.value)
    assert bench.ws.store.rules.all() == []


def test_rule_changes_are_recorded_and_need_a_role(bench):
    ws = bench.ws
    first = rule(bench, on="failed,lost", mail="ops")
    assert rule(bench, on="lost,failed", mail=" ops ").id == first.id
    with ws.transaction():
        ws.store.people.add(Person(name=ws.actor, role="admin"))
        ws.store.people.add(Person(name="guest", role="viewer"))
    guest = replace(ws, actor="guest")
    with pytest.raises(NotAllowed):
        add_rule(guest, draft_rule(guest, {"on": "lost", "mail": "ops"}, bench.origin))
    with pytest.raises(NotAllowed):
        remove_rule(guest, first.id)
    remove_rule(ws, first.id)
    removal, addition = ws.store.changes.find(ChangeFilter())
    assert addition.after == removal.before == {"on": ["failed", "lost"], "mail": "ops"}


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://example.com", "https://example.com"),
        ("https://example.com/hooks/T0/s3cret?key=1", "https://example.com/***"),
        ("json://me:s3cret@example.com:81/", "json://***@example.com:81"),
        ("json://me:s3/cret@example.com", "json://***"),
        ("tgram://123:s3cret/42", "tgram://***"),
        ("ntfy://s3cret", "ntfy://***"),
        ("s3cret", "***"),
    ],
)
def test_only_a_urls_scheme_and_true_host_are_shown(url, shown):
    assert mask_url(url) == shown
