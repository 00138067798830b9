"""All that people and loops do goes on under the policies."""

import asyncio
import os
import shutil
import tempfile
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import pytest

from scheduler_tui.engine.daemon.delivery import send_pending
from scheduler_tui.workspace.settings import save_setting
from scheduler_tui.workspace.upkeep.retention import Sweep
from screens.app import SchedulerApp
from tests.support.alerts import serving_hook
from tests.support.bench import GATED
from tests.support.cli import PROGRAM
from tests.support.daemons import Daemons
from tests.support.enforced import LOOPS, MEMBERS
from tests.support.keeper import eventually
from tests.support.storage.postgres import OWNER
from tests.support.system.unix_users import homeless, require_other_users

DAY = timedelta(days=1) // timedelta(microseconds=1)


def turn_back(team, days, **columns):
    """As if that long had gone by. Only a superuser gets past the triggers."""
    changes = (
        f"UPDATE {table} SET {column} = {column} - {round(days * DAY)}"
        for table, names in columns.items()
        for column in names.split()
    )
    team.sql("postgres", "; ".join(("SET session_replication_role = replica", *changes)))


@pytest.fixture
def public(postgres):
    """A folder, and the server's socket, that other Unix users can reach."""
    require_other_users()
    folder = Path(tempfile.mkdtemp(prefix="scheduler-team-", dir="/tmp"))
    folder.chmod(0o1777)
    postgres.folder.chmod(0o711)
    yield folder
    postgres.folder.chmod(0o700)
    shutil.rmtree(folder)


def test_real_daemons_serve_their_own_environment_and_jobs_get_no_further(team, public):
    team.folder, uids = public, {"staging": 61_001, "production": 61_002}
    (secret := public / "production.env").write_text("PASSWORD=hunter2\n")
    os.chown(secret, uids["production"], -1)
    secret.chmod(0o600)
    with ExitStack() as stack, serving_hook() as hook:
        daemons = Daemons(stack, public)
        for name, uid in uids.items():
            program, variables = homeless(uid)
            own = {"SCHEDULER_STORE": team.url(LOOPS[name]), "SCHEDULER_HOME": f"{public}/{name}"}
            daemons.start("--host", name, program=program, env=variables | own, cwd="/")
            team(
                MEMBERS[name], f"notify add --on approval --env {name} --url {hook.url('/' + name)}"
            )
        team(OWNER, f"notify add --on failed --url {hook.url('/all')}")

        for name, member in MEMBERS.items():
            team.deploy(name, "inner", 'run = "id -u"\nfor_each = [1, 2]\npool = "' + name + '"')
            steps = 'flow = "inner"', 'approve = "Go on?"', 'remind = { in = "1h", flow = "inner" }'
            team.deploy(name, "outer", *steps)
            team.add(name, "etl --flow outer")
            team.add(name, "next --after-success etl", "exit 3")
            team(member, f"notify add --on failed --schedule next --env {name} --command true")
            team(member, "run etl")
            eventually(lambda name=name: hook.bodies(f"/{name}"))
            team(member, "approve etl")
        eventually(lambda: len(hook.bodies("/all")) == 2)
        assert {(each["environment"], each["host"]) for each in hook.bodies("/all")} == {
            (name, name) for name in uids
        }
        rule_runs = "SELECT state FROM runs WHERE cause = 'event'"
        for name, member in MEMBERS.items():
            eventually(lambda member=member: team.sql(member, rule_runs) == [("succeeded",)])
            (hit,) = team.json(member, "search 6100")
            assert team(member, f"logs {hit['id']}").out.count(str(uids[name])) == 2
            assert len(team.json(member, "list --kind reminder")) == 1
        assert team.json(OWNER, "team enforce --dry-run")["will_stop"] == []

        def job(command, flags=""):
            team("dev", "delete job", code=None)
            team.add("staging", f"job --var PYTHONPATH={variables['PYTHONPATH']} {flags}", command)
            return team("dev", "run job --wait", code=1)

        scheduler = " ".join(program[-len(PROGRAM) :])
        assert "not an admin" in job(f"{scheduler} user edit dev --role admin 2>&1").out
        assert "not a member" in job(f"{scheduler} add x --env production --now -- true 2>&1").out
        assert "Permission denied" in job(f"cat {secret} 2>&1").out
        assert "hunter2" not in job("echo $PASSWORD", f"--env-file {secret}").out
        team.add("staging", "pinned --now --host production")
        team("ops", "run next --wait", code=1)
        assert team.states("staging", "pinned") == ["queued"]


