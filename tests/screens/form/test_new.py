from datetime import timedelta

import pytest

from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.fields.spec_fields import FIELD_NAMES, to_fields
from scheduler_tui.model.team.people import Person
from scheduler_tui.workspace.schedules.enable import delete_schedule
from scheduler_tui.workspace.team.environments import add_environment
from tests.support.app.form import filling_in
from tests.support.app.pilot import HOSTILE, LARGE, using
from tests.support.app.seeded import add
from tests.support.clock import utc

JOB = {"name": "job", "command": "true"}


@pytest.mark.smoke
async def test_ten_keys_besides_name_and_command_make_a_daily_job(ws):
    async with using(ws) as user:
        await user.press("n")
        await user.press(*"backup", "enter", *"date", "enter", "enter", *"02:30", "ctrl+s")
        assert user.app.screen is user.app.home
    spec = ws.store.schedules.named("backup").spec
    assert (spec.command, spec.when.cron, spec.when.zone) == (
        "date",
        ("30 2 * * *",),
        "Europe/Rome",
    )


@pytest.mark.parametrize("move", ["tab", "down"])
@pytest.mark.parametrize("command", ["find /tmp -empty", "curl --version", "./job now"])
async def test_a_command_typed_straight_after_the_name_is_the_command(ws, move, command):
    async with filling_in(ws) as user:
        await user.burst(*"job", move, *command, "ctrl+s")
        assert user.saved.spec.command == command


@pytest.mark.parametrize("width", [64, 80, 120])
async def test_advice_keeps_its_expression_on_one_line(ws, width):
    async with filling_in(ws, size=(width, 40)) as user:
        await user.fill(**JOB, mode="a")
        await user.press("down", "ctrl+u")
        await user.type("0 6 1-7 * 1")
        assert "'0 6 * * 1#1'" in user.text


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ({"repeat": "minutes", "interval": "10"}, {"cron": ["*/10 * * * *"]}),
        ({"repeat": "h", "minute": "15"}, {"cron": ["15 * * * *"]}),
        ({"repeat": "w", "time": "9 17:30"}, {"cron": ["0 9 * * 1-5", "30 17 * * 1-5"]}),
        ({"repeat": "w", "weekly": "2457"}, {"cron": ["0 9 * * 0,1,3"]}),
        ({"repeat": "mm", "monthly": "15, last"}, {"cron": ["0 9 15,L * *"]}),
        ({"mode": "i", "every": "90m"}, {"anchor": "2027-03-26T13:02:20Z"}),
        ({"mode": "n"}, {"at": "2027-03-26T13:02:20Z"}),
        ({"mode": "once"}, {"at": "2027-03-26T14:02:20Z"}),
        ({"mode": "o", "once": "m", "max_late": "1h"}, {"at": "2027-03-29T07:00:00Z"}),
        ({"mode": "o", "at": "tomorrow 9am", "zone": "tokyo"}, {"at": "2027-03-27T00:00:00Z"}),
        ({"mode": "a", "field_1": "6", "field_4": "first mon"}, {"cron": ["0 6 * * 1#1"]}),
        ({"mode": "a", "cron_1": "@reboot"}, {"cron": ["0 9 * * *", "@reboot"]}),
        ({"data_0": "a=1", "data_1": '{"b":[2]}'}, {"data": {"a": "1", "b": [2]}}),
    ],
    ids=str,
)
async def test_builders(ws, rows, expected):
    async with filling_in(ws) as user:
        await user.fill(name="j", command=":", **rows)
        await user.press("ctrl+s")
        assert to_fields(user.saved.spec).items() >= expected.items()


async def test_field_builders_and_the_expression_update_each_other(ws):
    async with filling_in(ws) as user:
        await user.fill(mode="a", cron_0="*/15 9-17 * * 5L")
        assert user.line_with("Minute").split()[-5:] == ["[every", "N]", "values", "range", "15"]
        assert "[range]" in user.line_with("Hour")
        assert "[nth]" in user.line_with("last fri")
        await user.go_to("field.3")
        await user.press("right")
        assert "*/15 9-17 * */3 5L" in user.line_with("Cron")
        await user.fill(field_1="9-25")
        assert "Hour" in above(user, "the hour '25' is out of range")


