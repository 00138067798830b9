"""`daemon` and `nobody` are Unix users everywhere, and are made database roles too."""

import os
from contextlib import closing
from unittest.mock import patch

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.loop import Loop
from scheduler_tui.errors import NotAllowed
from scheduler_tui.model.alerts.rule import DeliveryFilter
from scheduler_tui.workspace.access import is_admin, may_change
from scheduler_tui.workspace.records import record_event
from tests.support.alerts import serving_hook
from tests.support.cli import Cli

on_postgres = pytest.mark.databases("postgres")
ADD = "--every 1m --zone UTC --command true"


@pytest.fixture
def as_person(database, store_location, clock, request):
    def as_person(name):
        if database == "postgres":
            return Cli(request.getfixturevalue("postgres").as_role(store_location, name), clock)

        def call(*arguments, **options):
            with patch("scheduler_tui.cli.workspace._unix_user", return_value=name):
                return Cli(store_location, clock)(*arguments, **options)

        return call

    return as_person


@pytest.fixture
def member(cli, as_person):
    person = as_person("daemon")
    cli("team init")
    cli("user add daemon")
    return person


@pytest.fixture
def viewer(cli, as_person, member):
    person = as_person("nobody")
    cli("user add nobody --role Viewer")
    return person


@pytest.fixture
def not_root(monkeypatch):
    """Root runs no loop on a team's store."""
    monkeypatch.setattr("scheduler_tui.engine.peers._refuse_root", lambda ws, how: None)


def owner(cli, name="job"):
    return cli.json(f"show {name}")["owner"]


def test_the_founder_is_the_first_admin_and_takes_over_what_is_there(cli, ws, bench):
    ws.store.schedules.update(bench.add(every="1m"), owner="somebody")
    assert "team init" in cli("user add daemon", code=4).err
    cli("team init")
    assert cli.json("user list") == [
        {
            "name": ws.actor,
            "role": "admin",
            "environments": [],
            "active": True,
            "schedules": 1,
            "may_run": [],
        }
    ]
    assert "has a team already" in cli("team init", code=4).err


def test_bad_input_changes_nobody(cli, member, ws):
    before = ws.store.people.all()
    cli("user add no-such-person", code=3)
    cli("user add daemon", code=4)
    cli("user edit daemon --role boss", code=2)
    cli("user edit daemon --role admin --env nowhere", code=3)
    cli("user edit daemon --env default --all-envs", code=2)
    assert "did you mean" in cli("user disable demon", code=3).err
    cli("chown daemon", code=2)
    assert ws.store.people.all() == before


def test_editing_and_turning_on_take_ownership_and_turning_off_does_not(cli, member, ws):
    cli(f"add job {ADD}")
    member("off job")
    assert owner(cli) == ws.actor
    member("on job")
    assert owner(cli) == "daemon"
    cli("edit job --retries 1")
    assert owner(cli) == ws.actor


def test_a_member_manages_neither_people_nor_hosts_and_keeps_to_their_environments(cli, member):
    cli("env add staging")
    cli("user edit daemon --env staging")
    member(f"add job {ADD} --env staging")
    for line in (f"add other {ADD}", "edit job --env default", "user edit daemon --role admin"):
        member(line, code=4)
    for line in ("host retire web", "env add mine", "store copy elsewhere.db"):
        assert "is not an admin" in member(line, code=4).err


def test_the_last_admin_stays(cli, member, ws):
    for line in ("disable {}", "edit {} --role member", "edit {} --env default"):
        assert "last admin" in cli("user " + line.format(ws.actor), code=4).err
    cli("user edit daemon --role admin")
    member(f"user edit {ws.actor} --role member")
    assert "last admin" in member("user disable daemon", code=4).err
    member(f"user edit {ws.actor} --role admin")
    member("user disable daemon")
    member(f"add job {ADD}", code=4)


def test_disabling_lists_what_will_stop_and_chown_keeps_it_going(cli, member, bench, not_root):
    for line in (f"add job {ADD}", f"add kept {ADD}", f"add idle {ADD} --off"):
        member(line)
    asked = cli("user disable daemon", terminal=True, stdin="n\n", code=1).err
    assert ("job (in default)" in asked, "idle" in asked) == (True, False)
    assert cli.json("user disable daemon")["will_stop"] == ["job", "kept"]
    assert "would not run: daemon is disabled" in cli("chown kept daemon", code=4).err
    cli(f"chown kept {bench.ws.actor}")
    bench.settle(minutes=1)
    assert bench.states("kept") == ["succeeded"]
    assert bench.runs()[0].error == "its owner is not allowed: daemon is disabled"
    cli("user edit daemon --enable")
    bench.settle(minutes=1)
    assert [(run.state, run.owner) for run in bench.runs()][1:] == [("succeeded", "daemon")]
    actions = [change["action"] for change in cli.json("history")]
    assert actions[:3] == ["edit_user", "chown", "disable_user"]


def test_only_an_admin_moves_a_schedule_between_two_other_people(cli, member, viewer, ws):
    cli(f"add job {ADD}")
    member(f"add own {ADD}")
    cli("user edit nobody --role member")
    member("chown own job nobody", code=4)
    assert owner(cli, "own") == "daemon"
    member("chown job daemon")
    member("chown own job nobody")
    assert (owner(cli), owner(cli, "own")) == ("nobody", "nobody")


