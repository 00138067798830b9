"""What must not end the app, or leave it deaf or wrong."""

from dataclasses import replace

import pytest
from textual.worker import WorkerFailed

from scheduler_tui.errors import StoreUnavailable
from scheduler_tui.workspace.schedules.edits import edit_schedule
from scheduler_tui.workspace.schedules.enable import delete_schedule
from screens.app import SchedulerApp
from screens.base.key_bar import offers
from screens.pages.schedules.schedule import SchedulePage
from tests.support.app.pilot import using
from tests.support.app.seeded import ORIGIN, add, add_run


@pytest.fixture
def job(ws):
    job = add(ws, "job", cron="0 9 * * *")
    add_run(ws, job, ws.now(), "failed", output="printed")
    return job


def refuse(*arguments):
    raise StoreUnavailable("cannot be reached")


async def test_the_form_is_refused_while_the_store_is_away(ws, job, monkeypatch):
    async with using(ws) as user:
        with monkeypatch.context() as away:
            away.setattr(ws.store.database, "query", refuse)
            await user.until("✗ cannot be reached")
            await user.press("n")
            assert (user.app.screen, user.toast) == (user.app.home, "✗ cannot be reached")


async def test_typing_goes_on_while_the_store_is_away(ws, monkeypatch):
    async with using(ws) as user:
        await user.type("nback")
        with monkeypatch.context() as away:
            away.setattr(ws.store.database, "query", refuse)
            with user.app.reading():
                user.app.screen.reload()
            await user.type("up")
            assert "backup" in user.line_with("Name")


async def test_a_fault_in_a_key_ends_the_app(ws, job, monkeypatch):
    async def move():
        async with using(ws) as user:
            monkeypatch.setattr(user.app.home.tab.rows, "go_to", lambda *arguments: 1 / 0)
            await user.press("j")

    with pytest.raises(WorkerFailed, match="ZeroDivisionError"):
        await move()


@pytest.mark.parametrize("page", ["5", "i"])
async def test_a_mended_filter_is_no_longer_complained_of(ws, job, page):
    async with using(ws) as user:
        await user.type(f"{page}/env:x")
        assert "There is no environment" in user.text
        await user.press("ctrl+u", "z")
        await user.until("Nothing matches")


@pytest.mark.parametrize("damage", ["unreadable", "dropped zone"])
async def test_a_damaged_schedule_can_be_looked_at_and_deleted(ws, job, damage):
    table = ws.store.schedules
    with ws.transaction():
        if damage == "unreadable":
            table.database.query("UPDATE schedules SET spec = '{'")
        else:
            table.update(job, spec=replace(job.spec, when=replace(job.spec.when, zone="Mars/Base")))
    async with using(ws) as user:
        assert "Held" in user.line_with("› job")
        for tour in (["enter", "v"], "w", "e", "c", "hr", "s", "o", "o", "L", "r", "5", "1"):
            await user.press(*tour)
            while user.app.screen is not user.app.home:
                await user.press("escape", "y")
        assert "Mars" not in user.text.splitlines()[1]
        await user.press("d", "y")
    assert table.get(job.id).deleted_at


async def test_a_deleted_schedule_is_offered_no_change(ws, job):
    delete_schedule(ws, job.id)
    async with using(ws) as user:
        await user.open(SchedulePage(job.id))
        actions = {offer.binding.action for offer in offers(user.app.screen)}
        assert {"history", "output", "duplicate"} <= actions
        assert not actions & {"edit", "run_now", "skip", "switch", "pause", "delete"}


async def test_a_changed_secret_is_told_as_on_the_command_line(ws, job):
    for value in ("one", "two"):
        edit_schedule(ws, job.id, {"var": {"TOKEN": value}}, ORIGIN)
    async with using(ws) as user:
        await user.press("h")
        assert "a hidden value changed" in user.text
        assert "two" not in user.text


async def test_seconds_are_counted_and_still_rows_catch_up(ws, clock):
    add(ws, "far", every="10m")
    add(ws, "near", every="50s")
    async with using(ws) as user:
        rows = user.app.home.tab.rows
        for seconds, name, words in (
            # The first tick may come within the second in which the rows were drawn.
            (0, "near", "in 50s"),
            (1, "near", "in 49s"),
            (1, "near", "in 48s"),
            (1, "near", "in 47s"),
            (57, "far", "in 9m"),
        ):
            clock.advance(seconds=seconds)
            rows.tick()
            await user.settle()
            assert words in user.line_with(f" {name}   ")


async def test_a_crash_is_reported_without_the_values_that_were_at_hand(ws, capsys):
    def fail():
        secret = "".join(["hunter", "2"])
        raise RuntimeError(f"{len(secret)} went wrong")

    async def crash():
        app = SchedulerApp(ws, run_loop=False)
        async with app.run_test() as pilot:
            app.call_later(fail)
            await pilot.pause()

    with pytest.raises(RuntimeError):
        await crash()
    report = capsys.readouterr().err
    assert "7 went wrong" in report
    assert "hunter2" not in report