def above(user, words):
    lines = user.text.splitlines()
    return lines[lines.index(user.line_with(words)) - 1]


async def test_the_preview_follows_each_key_and_stays_in_view(ws):
    async with filling_in(ws) as user:
        await user.fill(time="2")
        assert "Daily at 02:00" in user.text
        await user.type(":30")
        assert "02:30 does not exist" in user.line_with("Sun 28 Mar 03:00  01:00 UTC")
        await user.unfold("job")
        await user.go_to("data_expires")
        assert "about 30 runs a month" in user.line_with("Daily at 02:30")
        await user.resize(LARGE)
        assert "Wed 31 Mar 02:30" in user.text


async def test_a_half_typed_time_moves_no_row(ws):
    async with filling_in(ws) as user:
        await user.fill(time="9:3")
        assert "✗ '9:3' is not a time" in above(user, "Zone")
        assert "9:3" in above(user, "Zone").partition("✗")[0]
        assert "Use a form" in user.text


async def test_a_clock_change_months_away_is_named(ws, clock):
    clock.set("2027-06-01 10:00")
    async with filling_in(ws) as user:
        await user.fill(time="2:30")
        assert "31 Oct 2027" in user.line_with("occurs twice")


async def test_an_invalid_form_saved_twice_keeps_its_errors_and_its_text(ws):
    add(ws, "taken", daily="09:00")
    async with filling_in(ws) as user:
        await user.fill(name="taken", time="25:00")
        assert "is empty" not in user.text
        await user.press("ctrl+s", "ctrl+s")
        assert user.focused == "name"
        assert "Name" in above(user, "is taken")
        assert "Command" in above(user, "is empty")
        assert "25:00" in above(user, "not a time of day")
        await user.fill(name="2", command="true", time="8")
        await user.press("ctrl+s", "ctrl+s")
        assert user.saved.name == "taken2"
    assert ws.store.schedules.names() == ["taken", "taken2"]


async def test_saving_unfolds_an_error(ws):
    async with filling_in(ws) as user:
        await user.fill(**JOB)
        await user.unfold("policies")
        await user.fill(timeout="soon")
        await user.unfold("policies")
        assert "✗ timeout:" in user.text
        await user.press("ctrl+s")
        assert user.focused == "timeout"


async def test_every_setting_has_a_row(ws):
    add_environment(ws, "staging")
    async with filling_in(ws) as user:
        await user.unfold("policies")
        await user.unfold("job")
        keys = set(user.form.sheet.rows)
        timed = ({"repeat": "c"}, {"mode": "i"}, {"mode": "o"}, {"mode": "a"})
        triggered = ({"mode": "t", "trigger": "a"}, {"trigger": "o"})
        for rows in ({"via": "slurm"}, {"work": " "}, *timed, *triggered):
            await user.fill(**rows)
            keys |= set(user.form.sheet.rows)
    # The anchor is the moment of saving; a person sets the start. Manual is a choice of a row.
    assert {*FIELD_NAMES, "off"} - {key.partition(".")[0] for key in keys} == {"anchor", "manual"}


async def test_a_calendar_is_previewed_and_saved(ws):
    async with filling_in(ws) as user:
        await user.fill(**JOB, repeat="c", calendar_0="*:*/5")
        await user.press("ctrl+s")
        assert "0/5" in user.text
        await user.press("ctrl+u")
        await user.fill(calendar_0="Mon..Fri 9:00 UTC")
        assert "Weekdays at 09:00" in user.text
        await user.press("ctrl+s")
        when = user.saved.spec.when
    assert (when.calendar, when.zone) == (("Mon..Fri 9:00",), "UTC")


async def test_folded_settings_are_saved(ws):
    async with filling_in(ws) as user:
        await user.fill(**JOB, weekdays="y", missed="a")
        await user.unfold("policies")
        await user.fill(overlap="q", timeout="5m", log="n", off="y")
        await user.unfold("job")
        await user.fill(cwd="tmp", var_0="A=b=c")
        await user.press("ctrl+s")
        spec, policy = user.saved.spec, user.saved.spec.policy
    assert (spec.when.weekdays, policy.missed, user.saved.off) == (True, "all", True)
    assert (policy.overlap, policy.timeout, policy.log) == ("queue", timedelta(minutes=5), False)
    assert (spec.job.cwd, spec.job.var, spec.job.path) == ("/tmp", {"A": "b=c"}, "/usr/bin:/bin")


