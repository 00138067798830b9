from datetime import timedelta

from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.schedules.edits import edit_schedule
from screens.pages.schedules.schedule import SchedulePage
from screens.pages.schedules.why import WhyDialog
from tests.support.app.pilot import LARGE, using
from tests.support.app.seeded import add, add_run


async def test_settings_are_masked(ws):
    job = add(ws, "job", cron="0 9 * * *", var=["KEY=secret"], command="curl http://u:secret@h/")
    run = add_run(ws, job, ws.now())
    async with using(ws) as user:
        await user.open(SchedulePage(job.id))
        seen = user.text
        for key in ("v", "escape", "enter", "v"):
            await user.press(key)
            seen += user.text
        assert f"Run {run.id}" in seen
        assert "KEY" in seen
        assert "secret" not in seen


async def test_settings_and_their_changes_are_named_as_in_the_form(ws):
    job = add(ws, "job", every="1h", var=["A=b"], log=False, ok_exit="24", weekdays=True)
    edit_schedule(ws, job.id, {"cwd": "/srv"}, Origin("/"))
    async with using(ws, LARGE) as user:
        await user.open(SchedulePage(job.id))
        assert "folder" in user.line_with("→ /srv")
        await user.press("v")
        for label in ("folder", "variables", "keep successes", "OK exit", "Mon–Fri only"):
            assert f" {label}  " in user.text
        assert "cwd" not in user.text


async def test_times_say_their_zone_only_where_there_are_two(ws):
    job = add(ws, "job", at="2027-06-01 12:00", zone="UTC")
    async with using(ws, LARGE, zone="Europe/Rome") as user:
        await user.open(SchedulePage(job.id))
        assert "1 Jun 2027 14:00 Europe/Rome" in user.text
    async with using(ws, LARGE, zone="UTC") as user:
        await user.open(SchedulePage(job.id))
        assert "12:00 UTC" not in user.text.partition("Settings")[2]


async def test_runs_changes_and_events_share_one_timeline(ws, clock):
    job = add(ws, "job", cron="0 9 * * *")
    for seconds in (10, 40, 20):
        clock.advance(hours=1)
        add_run(ws, job, ws.now(), seconds=seconds)
    clock.advance(hours=1)
    with ws.transaction():
        record_event(ws, "overdue", "job has not succeeded lately", job)
    clock.advance(hours=1)
    async with using(ws) as user:
        await user.open(SchedulePage(job.id))
        await user.press("o")
        assert "Off" in user.line_with("job ·")
        timeline = user.text.partition("Timeline")[2]
        places = [timeline.index(each) for each in ("✎ off", "Overdue", "20s", "10s", "✎ create")]
        assert places == sorted(places)
        assert "3 runs: 10s to 40s, median 20s" in user.text


async def test_the_timeline_reads_further_back_as_its_end_is_reached(ws, clock):
    job = add(ws, "job", cron="0 9 * * *")
    with ws.transaction() as now:
        for minute in range(1, 200):
            add_run(ws, job, now + timedelta(minutes=minute), "skipped")
    async with using(ws) as user:
        await user.open(SchedulePage(job.id))
        await user.press("G")
        await user.press("G")
        assert "create" in user.line_with("›")


async def test_why_steps_between_occurrences_and_takes_a_typed_time(seeded):
    async with using(seeded) as user:
        await user.open(WhyDialog(seeded.store.schedules.named("sales-report").id))
        assert "26 Mar 2027 09:00: it ran" in user.text
        await user.press("left", "left", "left")
        assert "23 Mar 2027 09:00: skipped by ops" in user.text
        await user.press("t", *"10:15", "enter")
        assert "not one of its times" in user.text
        await user.press("left", "enter")
        assert "1,204 orders" in user.text
