"""What holds on all of the pages."""

from dataclasses import replace

import pytest

from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import listed_as
from scheduler_tui.workspace.records import record_change, record_event
from screens.base.key_bar import offers
from screens.pages.runs.run import RunPage
from screens.pages.schedules.schedule import SchedulePage
from tests.support.app.page_scenes import add_flows, add_silent_host, add_url_rule, latest_run
from tests.support.app.pilot import HOSTILE, using
from tests.support.app.seeded import add, add_run


@pytest.mark.parametrize("words", HOSTILE, ids=["markup", "escapes", "wide", "long"])
async def test_hostile_text_is_only_text(ws, words):
    job = add(ws, "job", cron="0 9 * * *")
    spec = replace(
        job.spec, name=words[:200], command=words, description=words, data={words: words}
    )
    with ws.transaction():
        job = ws.store.schedules.update(job, **listed_as(spec))
        run = add_run(ws, job, ws.now(), "failed", output=words)
        ws.store.runs.update(run, error=words, host=words)
        record_event(ws, "overdue", words, job)
        noted = replace(ws, actor=words, change_ref=words, reason=words)
        before = ws.store.changes.find(ChangeFilter())[0].after
        record_change(noted, "edit", words, before, before | {"command": words}, job.id)
    add_silent_host(ws, words[:60])
    sign = words[:3].replace("\x1b", "␛")
    async with using(ws) as user:

        async def visit(*keys):
            for key in keys:
                await user.press(key)
                await user.until(sign)

        await visit("5", "w", "escape", "enter", "v", "escape", "enter", "escape", "l", "v")
        await user.press("escape", "escape", "escape")
        for tour in (("H", "enter", "escape", "r", "escape"), "i", "E", ("M", "d", "escape")):
            await visit(*tour)
            await user.press("escape")


async def test_a_viewer_is_offered_nothing_that_changes_anything(seeded, as_viewer):
    add_flows(seeded)
    add_url_rule(seeded)
    as_viewer()
    changes, runs = seeded.store.changes, seeded.store.runs
    before = changes.count(ChangeFilter()), runs.find(RunFilter())
    changing = "skip restore use_as_new deal retire remove switch roll_back stop resume retry edit"
    async with using(seeded) as user:

        async def look():
            actions = [offer.binding.action for offer in offers(user.app.screen)]
            assert "help" in actions
            assert not [each for each in actions if each.startswith(tuple(changing.split()))]
            await user.press("d", "o", "R", "x", "y")

        for keys in ("5", "H", "i", "Er", "M", "FG", ("F", "G", "enter", "j")):
            await user.press(*keys)
            await look()
            await user.press("escape", "escape")
        for name in ("disk-check", "sync-orders", "follow-up"):
            await user.open(RunPage(latest_run(seeded, name).id))
            await look()
        await user.open(SchedulePage(1))
        await look()
    assert (changes.count(ChangeFilter()), runs.find(RunFilter())) == before


async def test_an_empty_store_and_a_tiny_terminal_break_nothing(ws):
    async with using(ws) as user:
        for key, words in (
            ("5", "Nothing is due"),
            ("H", "Nothing has been changed"),
            ("i", "The inbox is empty"),
            ("E", "Nothing has gone wrong"),
            ("M", "No loop has run"),
            ("F", "scheduler flow deploy"),
        ):
            await user.press(key)
            await user.until(words)
            await user.press("j", "s", "z", "d", "c", "escape")
        job = add(ws, "job", cron="0 9 * * *")
        add_run(ws, job, ws.now(), output="printed")
        await user.resize((12, 5))
        await user.refresh()
        await user.press("enter", "l")
        await user.resize((80, 24))
        assert "printed" in user.text