def test_a_pool_stays_exact_over_two_hosts_and_is_one_environments(team):
    for name in "abc":
        team.add("staging", f"{name} --now --pool db", GATED)
    team("dev", "pool set db 2")
    assert "belongs to another environment" in team.add("production", "d --pool db", code=4).err
    for host in ("one", "two") * 3:
        team.loop("staging", host).step()
    states = [state for name in "abc" for state in team.states("staging", name)]
    assert sorted(states) == ["queued", "running", "running"]


def test_a_drained_host_takes_over_a_lease_and_the_owner_comes_back_to_nothing(team):
    save_setting(team.folder / LOOPS["staging"] / "config.toml", "lease_seconds", 3)
    a, b = (team.loop("staging", host) for host in "ab")
    b.step()
    team(OWNER, "host drain b")
    command = f'[ "$SCHEDULER_ATTEMPT" != 1 ] || {{ sleep 1; echo late; {GATED}; }}'
    team.add("staging", "job --now --rerunnable --pool db", command)

    def work_to(state, loop):
        eventually(lambda: loop.step() or team.states("staging", "job") == [state])

    work_to("running", a)
    work_to("retrying", b)
    work_to("succeeded", a)
    attempts = team.sql("dev", "SELECT host, state FROM attempts ORDER BY id")
    assert attempts == [("a", "lost"), ("a", "succeeded")]
    assert not a.running


def test_a_loop_prunes_its_own_environment_and_keeps_the_history(team):
    for name in MEMBERS:
        team.add(name, "once --now")
        team.work_to(name, "once", "succeeded")
    old = {"runs": "planned_at finished_at", "schedules": "created_at finished_at"}
    turn_back(team, 400, **old, events="at", changes="at")
    Sweep(team.loop("staging").ws).finish()
    for table in ("schedules", "runs", "tasks", "events"):
        assert not team.sql("dev", f"SELECT 1 FROM {table}")
        assert team.sql("ops", f"SELECT 1 FROM {table}")
    assert team.json("dev", "history -n 1")[0]["action"] == "create"
    team.admit("admin", "--role admin")
    team("admin", "prune")
    assert not team.sql(OWNER, "SELECT 1 FROM schedules")


def test_a_schedule_with_no_log_keeps_only_its_latest_success(team):
    team.add("staging", "quiet --no-log")
    for _ in range(2):
        team("dev", "run quiet")
        team.work_to("staging", "quiet", "succeeded")


def test_silence_and_a_corrected_clock_are_told_within_the_environment(team):
    team.add("staging", "etl --every 1h")
    team.work_until(lambda: True)
    turn_back(team, 0.01, hosts="seen_at")
    team.loop("staging", "second").step()
    turn_back(team, -1, hosts="seen_at")
    team.loop("staging", "third").step()
    kinds = [event["kind"] for event in team.json("dev", "events")]
    assert (kinds.count("host_silent"), kinds.count("clock_changed")) == (1, 1)
    assert [event["kind"] for event in team.json("ops", "events")] == ["loop_started"]


