from dataclasses import replace
from datetime import timedelta

import pytest

from scheduler_tui.errors import NotAllowed, NotFound
from scheduler_tui.model.alerts.rule import DeliveryFilter
from scheduler_tui.model.team.people import Person
from scheduler_tui.workspace.alerts.mutes import (
    list_mutes,
    mute_everything,
    mute_schedules,
    unmute_schedules,
)
from scheduler_tui.workspace.alerts.rule_edits import edit_rule
from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.history import last_own_change, undo
from scheduler_tui.workspace.team.environments import add_environment
from tests.support.alerts import rule

YEARLY = "0 0 1 1 *"
HOUR = timedelta(hours=1)


def ends(ws):
    return {each.subject: each.mute.ends_at - ws.now() for each in list_mutes(ws)}


def test_several_are_muted_all_or_none_and_each_change_can_be_undone(bench):
    ws = bench.ws
    for name in "ab":
        bench.add(name, cron=YEARLY)
    with pytest.raises(NotFound):
        mute_schedules(ws, ["a", "nothing"], ws.now() + HOUR)
    assert ends(ws) == {}
    mute_schedules(ws, ["a", "b"], ws.now() + HOUR)
    mute_schedules(ws, ["a"], ws.now() + 2 * HOUR)
    assert ends(ws) == {"a": 2 * HOUR, "b": HOUR}
    undo(ws, last_own_change(ws))
    unmute_schedules(ws, ["b"])
    assert ends(ws) == {"a": HOUR}
    undo(ws, last_own_change(ws))
    assert ends(ws) == {"a": HOUR, "b": HOUR}


def test_a_mute_stops_only_messages_and_a_streak_is_told_of_after_it(bench):
    def fail_both():
        earlier = ws.store.deliveries.count(DeliveryFilter())
        for name in "ab":
            run_now(ws, name)
        bench.settle()
        new = ws.store.deliveries.find(DeliveryFilter())[::-1][earlier:]
        return sorted((each.rule_id, each.event["schedule"]) for each in new)

    ws = bench.ws
    for name in "ab":
        bench.add(name, cron=YEARLY, command="false")
    rule(bench, on="failed", mail="ops")
    rule(bench, on="failed", after_failures=2, mail="boss")
    rule(bench, on="failed", schedule="a", command="true")
    mute_everything(ws, ws.now() + HOUR)
    mute_schedules(ws, ["a"], ws.now() + 2 * HOUR)
    assert fail_both() == []
    bench.clock.now += HOUR
    assert fail_both() == [(1, "b"), (2, "b")]
    bench.clock.now += HOUR
    assert fail_both() == [(1, "a"), (1, "b"), (2, "a")]
    assert [run.name for run in bench.runs(None)].count("rule 3") == 3


def test_a_member_of_one_environment_mutes_and_hears_only_that(bench):
    ws, until = bench.ws, bench.ws.now() + HOUR
    add_environment(ws, "staging")
    bench.add("theirs", cron=YEARLY, env="staging")
    bench.add("ours", cron=YEARLY)
    with ws.transaction():
        ws.store.people.add(Person(name="dev", role="member", environments=("staging",)))
    dev = replace(ws, actor="dev")
    own = add_rule(
        dev, draft_rule(dev, {"on": "lost", "env": "staging", "mail": "x"}, bench.origin)
    )
    for refused in (
        lambda: mute_schedules(dev, ["theirs", "ours"], until),
        lambda: mute_everything(dev, until),
        lambda: edit_rule(dev, own.id, {"env": ""}, bench.origin),
    ):
        with pytest.raises(NotAllowed):
            refused()
    assert ends(ws) == {}
    mute_schedules(dev, ["theirs"], until)
    assert ends(ws) == {"theirs": HOUR}
