"""What a member's own SQL is refused, where it takes more than one wrong value to try."""

import json

import pytest

from tests.support.bench import GATED
from tests.support.storage.postgres import OWNER

psycopg = pytest.importorskip("psycopg")

ASKS = 'approve = "Go on?"'
ANSWER = """UPDATE tasks SET reason = 'timer', due_at = 1,
    given = (given::jsonb || jsonb_build_object('answer', %s::jsonb))::text
    WHERE reason = 'approval'"""


def refusal(team, role, sql, *parameters):
    with pytest.raises(psycopg.Error) as raised:
        team.sql(role, sql, *parameters)
    return raised.value.diag.message_primary


def answer_by(name):
    return json.dumps({"by": name, "at": "2027-01-01T00:00:00Z", "fields": {}})


def ask(team, step):
    team.admit("lead", "--env staging")
    team.deploy("staging", "release", f"{ASKS}\n{step}", 'run = "true"')
    team.add("staging", "release --flow release")
    team("dev", "run release")
    team.work_to("staging", "release", "waiting")


def test_only_an_approver_can_answer(team):
    ask(team, 'approvers = ["lead"]')
    assert "does not let dev answer" in refusal(team, "dev", ANSWER, answer_by("dev"))
    assert "own name" in refusal(team, "staging_loop", ANSWER, answer_by("lead"))
    for change in (
        "state = 'succeeded', finished_at = 1",
        "state = 'skipped', finished_at = 1",
        "state = 'failed'",
        "reason = 'timer', due_at = 1",
        "given = '{}'",
        "given = NULL",
    ):
        assert refusal(team, "dev", f"UPDATE tasks SET {change} WHERE reason = 'approval'")
    rejection = "UPDATE tasks SET state = 'failed', reason = 'rejected', finished_at = 1"
    assert "does not let staging_loop" in refusal(team, "staging_loop", rejection)
    ahead = (
        "INSERT INTO tasks (run_id, step, planned_at, state, reason, given)"
        " SELECT id, 1, 0, 'waiting', 'timer', jsonb_build_object('answer', %s::jsonb) FROM runs"
    )
    assert refusal(team, "dev", ahead, answer_by("lead")) == "no question is open"
    assert "keeps the version" in refusal(team, "dev", "UPDATE runs SET version = 2")

    team("lead", "approve release")
    assert refusal(team, "dev", "UPDATE tasks SET given = replace(given, 'lead', 'dev')")
    team.work_to("staging", "release", "succeeded")


def test_a_starter_may_say_no_and_anybody_may_stop_the_run(team):
    ask(team, 'approvers = ["lead"]')
    team("dev", "reject release")
    team("dev", "retry release")
    team.work_to("staging", "release", "failed", "waiting")
    team("staging_loop", "stop release")
    assert team.states("staging", "release") == ["failed", "cancelled"]


def test_a_starter_cannot_approve_by_passing_for_another(team):
    ask(team, "starter_may_approve = false")
    assert "dev started this run" in refusal(team, "dev", ANSWER, answer_by("dev"))
    assert "keeps its owner" in refusal(team, "dev", "UPDATE runs SET owner = 'lead'")
    team("lead", "reject release")

    copy = """WITH run AS (
        INSERT INTO runs (schedule_id, name, environment, owner, actor, spec, cause, state,
            planned_at, step, variables, attempt, in_inbox)
        SELECT schedule_id, name, environment, 'lead', %s, spec, 'schedule', 'queued',
            0, 0, '{}', 0, 0 FROM runs RETURNING id) SELECT id FROM run"""
    assert "in the name of lead" in refusal(team, "dev", copy, "lead")
    ((id,),) = team.sql("dev", copy, None)
    team.sql(
        "dev",
        "INSERT INTO tasks (run_id, step, planned_at, state, reason, due_at)"
        " VALUES (%s, -1, 0, 'queued', 'due', 1)",
        id,
    )
    team.work_to("staging", "release", "failed", "waiting")
    assert "dev started this run" in team("dev", f"approve {id}", code=4).err


