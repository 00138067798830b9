"""The inbox, events, rules, hosts and flows."""

from scheduler_tui.model.alerts.rule import DeliveryFilter
from scheduler_tui.model.run import RunFilter
from scheduler_tui.workspace.team.environments import edit_environment, list_environments
from tests.support.app.page_scenes import add_flows, add_silent_host, add_url_rule, latest_run
from tests.support.app.pilot import using
from tests.support.app.seeded import add_run


def in_inbox(ws):
    return [run.name for run in ws.store.runs.find(RunFilter(in_inbox=True))]


async def test_one_failed_run_is_resubmitted(seeded):
    failed = latest_run(seeded, "disk-check")
    async with using(seeded) as user:
        await user.press("i", "enter")
        assert "/var is 93% full" in user.text
        await user.press("r")
        retry = latest_run(seeded, "disk-check")
        assert user.toast == f"Run {failed.id} resubmitted as run {retry.id}."
        assert "1 failed run " in user.text


async def test_marked_runs_are_dismissed(seeded):
    async with using(seeded) as user:
        await user.press("i", "a", "space", "space", "d")
        assert user.toast == "2 matched, 2 dismissed."
        assert in_inbox(seeded) == ["disk-check"]


async def test_all_that_match_the_filter_are_dismissed_after_a_question(seeded):
    async with using(seeded) as user:
        await user.press("i", "/", *"disk status:failed", "enter", "D")
        assert "Dismiss the 2 runs" in user.text
        await user.press("y")
        assert in_inbox(seeded) == ["sync-orders"]
        await user.press("escape", "d")
        assert "The inbox is empty" in user.text


async def test_the_inbox_asks_for_a_reference_where_one_is_needed(seeded):
    edit_environment(seeded, "default", protected=True)
    async with using(seeded) as user:
        await user.press("i", "R", "y", *"CHG-2", "enter")
        assert user.toast == "3 matched, 3 resubmitted."


async def test_successes_are_hidden_until_asked_for(seeded):
    async with using(seeded) as user:
        await user.press("E")
        assert "Succeeded" not in user.text
        await user.press("a")
        assert "Succeeded" in user.text
        await user.press("/", *"disk failed", "enter", "enter")
        assert "/var is 93% full" in user.text


async def test_a_rule_that_cannot_deliver_is_shown_and_can_be_removed(seeded):
    add_url_rule(seeded)
    add_run(seeded, seeded.store.schedules.named("backup"), seeded.now(), "failed")
    with seeded.transaction():
        (delivery,) = seeded.store.deliveries.find(DeliveryFilter())
        seeded.store.deliveries.update(delivery, tries=1, error="no answer")
    async with using(seeded) as user:
        await user.press("E")
        assert "1 cannot deliver" in user.text
        await user.press("r")
        assert "no answer" in user.text
        assert "secret" not in user.text
        await user.press("d", "y")
        assert seeded.store.rules.all() == []


async def test_a_host_falls_silent_and_is_retired(seeded, clock):
    add_silent_host(seeded)
    async with using(seeded) as user:
        await user.press("M")
        assert "1 silent" in user.text
        clock.advance(minutes=2)
        await user.until("2 silent")
        await user.press("d")
        assert "marks 1 run there as lost" in user.text
        await user.press("y")
        assert "Retired" in user.line_with("›")
        assert latest_run(seeded, "sync-orders").state == "lost"


async def test_a_host_is_drained_and_that_is_undone(seeded):
    add_silent_host(seeded)

    def drained():
        return [each.name for each in seeded.store.hosts.all() if each.drained_at]

    async with using(seeded) as user:
        await user.press("M", "j", "p")
        (name,) = drained()
        assert user.toast == f"{name} takes no new work; its runs go on."
        assert "1 drained" in user.line_with("Hosts")
        await user.press("p")
        assert drained() == []
        await user.press("u")
        assert drained() == [name]


async def test_a_flow_is_rolled_back(ws):
    add_flows(ws)
    async with using(ws) as user:
        await user.press("F", "/", *"staging", "enter", "j")
        assert "wait for 2h" in user.text
        await user.press("enter", "j", "v")
        assert "[inputs.region]" in user.text
        await user.press("escape", "r", "y", "escape")
        assert "v1" in user.line_with("›")
        assert [each.version for each in ws.store.deployments.live("digest")] == [1, 1]


async def test_an_environment_is_turned_off_and_on(ws):
    add_flows(ws)
    async with using(ws) as user:
        await user.press("F", "G", "o", "y")
        assert [each.off for each in list_environments(ws)] == [False, True]
        assert "Off" in user.line_with("▾ staging")
        await user.press("o", "y")
        assert not any(each.off for each in list_environments(ws))
