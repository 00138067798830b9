"""On every page, `u` takes back what was done there, or says that it cannot."""

from datetime import timedelta

import pytest

from scheduler_tui.model.run import RunFilter
from scheduler_tui.workspace.schedules.pauses import open_window, windows
from scheduler_tui.workspace.team.environments import list_environments
from tests.support.app.pilot import using
from tests.support.app.seeded import add, add_run

URL = "json://user:secret@127.0.0.1:9/hook"


@pytest.fixture
def job(ws):
    job = add(ws, "job", every="1d")
    add_run(ws, job, ws.now(), "failed")
    return job


def is_off(ws, name="job"):
    return ws.store.schedules.named(name).off


def inbox(ws):
    return ws.store.runs.count(RunFilter(in_inbox=True))


async def test_a_removed_rule_comes_back_with_its_secret(ws, cli, job):
    cli("notify add --on failed --url", URL)
    (rule,) = ws.store.rules.all()
    async with using(ws) as user:
        await user.press("o", "A", "d", "y")
        assert not ws.store.rules.all()
        await user.press("u")
        assert "Undid removing rule 1" in user.toast
        assert [each.meaning for each in ws.store.rules.all()] == [rule.meaning]
        await user.press("u")
        assert "Nothing that you did on this page" in user.toast
        assert is_off(ws)
        await user.press("escape", "u")
        assert not is_off(ws)


async def test_a_rule_that_was_added_removed_and_restored_goes_again(ws):
    async with using(ws) as user:
        await user.press("A", "n")
        user.app.screen.sheet.go_to("url")
        await user.press(*URL, "ctrl+s", "d", "y", "u")
        assert len(ws.store.rules.all()) == 1
        await user.press("u")
        assert not ws.store.rules.all()


@pytest.mark.parametrize("page", ["i", "E", "A", "F", "M", "l"])
async def test_no_other_page_undoes_a_change_to_a_schedule(ws, job, page):
    async with using(ws) as user:
        await user.press("o", page, "u")
        assert "Nothing that you did on this page" in user.toast
        assert is_off(ws)


@pytest.mark.parametrize("page", ["enter", "h"])
async def test_a_schedules_own_pages_leave_other_schedules_alone(ws, job, page):
    add(ws, "other", every="1d")
    async with using(ws) as user:
        await user.press("o", "j", "o", "k", page, "u")
        assert "Undo turning off job" in user.text
        await user.press("y")
        assert (is_off(ws), is_off(ws, "other")) == (False, True)


async def test_what_cannot_be_undone_is_named_and_the_one_before_asks(ws, job):
    async with using(ws) as user:
        await user.press("s", "r", "u")
        assert "Starting job cannot be undone" in user.toast
        await user.press("u")
        assert "Undo skipping a run of job" in user.text
        assert ws.store.schedules.named("job").skips


async def test_a_dismissed_run_returns_and_a_resubmitted_one_cannot(ws, job):
    async with using(ws) as user:
        await user.press("i", "d")
        assert inbox(ws) == 0
        await user.press("u")
        assert inbox(ws) == 1
        await user.press("r", "u")
        assert "Resubmitting run 1 cannot be undone" in user.toast


async def test_an_environment_is_turned_back_on(ws, job):
    async with using(ws) as user:
        await user.press("F", "o", "y")
        assert list_environments(ws)[0].off
        await user.press("u")
        assert not list_environments(ws)[0].off


async def test_a_rollback_is_taken_back(ws, cli, tmp_path):
    file = tmp_path / "flow.toml"
    for word in ("one", "two"):
        file.write_text(f'name = "greet"\n[[steps]]\nrun = "echo {word}"\n')
        cli("flow deploy", file)
    async with using(ws) as user:
        await user.press("F", "j", "b", "j", "r", "y")
        assert "runs v1" in user.text
        await user.press("u")
        assert "runs v2" in user.text


async def test_an_ended_window_opens_again(ws, job):
    window = open_window(ws, ws.now() + timedelta(hours=1))
    async with using(ws) as user:
        await user.press("ctrl+p", *"End maint", "enter")
        assert not windows(ws)
        await user.press("u")
        assert [each.ends_at for each in windows(ws)] == [window.ends_at]


def test_the_command_warns_when_it_passes_over_a_later_change(cli, job):
    cli("notify add --on failed --command true")
    cli("off job")
    cli("notify remove 1")
    assert "(remove_rule rule 1) stands" in cli("undo").err
    assert "stands" not in cli("undo").err
