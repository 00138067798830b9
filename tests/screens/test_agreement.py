"""What one place says, another says too; and looking at a choice loses nothing."""

from datetime import timedelta

import pytest
from rich.cells import cell_len

from scheduler_tui.workspace.schedules.enable import turn_off
from scheduler_tui.workspace.schedules.pauses import pause_schedule
from tests.support.app.pilot import SIZES, using
from tests.support.app.seeded import add, add_run


@pytest.mark.parametrize(
    ("then", "in_app", "in_commands"),
    [
        (lambda ws, job: None, "Failed ×2", "active (failed ×2)"),
        (
            lambda ws, job: pause_schedule(ws, job.id, ws.now() + timedelta(hours=1)),
            "Paused ✗2",
            "(failed ×2)",
        ),
        (lambda ws, job: turn_off(ws, job.id), "Off", "off"),
        (lambda ws, job: add_run(ws, job, ws.now(), "running"), "Running", "active (failed ×2)"),
    ],
)
async def test_a_status_reads_the_same_everywhere(ws, cli, then, in_app, in_commands):
    job = add(ws, "job", every="1h")
    with ws.transaction():
        job = ws.store.schedules.update(job, failure_streak=2)
    then(ws, job)
    async with using(ws) as user:
        assert in_app in user.line_with("› job")
        await user.press("enter")
        assert in_app in user.line_with("job · ")
        assert "Active" not in user.text
    assert in_commands in cli("list").out
    assert in_commands in cli("show job").out
    status = cli.json("show job")["status"]
    assert f'status="{status}"}} 1' in cli("metrics").out
    assert status in ("active", "paused", "off")


async def test_marks_name_the_keys_that_act_on_them(ws):
    for name in "abcd":
        add(ws, name, every="1d")
    async with using(ws) as user:
        await user.press("space", "space", "space")
        assert "3 marked, for the keys e t r s S o p m d x L. Esc unmarks." in user.text
        await user.press("c")
        assert "Duplicate d" in user.text
        await user.press("escape", "5", "space")
        assert "1 marked, for the keys s." in user.text


@pytest.mark.parametrize(
    "tour",
    [["right", "left"], ["left", "right"], ["right"] * 4, ["right", "down", "up", "left"]],
)
async def test_the_cron_builder_keeps_what_a_way_held(ws, tour):
    add(ws, "job", cron="5,35 9-17 * * *")
    async with using(ws) as user:
        await user.press("e")
        user.app.screen.sheet.go_to("field.0")
        await user.press(*tour)
        assert "5,35 9-17 * * *" in user.line_with("Cron")
        assert not user.app.screen.unsaved


async def test_a_typed_time_outlasts_a_look_at_the_presets(ws):
    add(ws, "job", at="2027-06-01 10:17")
    async with using(ws) as user:
        await user.press("2", "e")
        typed = user.app.screen.draft["at"]
        user.app.screen.sheet.go_to("once")
        await user.press("right")
        assert typed not in user.line_with(" At ")
        await user.press("left")
        assert typed in user.line_with(" At ")


async def test_typed_events_outlast_a_look_at_the_presets(ws):
    async with using(ws) as user:
        await user.press("A", "n", "down", "ctrl+u", *"missed", "up", "right", "left")
        assert "missed" in user.line_with("Events  ")


@pytest.mark.parametrize("size", SIZES)
async def test_columns_line_up_in_any_script(ws, size):
    names = ["plain", "दैनिक-बैकअप", "สำรองข้อมูลที่นี่", "ที่" * 40]
    for name in names:
        add(ws, name, every="1h")
    async with using(ws, size) as user:
        rows = [line for line in user.text.splitlines() if "Active" in line]
        assert len(rows) == len(names)
        assert len({cell_len(row.partition("Active")[0]) for row in rows}) == 1
        await user.press("/", *"ที่ที่", "enter", "e")
        assert names[-1] in user.line_with("Name")
