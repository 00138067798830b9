from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings

from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.fields.spec_input import build_spec
from scheduler_tui.workspace.schedules.edits import edit_schedule
from scheduler_tui.workspace.schedules.enable import delete_schedule
from screens.form.draft import Draft
from screens.form.layout import sections_of
from screens.form.validation import read
from tests.support.app.form import filling_in
from tests.support.app.seeded import ORIGIN, add
from tests.support.clock import utc
from tests.support.samples.specs import typed_schedules

sharing_a_store = settings(
    max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@sharing_a_store
@given(typed=typed_schedules)
def test_saving_any_schedule_untouched_changes_nothing(ws, clock, typed):
    clock.advance(microseconds=250)
    schedule = add(ws, **typed)
    clock.advance(seconds=1)
    draft = Draft(ws, ORIGIN, "edit", schedule)
    for fold in ("fold.policies", "fold.job"):
        draft.set(fold, "open")
    for _, rows in sections_of(draft):
        for row in rows:
            assert row.draw(58, row.caret())
    reading = read(draft)
    assert (reading.errors, draft.dirty) == ({}, False)
    assert edit_schedule(ws, schedule.id, reading.typed, ORIGIN, seen=schedule) == schedule
    delete_schedule(ws, schedule.id)


@sharing_a_store
@given(typed=typed_schedules)
def test_the_rows_say_all_of_any_schedule(ws, typed):
    """Typed into an empty form, they make the same schedule."""
    spec = build_spec(typed, ws.now(), ORIGIN)
    retyped = Draft(ws, replace(ORIGIN, lang=None), "new")
    retyped.values = Draft(ws, ORIGIN, "new", spec=spec).saved
    retyped.build("cron.0")
    reading = read(retyped)
    assert (reading.errors, reading.spec) == ({}, spec)


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        ({"cron": "*/5 * * * *"}, ["[Minutes]"]),
        ({"cron": "15 * * * *"}, ["[Hourly]"]),
        ({"daily": "9:00,17:30"}, ["[Daily]", "09:00, 17:30"]),
        ({"weekly": "mon,sun"}, ["[Weekly]", "✓Mon  ·Tue", "✓Sun"]),
        ({"monthly": "1,L"}, ["[Monthly]", "1, last"]),
        ({"every": "1 month"}, ["[Interval]", "1 month"]),
        ({"at": "2027-10-31T01:30Z"}, ["[Once]", "2027-10-31T02:30:00+01:00"]),
        ({"cron": ["@reboot", "0 6 * * 1#1"]}, ["[Advanced]", "@reboot", "0 6 * * 1#1"]),
    ],
    ids=str,
)
async def test_a_schedule_reopens_in_its_builder(ws, rule, shown):
    schedule = add(ws, "job", command="cd /srv\nmake", data={"a": {"b": 1}}, **rule)
    async with filling_in(ws, "edit", schedule) as user:
        for words in (*shown, "cd /srv", "     make", '{"a": {"b": 1}}', "No coming run changes"):
            assert words in user.text
        await user.press(*["down"] * 12, "ctrl+s")
        assert user.saved == schedule
        assert "Nothing changed" in user.toast
    assert ws.store.changes.count(ChangeFilter(schedule_id=schedule.id)) == 1


async def test_an_edit_shows_what_it_does_to_coming_runs(ws):
    async with filling_in(ws, "edit", add(ws, "job", weekly="mon,tue")) as user:
        assert "Once" not in user.line_with("[Repeat]")
        await user.fill(weekly="26")
        assert "Sat 27 Mar 09:00" in user.line_with("+ adds 1 run")
        assert "Tue 30 Mar 09:00" in user.line_with("- drops 1 run")
        await user.fill(weekly="26", time="10")
        assert "Mon 29 Mar 09:00 → 10:00" in user.line_with("~ moves 2 runs")


async def test_a_time_stays_as_it_reads_when_the_zone_changes(ws):
    async with filling_in(ws, "edit", add(ws, "job", at="2027-04-01 09:00")) as user:
        await user.fill(zone="utc")
        await user.press("ctrl+s")
        assert user.saved.spec.when.at == utc("2027-04-01 09:00")


async def test_variables_stay_masked_until_asked(ws):
    schedule = add(ws, "job", daily="9", var=["TOKEN=hunter2", "OLD=x"])
    async with filling_in(ws, "edit", schedule) as user:
        await user.go_to("fold.job")
        assert "TOKEN" in user.line_with("Job settings")
        await user.unfold("job")
        await user.fill(var_0="3")
        assert "hunter" not in user.text
        await user.press("ctrl+y")
        assert "hunter" not in user.text
        assert "TOKEN=hunter23" in user.app.clipboard
        await user.press("escape")
        await user.press("ctrl+r")
        assert "TOKEN=hunter23" in user.text
        await user.press("down", "ctrl+u", "ctrl+s")
        assert user.saved.spec.job.var == {"TOKEN": "hunter23"}


async def test_a_duplicate_gets_a_free_name_and_may_change_kind(ws):
    original = add(ws, "job", daily="9", count="3", timeout="1m")
    add(ws, "job-copy", daily="9")
    async with filling_in(ws, "duplicate", original) as user:
        assert not user.form.unsaved
        await user.fill(mode="o")
        await user.press("ctrl+s")
        assert (user.saved.name, user.saved.kind) == ("job-copy-2", "once")
        assert user.saved.spec.policy == original.spec.policy


async def test_a_duplicate_of_a_past_time_starts_in_an_hour(ws, clock):
    original = add(ws, "job", at="now")
    clock.advance(days=1)
    async with filling_in(ws, "duplicate", original) as user:
        await user.press("ctrl+s")
        assert user.saved.spec.when.at == clock.now + timedelta(hours=1)


async def test_a_save_over_an_unseen_change_is_refused_and_loses_no_typing(ws):
    async with filling_in(ws, "edit", add(ws, "job", daily="9", command="date")) as user:
        await user.fill(command=" -u", data_0="a=1")
        theirs = {"command": "date -R", "timeout": "5m", "daily": "10"}
        current = edit_schedule(replace(ws, actor="dba"), "job", theirs, ORIGIN)
        await user.refresh()
        await user.press("ctrl+s")
        assert ws.store.schedules.get(current.id) == current
        assert "dba changed job" in user.text
        assert "+ date -R" in user.text
        assert "you changed this too" in user.line_with("│  command")
        await user.press("escape")
        assert "date -u" in user.text
        assert "Daily at 10:00" in user.text
        edit_schedule(replace(ws, actor="dba"), "job", {"retries": "2"}, ORIGIN)
        await user.press("ctrl+s")
        await user.press("y")
        spec = user.saved.spec
    assert (spec.command, spec.data, spec.when) == ("date -u", {"a": "1"}, current.spec.when)
    assert spec.policy == replace(current.spec.policy, retries=2)


async def test_what_was_deleted_meanwhile_can_be_saved_as_new(ws):
    schedule = add(ws, "job", daily="9", command="date")
    async with filling_in(ws, "edit", schedule) as user:
        await user.fill(command=" -u")
        delete_schedule(replace(ws, actor="dba"), "job")
        await user.press("ctrl+s")
        assert "dba deleted job" in user.text
        await user.press("y")
        assert (user.saved.name, user.saved.spec.command) == ("job", "date -u")
        assert user.saved.id != schedule.id