def test_a_protected_environment_wants_a_reference_and_for_destructive_work_a_reason(cli, member):
    cli("env add live --protected")
    line = f"add job {ADD} --env live --destructive"
    assert "--change-ref" in member(line, code=2).err
    assert "--reason" in member(f"{line} --change-ref CHG-1", code=2).err
    member(f"{line} --change-ref CHG-1 --reason 'old data'")
    for change in ("off job", "run job", "delete job", "skip job", "chown job daemon"):
        member(change, code=2)
    (change,) = cli.json("history job")
    assert (change["by"], change["change_ref"], change["reason"]) == ("daemon", "CHG-1", "old data")
    shown = cli("history job").out
    assert ("CHG-1" in shown, "old data" in shown) == (True, True)


def test_a_viewer_reads_everything_and_changes_nothing(cli, viewer, bench, not_root, tmp_path):
    bench.add(every="1m", command="echo hello; false")
    bench.settle(minutes=1)
    before = cli.json("history"), cli.json("runs"), cli.json("inbox")
    assert viewer("logs job").out == "hello\n"
    reads = "list|show job|runs|history|upcoming|preview job|why job|events|inbox|export|metrics"
    for line in f"{reads}|user list|host list|env list|flow list|pool list|notify list".split("|"):
        viewer(line)
    viewer("status", code=None)
    viewer("backup", tmp_path / "copy.db")
    writes = "off job|run job|skip job|delete job|retry 1|edit job --retries 1|pool set disk 2"
    for line in f"{writes}|add new {ADD}|tick|daemon|prune|pause --all --until +1h".split("|"):
        viewer(line, code=4)
    assert (cli.json("history"), cli.json("runs"), cli.json("inbox")) == before


@on_postgres
def test_the_database_itself_holds_each_role(cli, viewer, postgres, store_location, ws, home):
    from psycopg.errors import InsufficientPrivilege

    def refused(name, sql):
        try:
            postgres.sql(sql, url=postgres.as_role(store_location, name))
        except InsufficientPrivilege:
            return True
        return False

    for table in ws.store.database.tables():
        assert not refused("nobody", f"SELECT * FROM {table}")
        assert refused("nobody", f"DELETE FROM {table}")
        assert refused("stranger", f"SELECT * FROM {table}")
    assert not refused("daemon", "UPDATE schedules SET off = 1")
    assert refused("daemon", "UPDATE people SET role = 'admin'")
    assert refused("daemon", "SELECT scheduler_apply_grants()")
    with closing((seen := open_workspace(postgres.as_role(store_location, "nobody"), home)).store):
        assert (seen.actor, may_change(seen), is_admin(seen)) == ("nobody", False, False)
    cli("user edit daemon --role viewer")
    assert refused("daemon", "UPDATE schedules SET off = 1")
    cli("user disable daemon")
    assert refused("daemon", "SELECT * FROM schedules")


@on_postgres
def test_a_viewer_whom_the_database_does_not_hold_is_a_warning(cli, member):
    assert "still lets postgres write" in cli("user add postgres --role viewer").err


@on_postgres
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_root_loop_refuses_a_database_that_another_role_can_write(member, ws):
    with (
        pytest.raises(NotAllowed, match="the role daemon can write to it"),
        closing(Loop(ws, "here", "daemon")) as loop,
    ):
        loop.step()


@pytest.mark.parametrize(
    "change", ["disable daemon", "edit daemon --role viewer", "edit daemon --env staging"]
)
def test_every_kind_of_rule_stops_with_its_owner(cli, member, bench, not_root, change):
    cli("env add staging")
    cli(f"add job {ADD}")
    cli("add next --daily 00:00 --zone UTC --command true")
    with serving_hook() as hook:
        for way in (f"--url {hook.url()}", "--mail root", "--command true", "--run next"):
            member(f"notify add --on succeeded --schedule job {way}")
        assert "rule 2, to root" in cli(f"user {change}").out
        assert cli.json(f"user {change}")["rules_will_stop"] == [1, 2, 3, 4]
        bench.settle(minutes=1)
        assert "owner is not allowed" in cli("notify test 1", code=1).out
    assert (bench.states(None), hook.requests) == (["succeeded", "skipped", "skipped"], [])
    assert "rule 4 called for it, but the rule is stopped" in bench.runs("next")[0].error
    assert message_errors(bench) == []
    assert all("owner is not allowed" in rule["error"] for rule in cli.json("notify list"))
    assert "rule 1 is stopped" in cli("doctor", code=1).out


def test_unsent_messages_stop_too_and_adding_the_rule_again_takes_it_over(cli, member, bench):
    def fail():
        with bench.ws.transaction():
            record_event(bench.ws, "failed", "it failed")

    with serving_hook() as hook:
        rule = f"notify add --on failed --url {hook.url()}"
        member(rule)
        fail()
        cli("user disable daemon")
        cli("notify send")
        assert hook.requests == []
        assert message_errors(bench) == ["given up: its owner is not allowed: daemon is disabled"]
        taken = cli.json(rule)
        assert (taken["id"], taken["owner"], taken["error"]) == (1, bench.ws.actor, None)
        fail()
        cli("notify send")
        assert len(hook.requests) == 1


def message_errors(bench):
    return [each.error for each in bench.ws.store.deliveries.find(DeliveryFilter())]
