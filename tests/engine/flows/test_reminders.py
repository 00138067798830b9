import math
from unittest.mock import patch

import pytest

from scheduler_tui.engine.flows.remind import book
from scheduler_tui.errors import BadInput
from scheduler_tui.model.flows.document_reader import BadFlow
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.workspace.flows.progress import warnings_of
from scheduler_tui.workspace.team.environments import add_environment
from tests.support.flows import deploy, flow_of_steps, run_steps

TARGET = 'name = "target"\n{}\n[[steps]]\nrun = "true"'
REMIND = 'remind = { in = "1h", flow = "target", max_late = "2h", data = { n = "{n}", to = "x" } }'


def booked(bench):
    (reminder,) = bench.ws.store.schedules.find(ScheduleFilter(kinds=("reminder",)))
    return reminder


def remind(bench, head="", **span):
    deploy(bench.ws, TARGET.format(head))
    sender = run_steps(bench, REMIND, data={"n": "7", "private": 1}, var=["A=b"])
    bench.restart_loop()
    bench.settle(**span)
    (run,) = bench.runs(booked(bench).id)
    return sender, run


def test_a_reminder_gets_its_data_and_the_facts(bench):
    sender, run = remind(bench, minutes=65)
    assert (run.state, run.parent_run, run.spec.job.var) == ("succeeded", sender.id, {"A": "b"})
    assert run.variables == {
        "n": "7",
        "reminder": {
            "n": "7",
            "sent_by": {"flow": "f", "run": sender.id},
            "due_at": "2027-03-01T13:00:00Z",
            "late": {"seconds": 300, "max_seconds": 7200, "catch_up": True},
            "channel": "reminder",
            "is_test": False,
        },
    }
    assert warnings_of(bench.ws, sender) == ["to is a reserved name, and is dropped"]


def test_declared_fields_are_typed_and_a_missing_one_is_only_a_warning(bench):
    head = '[reminder]\nvariable = "visit"\nfields.n.type = "number"\nfields.phone.required = true'
    _, run = remind(bench, head, hours=1)
    assert (run.state, "n" in run.variables) == ("succeeded", False)
    assert (run.variables["visit"]["n"], run.variables["visit"]["phone"]) == (7, "")
    assert warnings_of(bench.ws, run) == ["the required field phone is missing, and is left empty"]


def test_a_reminder_past_its_max_late_is_missed(bench):
    assert remind(bench, hours=4)[1].state == "missed"


def test_a_flow_reminds_itself_at_its_reminder_step_whatever_is_deployed_since(bench):
    head = '[inputs.id]\nrequired = true\n[starts]\nreminder = "later"'
    later = 'name = "later"\nif.schedule.kind = "reminder"\nrun = "echo reminded"'
    run_steps(bench, 'remind = { in = "1h" }', later, head=head, set=["id=1"])
    stricter = f"[inputs.more]\nrequired = true\n{head}"
    deploy(bench.ws, flow_of_steps('remind = { in = "1h" }', later, head=stricter))
    bench.settle(hours=1)
    (run,) = bench.runs(booked(bench).id)
    assert (bench.output(run), run.version) == ("reminded\n", 2)
    with pytest.raises(BadInput, match="step later is only for reminders"):
        bench.add("other", flow="f", now=True, start_step="later")


def test_an_endless_chain_of_reminders_is_warned_of(ws):
    (warning,) = deploy(ws, flow_of_steps('remind = { in = "1h" }')).warnings
    assert "each reminder will book another" in warning


def test_the_target_is_checked_at_deploy_in_its_own_environment(bench):
    add_environment(bench.ws, "live")
    deploy(bench.ws, TARGET.format(""))
    step = 'remind = { in = "1h", flow = "target", env = "live" }'
    with pytest.raises(BadFlow, match=r"step 1: remind: flow: target is not deployed in live"):
        run_steps(bench, step)
    deploy(bench.ws, TARGET.format(""), "live")
    run_steps(bench, step)
    assert booked(bench).environment == "live"


def test_the_reminders_of_a_pass_share_a_transaction_and_a_bad_one_fails_alone(bench, monkeypatch):
    deploy(bench.ws, flow_of_steps('remind = { in = "{wait}" }'))
    for name, wait in {"first": "1h", "bad": "never", "last": "2h"}.items():
        bench.add(name, flow="f", now=True, data={"wait": wait})
    monkeypatch.setattr("scheduler_tui.engine.flows.remind._LONGEST_LOCK", math.inf)
    database, commits = bench.loop.ws.store.database, []

    def counted(ws, tasks):
        with patch.object(database, "_commit", wraps=database._commit) as commit:
            book(ws, tasks)
        commits.append((len(tasks), commit.call_count))

    monkeypatch.setattr("scheduler_tui.engine.loop.book", counted)
    bench.settle()
    assert max(commits) == (3, 1)
    assert bench.states(None) == ["succeeded", "failed", "succeeded"]
    assert bench.ws.store.schedules.count(ScheduleFilter(kinds=("reminder",))) == 2
