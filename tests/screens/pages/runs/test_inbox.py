"""The morning after the demo's bad night, on a terminal of 80 by 24."""

from typing import get_args

import pytest

from scheduler_tui.cli.demo.night import stage_night
from scheduler_tui.model.reports.health import Problem
from scheduler_tui.model.run import RunFilter
from scheduler_tui.workspace.alerts.mutes import list_mutes
from scheduler_tui.workspace.reports.health import check_health
from scheduler_tui.workspace.reports.stalls.search import find_stalls
from tests.support.app.pilot import using

INBOX = RunFilter(in_inbox=True)


@pytest.fixture
def night(ws, bench):
    stage_night(ws, str(bench.folder))
    return ws


async def test_the_cause_is_within_five_keys_and_all_is_resubmitted_in_three_more(night, bench):
    failed = night.store.runs.ids(INBOX)
    assert len(failed) == 200
    assert {each.problem for each in check_health(night)} == set(get_args(Problem))
    async with using(night) as user:
        assert "200 runs failed in 6 ways" in user.text
        assert "Connection refused" in user.line_with("136×")
        await user.press("exclamation_mark")
        assert "Connection refused" in user.line_with("›    136")
        assert "No space left on device" in user.line_with("  30  ")
        await user.press("l")
        assert "Is the server running on that host" in user.text
        await user.press("escape", "R", "y")
        assert user.toast == "200 matched, 200 resubmitted."
        assert "The inbox is empty" in user.text
    again = night.store.runs.find(RunFilter(states=("queued",)))
    assert sorted(run.parent_run for run in again) == sorted(failed)
    assert [each for each in find_stalls(night).found if "behind run" in each.message] == []


async def test_a_group_is_dismissed_muted_or_resubmitted_whole(night):
    async with using(night) as user:
        await user.press("i", "d")
        assert "64 failed runs in 5 groups" in user.text
        await user.press("u", "g", "m", "enter")
        assert "200 failed runs in 6 groups" in user.text
        assert len(list_mutes(night)) == 18
        assert "Muted until" in user.text
        await user.press("u", "r")
        assert list_mutes(night) == []
        assert "Resubmit the 136 runs of 18 schedules?" in user.text
        await user.press("n", "/", *"host key", "enter", "r")
        assert user.toast == "4 matched, 4 resubmitted."
    assert night.store.runs.count(INBOX) == 196


async def test_a_group_opens_on_the_runs_that_were_counted(night):
    async with using(night) as user:
        await user.press("i", "/", *"eu-west", "enter", "enter", "D")
        assert "Dismiss the 28 runs of this group?" in user.text


async def test_all_runs_show_their_symptoms_and_are_filtered_by_them(night):
    async with using(night) as user:
        await user.press("R", "/", *"host key", "enter")
        assert "Runs · 4 runs" in user.text
        assert "Host key" in user.line_with("›")
        assert " ✗ Host key verification failed." in user.text.splitlines()


async def test_output_is_searched_from_the_inbox(night):
    async with using(night) as user:
        await user.press("i", "f")
        assert "Find any text" in user.text


async def test_long_names_stay_distinct_in_the_week(night):
    async with using(night) as user:
        await user.press("5", "/", *"postgres-logical", "enter")
        for region in ("eu-west", "eu-north", "us-east", "ap-south"):
            assert "▸ postg" in user.line_with(f"{region}  ")


async def test_long_names_stay_distinct_under_a_quiet_window(night):
    async with using(night) as user:
        await user.press("5", "W")
        await user.until(lambda: "runs due" in user.text)
        named = [each.split()[0] for each in user.text.splitlines() if "runs due" in each]
        assert len(set(named)) == len(named) > 5


async def test_a_failing_schedules_pane_leads_with_the_failure(night):
    async with using(night) as user:
        await user.press("/", *"offsite", "enter")
        lines = user.text.splitlines()
        rule = lines.index(user.line_with("─ backups-copy"))
        assert lines[rule + 1] == " ✗ Host key verification failed."
        assert lines[rule + 2].startswith(" 4 failures since its success of")
