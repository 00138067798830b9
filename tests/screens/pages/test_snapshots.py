from datetime import timedelta

import pytest

from scheduler_tui.workspace.schedules.edits import edit_schedule
from screens.pages.admin.events import EventsPage
from screens.pages.admin.flows import FlowsPage
from screens.pages.admin.hosts import HostsPage
from screens.pages.runs.inbox import InboxPage
from screens.pages.runs.run import RunPage
from screens.pages.schedules.history import HistoryPage
from screens.pages.schedules.schedule import SchedulePage
from tests.support.app.page_scenes import add_flows, add_silent_host, add_url_rule, latest_run
from tests.support.app.pilot import SIZES, using
from tests.support.app.seeded import ORIGIN, add, add_run
from tests.support.flows import run_steps

pytestmark = pytest.mark.parametrize("size", SIZES, ids=str)


async def test_week(seeded, size):
    offsite = add(seeded, "offsite", cron="32 2 * * *", command="rclone sync /backup b2:")
    add_run(seeded, offsite, seeded.now().replace(hour=1, minute=32, second=0), seconds=4100)
    async with using(seeded, size) as user:
        await user.press("escape", "5")
        await user.until("Load on")
        await user.until(lambda: "measuring" not in user.text)
        await user.snapshot("week")
        await user.press("]", "j", "j", "j")
        await user.snapshot("week-collision")


async def test_schedule_and_why(seeded, size):
    async with using(seeded, size) as user:
        await user.open(SchedulePage(seeded.store.schedules.named("backup").id))
        await user.press("j")
        await user.snapshot("schedule")
        await user.press("w")
        await user.snapshot("why")


async def test_run(seeded, size):
    async with using(seeded, size) as user:
        await user.open(RunPage(latest_run(seeded, "backup").id))
        await user.press("/", *"added", "enter")
        await user.snapshot("run")


async def test_run_of_a_flow(bench, ws, size):
    add_flows(ws)
    bench.add("digest", flow="digest", now=True)
    bench.settle()
    bench.clock.advance(minutes=20)
    (waiting,) = bench.runs("digest")
    with ws.transaction():
        # The real process has left these, which differ each time.
        ws.store.runs.update(waiting, pid=4001, started_at=waiting.planned_at)
        for attempt in ws.store.attempts.of_run(waiting.id):
            began = waiting.planned_at
            ended = began + timedelta(seconds=3)
            ws.store.attempts.update(attempt, started_at=began, finished_at=ended)
            ws.store.tasks.update(ws.store.tasks.get(attempt.task_id), finished_at=ended)
    bench.restart_loop()
    async with using(ws, size) as user:
        await user.open(RunPage(waiting.id))
        assert "echo" in user.line_with("● fetch")
        await user.snapshot("run-flow")


async def test_a_graph_that_asks(bench, ws, size):
    """Its steps need no process, so their times are the test's."""
    steps = [
        'name = "settle"\nwait_for = "2m"',
        'name = "eu"\nwait_for = "10m"',
        'name = "partners"\nneeds = ["settle"]\nfor_each = ["1m", "3m", "2h"]\nwait_for = "{item}"',
        'name = "sign-off"\nneeds = ["eu"]\napprove = "Publish the figures?"',
        'name = "publish"\nneeds = ["sign-off", "partners"]\nrun = "./publish"',
    ]
    run = run_steps(bench, *steps)
    for minutes in (2, 10, 8):
        bench.settle(minutes=minutes)
    bench.restart_loop()
    async with using(ws, size) as user:
        await user.press("4")
        await user.snapshot("waiting-approval")
        await user.open(RunPage(run.id))
        await user.snapshot("run-graph")


async def test_history_and_restore(seeded, size):
    # A command that every machine has, since the preview warns of one that it lacks.
    add(seeded, "rotate", cron="0 5 * * *", command="mv app.log app.log.1")
    noted = seeded.noting("CHG-88", "the disk is busy at five")
    edit_schedule(noted, "rotate", {"cron": "0 6 * * 1-5", "timeout": "10m"}, ORIGIN)
    async with using(seeded, size) as user:
        await user.open(HistoryPage())
        await user.snapshot("history")
        await user.press("/", *"rotate", "enter", "G", "r")
        await user.snapshot("restore")


async def test_inbox(seeded, size):
    async with using(seeded, size) as user:
        await user.open(InboxPage())
        await user.snapshot("inbox")


async def test_events_and_rules(seeded, size):
    add_url_rule(seeded)
    async with using(seeded, size) as user:
        await user.open(EventsPage())
        await user.snapshot("events")
        await user.press("r")
        await user.snapshot("rules")
        await user.press("n", "enter", *"back", "enter", "right", "enter", *"-root", "ctrl+s")
        await user.until("is not an address")
        await user.snapshot("rule-form")


async def test_hosts(seeded, size):
    add_silent_host(seeded)
    async with using(seeded, size) as user:
        await user.open(HostsPage())
        await user.press("j")
        await user.snapshot("hosts")


async def test_flows_and_versions(seeded, size):
    add_flows(seeded)
    async with using(seeded, size) as user:
        await user.open(FlowsPage())
        await user.press("G")
        await user.snapshot("flows")
        await user.press("enter", "j")
        await user.snapshot("flow-versions")


async def test_all_runs_search_and_diff(seeded, size):
    edit_schedule(seeded, "backup", {"command": "restic backup /srv /home"}, ORIGIN)
    output = "Files: 312 new, 48 changed\nFatal: the repository is full\n"
    add_run(seeded, seeded.store.schedules.named("backup"), seeded.now(), "failed", output=output)
    async with using(seeded, size) as user:
        await user.press("R")
        await user.snapshot("runs")
        await user.press("f", *"full", "enter")
        await user.until(lambda: "11 runs" in user.text and "searching" not in user.text)
        await user.snapshot("search")
        await user.press("enter", "d")
        await user.until("@@")
        await user.snapshot("diff")
