from scheduler_tui.workspace.schedules.edits import edit_schedule
from scheduler_tui.workspace.schedules.enable import delete_schedule
from scheduler_tui.workspace.team.environments import edit_environment
from screens.pages.schedules.history import HistoryPage
from tests.support.app.pilot import using
from tests.support.app.seeded import ORIGIN, add


def edit(ws, **typed):
    return edit_schedule(ws, "job", typed, ORIGIN)


async def test_a_change_shows_who_why_and_each_field_but_no_secret(ws):
    add(ws, "job", cron="0 9 * * *", var=["TOKEN=old-secret"])
    edit(ws.noting("CHG-7", "too early"), cron="0 10 * * *", var=["TOKEN=new-secret"])
    async with using(ws) as user:
        await user.press("H")
        for words in (ws.actor, "CHG-7", "too early", "0 9 * * * → 0 10 * * *", "TOKEN"):
            assert words in user.text
        seen = user.text
        await user.press("enter")
        assert "- 0 9 * * *" in user.text
        assert "secret" not in seen + user.text


async def test_a_restore_first_shows_the_runs_that_it_moves(ws):
    job = add(ws, "job", cron="0 9 * * *")
    edit(ws, cron="0 10 * * *")
    add(ws, "other", cron="0 9 * * *")
    async with using(ws) as user:
        await user.open(HistoryPage(job.id))
        assert "other" not in user.text
        await user.press("j", "r")
        assert "10:00 → 09:00" in user.line_with("moves")
        await user.press("n")
        assert ws.store.schedules.get(job.id).spec != job.spec
        await user.press("r", "y")
        assert ws.store.schedules.get(job.id).spec == job.spec


async def test_a_restore_over_a_change_that_was_not_seen_is_refused(ws):
    add(ws, "job", cron="0 9 * * *")
    async with using(ws) as user:
        await user.press("H", "r")
        changed = edit(ws, command="echo theirs")
        await user.press("y")
        assert "after you opened it" in user.toast
        assert ws.store.schedules.named("job").spec == changed.spec


async def test_a_deleted_schedule_is_found_and_brought_back(seeded):
    async with using(seeded) as user:
        await user.press("H", "D")
        assert "old-export" in user.line_with("›")
        assert "backup" not in user.text
        await user.press("r")
        assert "+ adds" in user.text
        await user.press("y")
        assert seeded.store.schedules.named("old-export").deleted_at is None
        assert "No schedule is deleted" in user.text


async def test_a_protected_environment_asks_for_a_reference(ws):
    add(ws, "job", cron="0 9 * * *")
    delete_schedule(ws, "job")
    edit_environment(ws, "default", protected=True)
    async with using(ws) as user:
        await user.press("H", "D", "r", "y", *"CHG-1", "enter", "D")
        assert "CHG-1" in user.line_with("change ref")
        assert ws.store.schedules.named("job").deleted_at is None


async def test_a_change_is_used_as_a_new_schedule(seeded):
    async with using(seeded) as user:
        await user.press("H", "/", *"delete", "enter", "c")
        assert "export-orders --csv" in user.text
        await user.press("ctrl+s")
        made = seeded.store.schedules.named("old-export")
        assert (made.deleted_at, made.spec.command) == (None, "export-orders --csv")
