"""Where two features meet, the rules of both hold."""

from dataclasses import replace

import pytest

from scheduler_tui.engine.daemon.tick import wait_for_run
from scheduler_tui.errors import BadInput, NotAllowed
from scheduler_tui.model.alerts.event import EventFilter
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.model.team.people import Person
from scheduler_tui.workspace.runs.actions import resume_run, retry_run, run_now, stop_run
from scheduler_tui.workspace.schedules.edits import add_schedule
from scheduler_tui.workspace.schedules.history import last_own_change
from scheduler_tui.workspace.schedules.reminders import book_reminder
from scheduler_tui.workspace.team.environments import add_environment
from scheduler_tui.workspace.team.people import found_team
from tests.support.flows import deploy, flow_of_steps

FOLLOW_UP = {"in": "1h", "command": "true"}


def teammate(ws, role):
    found_team(ws)
    with ws.transaction():
        ws.store.people.add(Person(name=role, role=role))
    return replace(ws, actor=role)


def test_undo_passes_over_a_reminder_that_a_job_booked(bench):
    bench.add(every="1h")
    bench.edit(timeout="5m")
    book_reminder(bench.ws, run_now(bench.ws, "job"), FOLLOW_UP)
    change = last_own_change(bench.ws)
    assert (change.action, change.subject) == ("edit", "job")


def test_a_job_needs_a_reference_to_book_into_a_protected_environment_from_outside(bench):
    ws, approved = bench.ws, bench.ws.noting("CHG-1", None)
    add_environment(ws, "prod", protected=True)
    bench.add(every="1h")
    outside = run_now(ws, "job")
    with pytest.raises(BadInput, match="prod is protected"):
        book_reminder(ws, outside, FOLLOW_UP | {"env": "prod"})
    assert book_reminder(approved, outside, FOLLOW_UP | {"env": "prod"}).environment == "prod"

    add_schedule(approved, bench.spec("inside", every="1h", env="prod"))
    assert book_reminder(ws, run_now(approved, "inside"), FOLLOW_UP).environment == "prod"


def test_a_flow_that_books_into_a_protected_environment_is_approved_at_its_deploy(bench):
    ws, approved = bench.ws, bench.ws.noting("CHG-1", None)
    add_environment(ws, "prod", protected=True)
    deploy(approved, flow_of_steps('run = "true"'), "prod")
    booking = flow_of_steps('remind = { in = "1h", env = "prod" }')
    with pytest.raises(BadInput, match="prod is protected"):
        deploy(ws, booking)

    deploy(approved, booking)
    bench.add(flow="f", now=True)
    bench.settle()
    (reminder,) = ws.store.schedules.find(ScheduleFilter(kinds=("reminder",)))
    assert reminder.environment == "prod"


@pytest.mark.parametrize(
    ("step", "act"),
    [('run = "false"', retry_run), ('wait_for = "1h"', resume_run), ('wait_for = "1h"', stop_run)],
)
def test_a_run_is_as_destructive_as_the_version_that_it_began_with(bench, step, act):
    add_environment(bench.ws, "prod", protected=True)
    approved = bench.ws.noting("CHG-1", "planned")
    deploy(approved, flow_of_steps(step, head="destructive = true"), "prod")
    add_schedule(approved, bench.spec(flow="f", env="prod", now=True))
    bench.settle()
    deploy(approved, flow_of_steps('run = "true"'), "prod")
    (run,) = bench.runs()
    with pytest.raises(BadInput, match="give a reason"):
        act(bench.ws.noting("CHG-2", None), run.id)
    act(approved, run.id)


@pytest.mark.parametrize(("token", "state"), [("new", "failed"), ("old", "succeeded")])
def test_a_retry_s_data_keeps_its_expiry_unless_that_same_data_was_given_more_time(
    bench, token, state
):
    bench.add(every="1h", data={"token": "old"}, data_expires="in 30 minutes")
    bench.settle(hours=1)
    bench.edit(data={"token": token}, data_expires="in 2 days")
    retry_run(bench.ws, bench.runs()[0].id)
    bench.settle()
    assert bench.states() == ["failed", state]


def test_a_viewer_who_waits_for_a_run_does_not_start_it(bench):
    viewer = teammate(bench.ws, "viewer")
    bench.add(every="1h")
    run = run_now(bench.ws, "job")
    with pytest.raises(NotAllowed, match="may not run a loop"):
        wait_for_run(viewer, "here", run.id)
    assert bench.states() == ["queued"]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Überweisung", "Überweisung"),
        ("Überweisung", "überw"),
        ("Straße", "straße"),
        ("Отчёт", "ОТЧЁТ"),
        ("ОТЧЁТ", "отчёт"),
        ("new-École", "new-École"),
    ],
)
def test_every_listing_finds_a_name_in_any_alphabet(bench, name, typed):
    bench.add(name, now=True)
    bench.add("other", now=True)
    bench.settle()
    store = bench.ws.store
    assert store.schedules.count(ScheduleFilter(search=typed)) == 1
    assert store.runs.count(RunFilter(search=typed)) == 1
    assert store.events.count(EventFilter(search=typed)) == 1
    assert store.changes.count(ChangeFilter(search=typed)) == 1
