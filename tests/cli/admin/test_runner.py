"""`nobody` is a Unix user everywhere, and is made a database role too."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import CATALOG
from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.errors import NotAllowed
from scheduler_tui.model.starts.request import Request
from scheduler_tui.workspace.team import runners
from tests.cli.admin.test_team import as_person, not_root  # noqa: F401
from tests.support.flows import deploy, flow_of_steps
from tests.support.storage.constraints import refuse

pytestmark = pytest.mark.usefixtures("not_root")
on_postgres = pytest.mark.databases("postgres")

# These never read or write a store.
STORELESS = {"schema", "flow schema", "demo", "scan", "run-unit"}
STORELESS |= {"config list", "config get", "config set", "config unset"}
# If one of these were let through, it would change the machine. `service print` stands for them.
UNTRIED = {"service install", "service remove"}


@pytest.fixture
def ci(cli, bench, as_person):  # noqa: F811
    person = as_person("nobody")
    bench.add("deploy", manual=True, command='echo "to $DATA_region"')
    bench.add("payroll", manual=True, command="echo salaries")
    cli("team init")
    cli("user add nobody --role runner --schedule deploy")
    return person


@pytest.fixture
def impatient(monkeypatch):
    """The bench's loop counts as running, but answers only when the test steps it."""
    monkeypatch.setattr("scheduler_tui.cli.runs.run._ANSWER_WITHIN", 0)


def everything(ws):
    database = ws.store.database
    tables = set(database.tables()) - {"scheduler_store"}
    return {table: database.query(f"SELECT * FROM {table}") for table in tables}


def while_the_loop_works(bench, command):
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(command)
        bench.step_until(done.done)
        return done.result()