def test_what_an_admin_does_is_told_in_the_environment_that_it_concerns(team):
    team.add("production", "etl")
    with serving_hook() as hook:
        team(OWNER, f"notify add --on cancelled --url {hook.url()}")
        for line in ("run etl", "stop etl --reason wrong", "pool set db 2", "env off production"):
            team(OWNER, line)
        team(OWNER, "notify add --on failed --schedule etl --mail root")
        assert [send_pending(team.workspace(LOOPS[name])).count for name in MEMBERS] == [0, 1]
    actions = [change["action"] for change in team.json("ops", "history")]
    assert actions == ["add_rule", "off", "stop", "create", "create"]
    assert [change["schedule"] for change in team.json("dev", "history")] == ["environment staging"]


def test_flows_of_one_name_keep_apart_until_a_version_is_promoted(team):
    team.deploy("production", "etl", 'run = "echo production"')
    team.deploy("staging", "etl", 'run = "echo staging"')
    assert [each["version"] for each in team.json("dev", "flow versions etl")] == [2]
    team.deploy("production", "etl", 'run = "echo staging"', role=OWNER)
    assert [each["version"] for each in team.json("ops", "flow versions etl")] == [2, 1]
    team("ops", "flow rollback etl --env production")
    for name in MEMBERS:
        team.test_flow(name, "etl", 'run = "true"', role=OWNER)
        team.work_to(name, "etl", "succeeded")


def test_undo_takes_back_only_ones_own_batch(team):
    for name in ("staging", "production"):
        team.add(name, "a")
    team(OWNER, "off production/a")
    team("dev", "off a")
    team(OWNER, "undo")
    assert team.json("dev", "show a")["status"] == "off"


def test_odd_text_in_settings_is_no_obstacle(team):
    data = r'{"a": "\ud83d\ude00 \\u0000 \\\\ud800"}'
    team("dev", "add odd --env staging --now --command true --data", data)
    team.work_to("staging", "odd", "succeeded")


@pytest.mark.parametrize(
    ("role", "line", "words"),
    [
        ("dev", "show production/etl", "there is no schedule"),
        ("dev", "list --env production", "not among your environments (staging)"),
        ("dev", "pause --all --for 1h", "not a member in every environment"),
        ("dev", "notify mute --for 1h", "not a member in every environment"),
        ("dev", "notify add --on failed --mail root", "not a member in every environment"),
        ("dev", "add x --env staging --after-success production/etl -- true", "no schedule has"),
        (OWNER, "add x --env staging --after-success production/etl -- true", "can reach"),
        (OWNER, "edit staging/copy --env production", "stays in its environment"),
        (OWNER, "notify add --on failed --schedule copy --run etl", "hears of one environment"),
        (OWNER, "notify add --on failed --command true", "hears of one environment"),
    ],
)
def test_a_refusal_says_why(team, role, line, words):
    team.add("production", "etl")
    team.add("staging", "copy")
    done = team(role, line, code=None)
    assert done.code in (2, 3, 4)
    assert words in done.err


def test_reports_and_the_app_show_a_limited_person_only_their_own(team):
    team.admit("reader", "--role viewer --env staging")
    for name, schedule in (("staging", "copy"), ("production", "payroll")):
        team.deploy(name, schedule, 'run = "echo text; false"')
        team.add(name, f"{schedule} --flow {schedule} --every 1h --pool {schedule}")
        team(OWNER, f"run {schedule}")
        team.work_to(name, schedule, "failed")
    lines = (
        "list; runs; history; events; inbox; inbox --group; health; upcoming; quiet; metrics;"
        " status; doctor; export; search text; why copy; show copy; logs copy; flow list; env list;"
        " host list; pool list; user list; notify list; hook list; prune --dry-run"
    )

    async def open_app(role):
        async with SchedulerApp(team.workspace(role), run_loop=False).run_test() as pilot:
            await pilot.pause()
            return pilot.app.export_screenshot()

    for role in ("dev", "reader"):
        for line in lines.split(";"):
            done = team(role, line, code=None)
            assert done.code in (0, 1), (line, done.err)
            assert "payroll" not in done.out + done.err, line
        screen = asyncio.run(open_app(role))
        assert "copy" in screen
        assert "payroll" not in screen
