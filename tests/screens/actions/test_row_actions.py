from dataclasses import replace

from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.team.people import Person
from scheduler_tui.workspace.schedules.enable import turn_off
from scheduler_tui.workspace.schedules.pauses import windows
from scheduler_tui.workspace.settings import load_settings
from scheduler_tui.workspace.team.environments import add_environment
from tests.support.app.pilot import using
from tests.support.app.seeded_flows import seed_with_flows
from tests.support.bench import GATED
from tests.support.clock import utc


def add(bench, *names, **typed):
    return [bench.add(name, cron="0 9 * * *", **typed) for name in names]


async def test_run_now_shows_its_dot_and_output(ws, bench):
    add(bench, "job", command="echo it ran")
    async with using(ws) as user:
        await user.press("r")
        assert "no loop is running" in user.toast
        assert "Queued" in user.line_with("› job")
        bench.settle()
        await user.refresh()
        assert "●" in user.line_with("› job")
        assert "│ it ran" in user.text


async def test_skip_and_taking_it_back(ws, bench):
    add(bench, "job")
    async with using(ws) as user:
        await user.press("s")
        assert list(bench.schedule().skips) == ["2027-03-02T09:00:00Z"]
        assert "skipped by" in user.line_with("Tue 2 Mar")
        await user.press("S")
        assert not bench.schedule().skips
        await user.press("S")
        assert "no skipped run" in user.toast


async def test_off_on_and_log(ws, bench):
    add(bench, "job")
    async with using(ws) as user:
        await user.press("o")
        assert "Off" in user.line_with("› job")
        await user.press("o", "L")
        assert "Active" in user.line_with("› job")
        assert not bench.schedule().spec.policy.log
        assert "keeps one success" in user.text


async def test_a_pause_keeps_what_was_typed_until_it_is_right(ws, bench):
    add(bench, "job")
    async with using(ws) as user:
        await user.press("p", *"2x", "enter")
        assert "✗" in user.text
        await user.press("backspace", "d", "enter")
        assert "Paused until Wed 13:00" in user.text
        await user.press("o")
        assert bench.status() == "active"


async def test_delete_asks_first_and_enter_is_no_answer(ws, bench):
    add(bench, "job")
    async with using(ws) as user:
        await user.press("d", "enter", "n")
        assert bench.status() == "active"
        await user.press("d", "y")
        assert bench.status() == "deleted"
        assert "No repeats yet" in user.text
        await user.press("u")
        assert "Active" in user.line_with("› job")


async def test_stop_asks_first(ws, bench):
    add(bench, "job", command=GATED)
    async with using(ws) as user:
        await user.press("x")
        assert "There is no run to stop" in user.toast
        await user.press("r")
        bench.step_until(lambda: bench.runs()[0].pid)
        await user.refresh()
        assert f"pid {bench.runs()[0].pid}" in user.text
        await user.press("x")
        assert bench.runs()[0].stop_reason is None
        await user.press("y")
        bench.step_until(lambda: bench.states() == ["cancelled"])


async def test_marked_rows_change_together_and_undo_steps_back(ws, bench):
    add(bench, "a", "b", "c")

    def statuses():
        return [bench.status(name) for name in "abc"]

    async with using(ws) as user:
        await user.press("space", "space")
        assert "2 marked" in user.text
        await user.press("o", "o")
        assert statuses() == ["off", "off", "off"]
        await user.press("u")
        assert statuses() == ["off", "off", "active"]
        await user.press("u")
        assert statuses() == ["active"] * 3
        await user.press("u")
        assert "Undo adding c" in user.text, "an older change is not undone unasked"
        await user.press("escape")
        assert statuses() == ["active"] * 3


async def test_marked_rows_change_all_or_not_at_all(ws, bench):
    add(bench, "a", "b")
    async with using(ws) as user:
        await user.press("s", "space", "space", "S")
        assert "b has no skipped run" in user.toast
        assert bench.schedule("a").skips