def test_the_database_writes_who_and_when(team):
    team.sql(
        "dev",
        "INSERT INTO changes (subject, action, actor, at) VALUES ('etl', 'delete', 'ops', 1);"
        " INSERT INTO events (kind, at, message, streak) VALUES ('failed', 1, 'long ago', 0)",
    )
    (change, earlier) = team.json(OWNER, "history -n 2")
    assert change["by"] == "dev"
    assert min(change["at"], team.json(OWNER, "events")[0]["at"]) >= earlier["at"]
    between = "INSERT INTO changes (id, subject, action, actor, at) VALUES (0, '', '', '', 0)"
    assert refusal(team, "dev", between)


def test_history_goes_neither_by_a_cascade_nor_by_pruning(team):
    team.add("staging", "once --now")
    team.add("staging", "later --in 1h")
    team.work_to("staging", "once", "succeeded")
    tables = ("changes", "events", "runs", "tasks", "attempts")
    before = [team.sql(OWNER, f"SELECT * FROM {table}") for table in tables]
    assert "only an admin" in refusal(team, "dev", "UPDATE scheduler_store SET keep_days = 0")
    assert "has ended" in refusal(team, "dev", "UPDATE runs SET finished_at = 1")
    team.sql("dev", "UPDATE schedules SET finished_at = 1")
    for table in (*tables, "schedules"):
        team.sql("dev", f"DELETE FROM {table}")
    assert [team.sql(OWNER, f"SELECT * FROM {table}") for table in tables] == before


def test_the_output_of_an_attempt_that_has_ended_stays_as_it_is(team):
    team.add("staging", "once --now", "echo real output")
    team.work_to("staging", "once", "succeeded")
    for start in (0, 12):
        sql = "INSERT INTO output SELECT id, %s, %s, 'forged' FROM attempts"
        team.sql("dev", sql, start, start + 6)
    team.sql("dev", "DELETE FROM output")
    assert team("dev", "logs once").out == "real output\n"


def test_an_admin_cannot_be_led_to_act_in_production(team):
    team.add("production", "slow --now", GATED)
    team.add("staging", "slow --now", GATED)
    for name in ("production", "staging"):
        team.work_to(name, "slow", "running")
    moved = "UPDATE schedules SET spec = replace(spec, 'staging', 'production')"
    assert "name another environment" in refusal(team, "dev", moved)
    called = """UPDATE tasks SET reason = 'flow', given = '{"run": 1}'"""
    assert "its own environment" in refusal(team, "dev", called)


def test_a_member_cannot_take_what_production_will_need(team):
    team.add("production", "etl --pool db")
    team.add("staging", "slow --now", GATED)
    team.work_to("staging", "slow", "running")
    slot = "INSERT INTO slots (name, slot, run_id) VALUES (%s, 0, 1)"
    assert "own schedule's turn" in refusal(team, "dev", slot, "schedule:1")
    assert "belongs to another environment" in refusal(team, "dev", slot, "pool:db")
    ahead = "INSERT INTO tasks (id, run_id, step, planned_at, state, reason)"
    assert "gives out ids" in refusal(team, "dev", f"{ahead} VALUES (9999, 1, 1, 0, '', '')")
    last = "UPDATE scheduler_store SET generation = 9223372036854775807"
    assert "only an admin" in refusal(team, "dev", last)


def test_a_member_cannot_deploy_a_version_in_order_to_read_it(team):
    team.deploy("production", "etl", 'run = "echo secret"')
    deploy = (
        "INSERT INTO deployments (flow, environment, version, folder, actor, at, live)"
        " VALUES ('etl', 'staging', %s, '/', '', 0, 0)"
    )
    for number in (1, 2):
        assert refusal(team, "dev", deploy, number) == "there is no such version"


def test_a_runner_can_only_ask_for_its_own_schedule_as_it_is(team):
    team.add("production", "deploy", 'echo "$PATH $DATA_command $LD_PRELOAD"')
    team.add("production", "purge")
    team.admit("ci", "--role runner --schedule deploy")
    request = "INSERT INTO requests (schedule_id, data) VALUES (%s, %s)"
    assert "row-level security" in refusal(team, "ci", request, 2, "{}")
    team.sql("ci", request, 1, json.dumps(dict.fromkeys(("command", "PATH", "LD_PRELOAD"), "mine")))
    team.work_to("production", "deploy", "succeeded")
    path, *rest = team("ci", "logs deploy").out.split()
    assert ("/bin" in path, rest) == (True, ["mine"])
    assert team.json("ci", "runs")[0]["by"] == "ci"