@pytest.mark.slow
def test_every_other_command_is_refused_and_changes_nothing(ci, ws, tmp_path, monkeypatch):
    """Each is tried with its first example, with no program of the machine's in reach."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("SCHEDULER_RUN_ID", "1")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "booking.toml").write_text(flow_of_steps('run = "true"'))
    (tmp_path / "jobs.toml").write_text('[[schedules]]\nname = "a"\nevery = "1h"\ncommand = "ls"')
    before, let_through = everything(ws), {}
    for declared in (each for name in CATALOG for each in declared_under(name)):
        if declared.path in {*runners.COMMANDS, *STORELESS, *UNTRIED}:
            continue
        words = shlex.split(declared.examples[0], comments=True)
        words = words[words.index("scheduler") + 1 :]
        end = next((at for at, word in enumerate(words) if word in ("|", ">", "<", "&&")), None)
        result = ci("", *words[:end], code=None)
        if (result.code, result.out) != (4, "") or "is a runner" not in result.err:
            let_through[declared.path] = result.code, result.out[:100], result.err[:200]
    assert let_through == {}
    assert everything(ws) == before


def test_the_app_is_refused_with_what_the_runner_may_do(ci):
    refusal = ci("", code=4, terminal=True).err
    assert "run, show, runs, logs and why" in " ".join(refusal.split())
    assert "default/deploy" in refusal


@pytest.mark.databases("sqlite")
def test_it_cannot_stop_a_teams_daemon(ci, cli, store_location):
    os.chmod(store_location, 0o660)
    assert "is a runner" in ci("daemon --stop", code=4).err
    cli("daemon --stop")


def test_its_start_is_one_row_and_a_loop_makes_the_run(ci, cli, bench, ws):
    before = everything(ws)
    result = ci("run deploy --set region=eu --key b1 --json")
    assert (result.json["id"], result.json["key"]) == (None, "b1")
    assert "no loop has taken" in result.err
    assert [table for table, rows in everything(ws).items() if rows != before[table]] == [
        "requests"
    ]
    ci("run deploy --set region=us --key b1")
    bench.settle()
    (run,) = ci("runs --json").json
    assert (run["state"], run["by"], run["key"]) == ("succeeded", "nobody", "b1")
    assert ci("logs deploy").out == "to eu\n"
    assert ci("run deploy --key b1 --wait").out == "to eu\n"
    assert "succeeded" in ci("why deploy").out
    assert ci("show deploy --json").json["last_run_id"] == run["id"]


def test_one_tick_takes_a_request_to_its_end(ci, cli):
    ci("run deploy")
    cli("tick")
    assert [run["state"] for run in ci("runs deploy --json").json] == ["succeeded"]


@pytest.mark.parametrize(("command", "code"), [("echo hi", 0), ("echo hi; false", 1)])
def test_waiting_leaves_the_job_to_a_loop(ci, bench, command, code):
    bench.edit("deploy", command=command)
    result = while_the_loop_works(bench, lambda: ci("run deploy --wait", code=code))
    assert result.out == "hi\n"
    assert [run.host for run in bench.runs("deploy")] == ["here"]
    assert [host.name for host in bench.ws.store.hosts.all()] == ["here"]


def test_it_sees_nothing_of_other_schedules(ci, cli, bench):
    bench.add("after-pay", after_success=["deploy"])
    bench.edit("deploy", after_success=["payroll"], manual=None)
    cli("hook add deploy")
    cli("run payroll")
    bench.settle()
    other, (run,) = bench.schedule("payroll"), bench.runs("payroll")
    for command in runners.COMMANDS:
        for ref in ("payroll", other.uuid, run.id if command == "logs" else other.id):
            assert ci(command, ref, code=3).out == ""
        assert "payroll" not in ci(command, "payrol", code=3).err
    for line in ("runs", "runs '*'", "runs --env default", "runs --state succeeded"):
        assert [each["schedule"] for each in ci(line, "--json").json] == ["deploy"]
    assert ci("runs --search pay --json").json == []
    shown = ci("show deploy").out
    assert [word for word in ("after-pay", "deleted", "Hooks") if word in shown] == []


@pytest.mark.usefixtures("impatient")
def test_a_flow_may_call_another_book_a_reminder_and_ask(ci, cli, bench, ws):
    deploy(ws, 'name = "inner"\n[[steps]]\nrun = "echo inside"\n')
    steps = ('name = "call"\nflow = "inner"', 'remind = { in = "1h" }', 'approve = "Go on?"')
    deploy(ws, flow_of_steps(*steps))
    bench.edit("deploy", flow="f")
    ci("run deploy")
    bench.settle()
    (run,) = ci("runs deploy --json").json
    assert run["state"] == "waiting"
    assert "Go on?" in ci("why deploy").out
    assert ci("logs deploy --step call").out == "inside\n"
    assert [each["owner"] for each in cli.json("list") if each["booked_by"]] == [ws.actor]
    ci("approve", run["id"], code=4)
    cli("approve", run["id"])
    bench.settle()
    assert ci("logs deploy --json").json["state"] == "succeeded"


def test_it_overrules_no_switch_and_sets_only_data(ci, cli, ws):
    assert "scheduler's to set" in ci("run deploy --set state=x", code=2).err
    ci("run deploy --set region", code=2)
    ci("run deploy --key ''", code=2)
    cli("off deploy")
    assert "is off" in ci("run deploy", code=4).err
    cli("on deploy")
    cli("pause --all --for 1h")
    assert "does not start now" in ci("run deploy", code=4).err
    assert ws.store.requests.unanswered(1) == []


def test_it_hears_of_a_refusal_by_the_loop(ci, cli, bench):
    cli("env edit default --var target=hush")
    line = "run deploy --set target=mine --key b1 --wait"
    refusal = while_the_loop_works(bench, lambda: ci(line, code=4)).err
    assert "environment's to set" in refusal
    assert "hush" not in refusal
    while_the_loop_works(bench, lambda: ci("run deploy --key b1 --wait"))


def test_a_protected_environment_needs_a_change_reference(ci, cli, bench):
    cli("env edit default --protected")
    assert "--change-ref" in ci("run deploy", code=2).err
    ci("run deploy --change-ref CHG-7")
    bench.settle()
    change = cli.json("history")[0]
    assert (change["action"], change["by"], change["change_ref"]) == ("run", "nobody", "CHG-7")


@pytest.mark.parametrize(
    "change",
    ["user disable nobody", "user edit nobody --schedule payroll", "delete deploy", "off deploy"],
)
def test_the_loop_checks_a_request_again(ci, cli, bench, change):
    ci("run deploy")
    cli(change)
    bench.settle()
    assert [(run.state, run.reason) for run in bench.runs("deploy")] == [("skipped", "not_allowed")]


def test_a_queued_run_fails_once_its_runner_has_lost_the_schedule(ci, cli, bench):
    bench.edit("deploy", host="elsewhere")
    ci("run deploy")
    bench.settle()
    (run,) = bench.runs("deploy")
    assert cli.json("user edit nobody --enable")["runs_will_fail"] == []
    assert cli.json("user edit nobody --schedule payroll")["runs_will_fail"] == [run.id]
    cli("tick --label elsewhere", code=None)
    assert "owner is not allowed" in bench.runs("deploy")[0].error


@pytest.mark.parametrize(
    ("flags", "environments"),
    [
        ("--role member", ["default"]),
        ("--role viewer", ["default"]),
        ("--role admin", ["default"]),
        ("--role member --env other", ["other"]),
        ("--role member --all-envs", []),
    ],
)
def test_a_runner_takes_a_new_role_only_where_its_schedules_are(ci, cli, flags, environments):
    cli("env add other")
    assert cli.json(f"user edit nobody {flags}")["environments"] == environments


def test_a_runner_whose_schedules_were_pruned_needs_its_environments_named(ci, cli, bench):
    cli("add once --now -- true")
    cli("user edit nobody --schedule once")
    bench.settle()
    bench.clock.advance(days=400)
    assert cli.json("prune --yes")["schedules"] == 1
    assert "--all-envs" in cli("user edit nobody --role member", code=2).err


def test_a_member_who_became_a_runner_owns_no_times(ci, cli, bench):
    cli("user edit nobody --role member")
    ci("edit deploy --every 1m")
    assert cli.json("user edit nobody --role runner --schedule deploy")["will_stop"] == ["deploy"]
    bench.settle(minutes=1)
    assert {run.state for run in bench.runs("deploy")} == {"failed"}


def test_a_bad_request_holds_up_no_other(ci, bench, ws):
    own = {"schedule_id": bench.schedule("deploy").id, "actor": "nobody"}
    others = {"schedule_id": bench.schedule("payroll").id}
    for odd in ({"data": "{"}, {"data": "[1]"}, {"key": " "}, {"actor": "who"}, others, {}):
        with ws.transaction():
            ws.store.requests.add(Request(**own | odd))
    bench.settle()
    assert sorted(run.state for run in bench.runs(None)) == ["skipped"] * 5 + ["succeeded"]


def test_a_request_that_can_get_no_run_is_not_dropped_in_silence(ci, cli, bench, ws):
    ci("run deploy")
    refuse(ws, "INSERT ON runs", "NEW.name = 'deploy'")
    bench.settle()
    assert ws.store.requests.unanswered(1) == bench.runs("deploy") == []
    (event,) = bench.events("missed")
    assert "the run of deploy that nobody asked for" in event.message
    assert "house rule" in event.message


def test_a_copy_neither_takes_requests_nor_repeats_them(ci, cli, bench, ws):
    ci("run deploy")
    with ws.transaction():
        ws.store.seal("this is a copy")
    assert "this is a copy" in ci("run deploy", code=4).err
    cli("store review --yes")
    bench.settle()
    assert [run.state for run in bench.runs("deploy")] == ["skipped"]


def test_a_name_that_is_used_again_is_not_the_runners(ci, cli, bench):
    cli("edit deploy --name ship")
    assert ci("show ship --json").json["name"] == "ship"
    cli("delete ship")
    bench.add("ship", manual=True)
    assert "is deleted" in ci("run ship", code=3).err
    assert cli.json("user list")[0]["may_run"] == []


def test_naming_its_schedules(ci, cli, ws):
    before = ws.store.people.all()
    cli("user edit nobody --schedule nothing", code=3)
    cli("user edit nobody --schedule 'dep*'", code=3)
    cli("user edit nobody --env default", code=2)
    cli("user edit nobody --role member --schedule deploy", code=2)
    cli("chown deploy nobody", code=4)
    assert ws.store.people.all() == before
    both = ["default/deploy", "default/payroll"]
    assert cli.json("user edit nobody --schedule payroll --schedule deploy")["may_run"] == both
    assert ", ".join(both) in cli("user list").out
    assert cli.json("history")[0]["after"]["may_run"] == both
    assert cli.json("user edit nobody --role viewer")["may_run"] == []
    assert "--schedule" in cli("user edit nobody --role runner", code=2).err


@on_postgres
def test_the_database_lets_it_write_only_a_request_in_its_own_name(
    ci, postgres, store_location, home
):
    with closing(open_workspace(postgres.as_role(store_location, "nobody"), home)) as own:
        database = own.store.database
        writable = database.query(
            "SELECT table_name, privilege_type FROM information_schema.table_privileges"
            " WHERE grantee = 'nobody' AND privilege_type <> 'SELECT'"
        )
        assert writable == []
        for sql in (
            "INSERT INTO requests (schedule_id, actor) VALUES (2, 'other')",
            "INSERT INTO requests (schedule_id, run_id) VALUES (1, NULL)",
            "SELECT variables FROM environments",
            *(f"SELECT 1 FROM {table}" for table in ("hooks", "rules", "deliveries")),
        ):
            with pytest.raises(NotAllowed):
                database.query(sql)
        sql = "INSERT INTO requests (schedule_id) VALUES (1) RETURNING actor"
        assert database.query(sql) == [("nobody",)]