async def test_a_protected_environment_asks_for_a_reference_and_a_reason(ws, bench):
    add_environment(ws, "prod", protected=True)
    bench.ws = ws.noting("CHG-0", "set up")
    add(bench, "wipe", env="prod", destructive=True)
    async with using(ws) as user:
        await user.press("o", "enter")
        assert "cannot be blank" in user.text
        await user.press(*"CHG-1", "enter", *"tidy", "enter")
    (change,) = ws.store.changes.find(ChangeFilter(), 1)
    assert (change.action, change.change_ref, change.reason) == ("off", "CHG-1", "tidy")


async def test_a_viewer_is_offered_no_change(ws, bench):
    add(bench, "job")
    with ws.transaction():
        ws.store.people.add(Person(name=ws.actor, role="viewer"))
    async with using(ws) as user:
        assert "view only" in user.text
        assert user.text.splitlines()[-1].startswith(" l output  w why  h history")
        await user.press(*"nersopdxLu")
        assert (user.app.screen, user.toast) == (user.app.home, "")
        await user.press("ctrl+p", *"open a maintenance")
        assert "Nothing matches" in user.text


async def test_running_a_held_schedule_prompts_for_its_missing_inputs(ws, clock):
    seed_with_flows(ws, clock)
    async with using(ws) as user:
        await user.press("G", "r")
        assert "weekly needs region" in user.text
        await user.press(*"us", "enter")
    (run,) = ws.store.runs.find(RunFilter(), 1)
    assert (run.name, run.spec.data) == ("weekly", {"region": "us"})


async def test_a_wait_is_resumed_or_stopped_but_not_deleted(ws, clock):
    seed_with_flows(ws, clock)
    (run,) = ws.store.runs.find(RunFilter(states=("waiting",)))
    async with using(ws) as user:
        await user.press("4", "d")
        assert user.app.screen is user.app.home
        await user.press("r")
        assert [task.due_at for task in ws.store.tasks.open_of(run.id)] == [clock.now]
        await user.press("x", "y")
        assert ws.store.runs.get(run.id).state == "cancelled"
        assert "No run is waiting" in user.text


async def test_the_palette_finds_schedules_and_actions(ws, bench):
    add(bench, "job")
    bench.add("later", at="in 1 hour")
    async with using(ws) as user:
        await user.press("ctrl+p", *"later", "enter")
        assert "› later" in user.text
        await user.press("ctrl+p", *"turn on or", "enter")
        assert (bench.status("later"), bench.status()) == ("off", "active")


async def test_the_display_zone_is_a_setting_and_moves_no_schedule(ws, bench):
    (before,) = add(bench, "job")
    async with using(ws) as user:
        await user.press("ctrl+p", *"zone", "enter", *"new york", "enter")
        assert "America/New_York 07:00" in user.text
        assert "Tue 2 Mar  04:00  09:00 UTC" in user.text
    assert load_settings(ws.settings_path).display_zone == "America/New_York"
    assert bench.schedule() == before


async def test_a_maintenance_window_shows_in_the_header_until_it_is_ended(ws, bench):
    add(bench, "job")
    async with using(ws) as user:
        await user.press("ctrl+p", *"open a m", "enter", "enter", *"2h", "enter", "down", "enter")
        (window,) = windows(ws)
        assert (window.ends_at, window.catch_up) == (utc("2027-03-01 14:00"), True)
        assert "Maintenance: no run starts until 15:00" in user.text
        await user.press("ctrl+p", *"end m", "enter")
        assert "Maintenance" not in user.text
        assert bench.status() == "active"


async def test_run_all_that_is_due(ws, bench, clock):
    add(bench, "job")
    clock.set("2027-03-02 09:00:10")
    async with using(ws) as user:
        await user.press("ctrl+p", *"run all", "enter")
        await user.until(lambda: "1 succeeded" in user.toast)
    assert bench.states() == ["succeeded"]


async def test_somebody_elses_later_change_is_not_undone(ws, bench):
    add(bench, "job")
    async with using(ws) as user:
        await user.press("s")
        turn_off(replace(ws, actor="dev2"), "job")
        await user.press("u")
        assert "dev2 has changed job since" in user.toast