async def test_zone_search(ws):
    async with filling_in(ws) as user:
        await user.fill(zone="new y")
        assert "America/New_York" in user.line_with("Daily at 09:00")
        await user.press("escape")
        assert "Europe/Rome" in user.line_with("Zone")
        await user.type("mars base")
        await user.press("enter")
        assert "not an IANA time zone" in user.text


async def test_the_calendar(ws):
    async with filling_in(ws, kind="once") as user:
        await user.fill(**JOB)
        await user.go_to("at")
        await user.press("ctrl+o")
        await user.press("pagedown", "down", "left", *"18:45", "enter")
        await user.press("ctrl+s")
        assert user.saved.spec.when.at == utc("2027-05-02 16:45")


async def test_copying_a_deleted_schedule(ws):
    old = add(ws, "export", weekly="sat", command="export-orders", retries="3")
    delete_schedule(ws, "export")
    async with filling_in(ws) as user:
        await user.fill(work="  ", copy="exp")
        assert "deleted" in user.line_with("› export")
        await user.press("enter", "ctrl+s")
        assert user.saved.spec == old.spec
        assert user.saved.id != old.id


async def test_leaving_asks_only_if_something_changed(ws):
    async with filling_in(ws) as user:
        await user.fill(name="x")
        await user.press("escape")
        assert "not saved" in user.text
        await user.press("n")
        assert user.form.unsaved
        await user.press("backspace", "escape")
        assert user.answers == [None]
        await user.start("new", None)
        await user.type("x")
        await user.press("escape")
        await user.press("y")
        assert user.answers == [None]
    assert ws.store.schedules.names() == []


async def test_a_protected_environment_asks_for_a_reference_and_a_reason(ws):
    add_environment(ws, "prod", protected=True)
    async with filling_in(ws) as user:
        await user.fill(**JOB)
        assert "change_ref" not in user.form.sheet.rows
        await user.fill(env="prod")
        await user.press("enter")
        await user.unfold("policies")
        await user.fill(destructive="y")
        for key, text in (("change_ref", "CHG-7"), ("reason", "agreed")):
            await user.press("ctrl+s")
            assert user.focused == key
            await user.type(text)
        await user.press("ctrl+s")
    (change,) = ws.store.changes.find(ChangeFilter(schedule_id=user.saved.id))
    assert (change.change_ref, change.reason) == ("CHG-7", "agreed")


@pytest.mark.parametrize("text", [*HOSTILE, """echo "it's" 'a "b"'"""], ids=range(5))
async def test_any_text_stays_text(ws, text):
    text = text.replace("\r", "")
    async with filling_in(ws) as user:
        for key in ("name", "description", "zone", "time", "data.0", "command"):
            await user.go_to(key)
            await user.paste(text)
            assert "Preview" in user.text
            await user.press("tab")
        await user.press("home", "ctrl+s")
        assert text[:3].replace("\x1b", "␛") in user.line_with("Name")
        await user.start("new", None)
        await user.fill(name="job")
        await user.go_to("command")
        await user.paste(text)
        await user.press("ctrl+y")
        assert "Copied" in user.text
        await user.press("escape")
        await user.press("ctrl+s")
        assert user.saved.spec.command == text


@pytest.mark.parametrize(
    ("limit", "env"), [((), "default"), (("beta", "default"), "default"), (("staging",), "staging")]
)
async def test_a_new_schedule_starts_where_its_maker_may_save_it(ws, limit, env):
    for name in ("beta", "staging"):
        add_environment(ws, name)
    with ws.transaction():
        ws.store.people.add(Person(name=ws.actor, role="member", environments=limit))
    async with filling_in(ws) as user:
        assert not user.form.unsaved
        await user.fill(**JOB)
        await user.press("ctrl+s")
        assert user.saved.spec.env == env
