"""`team enforce`, what it shows first, and what `doctor` says of a team's store."""

import pytest

from scheduler_tui.errors import NotAllowed
from storage.migrations.upgrade import FORMATS, migrate
from tests.support.bench import GATED
from tests.support.cli import Cli
from tests.support.storage.postgres import OWNER


def checks(team, role=OWNER):
    found = team.json(role, "doctor", code=None)
    return [(each["status"], each["message"]) for each in found if each["name"] == "team"]


def names(team, role):
    return [name for (name,) in team.sql(role, "SELECT name FROM schedules ORDER BY id")]


@pytest.mark.databases("sqlite")
def test_sqlite_is_refused(cli):
    cli("team init")
    assert "move to PostgreSQL" in cli("team enforce --yes", code=4).err
    cli("user add nobody --role viewer")
    assert "only this program holds people" in cli("doctor", code=None).out


@pytest.mark.databases("postgres")
def test_it_needs_a_team(cli):
    assert "team init" in cli("team enforce --yes", code=4).err


def test_it_needs_the_owner_and_a_yes(plain):
    plain.admit("admin", "--role admin")
    assert "not an admin" in plain("dev", "team enforce --yes", code=4).err
    assert "log in as owner" in plain("admin", "team enforce --yes", code=4).err
    assert "give --yes" in plain(OWNER, "team enforce", code=2).err
    plain(OWNER, "team enforce", terminal=True, stdin="n\n", code=1)
    assert "Nothing would stop" in plain(OWNER, "team enforce --dry-run").out
    assert plain.json("dev", "status", code=1)["enforced"] is False
    plain(OWNER, "team enforce", terminal=True, stdin="y\n")
    assert plain.json("dev", "status", code=1)["enforced"] is True
    assert plain.json(OWNER, "history -n 1")[0]["action"] == "enforce"


def test_turning_it_off_leaves_the_tables_as_they_were(plain):
    def catalog():
        return plain.sql(
            OWNER,
            "SELECT table_name || column_name FROM information_schema.columns"
            " WHERE table_schema = 'public' UNION ALL SELECT polname FROM pg_policy"
            " UNION ALL SELECT tgname FROM pg_trigger UNION ALL SELECT relname FROM pg_class"
            " WHERE relrowsecurity UNION ALL SELECT proname FROM pg_proc ORDER BY 1",
        )

    plain.add("production", "etl")
    before = catalog()
    plain.enforce()
    assert names(plain, "dev") == []
    plain(OWNER, "team enforce --off --yes")
    assert (names(plain, "dev"), catalog()) == (["etl"], before)


def test_it_shows_what_would_stop(plain):
    team = plain
    team(OWNER, "add plain --manual --command true")
    team.add("production", "etl --pool db")
    team.add("staging", "copy --pool db --after-success production/etl")
    team.add("staging", "pinned --host production")
    team(OWNER, "notify add --on failed --schedule copy --run etl")
    team.deploy("production", "book", 'run = "true"')
    team.deploy("staging", "book", 'remind = { in = "1h", env = "production" }', role=OWNER)
    team.work_until(lambda: True, "staging", "production", OWNER)
    stopping = team.json(OWNER, "team enforce --dry-run")["will_stop"]
    assert [(each["kind"], each["subject"]) for each in stopping] == [
        ("loop", OWNER),
        ("environment", "default"),
        ("schedule", "staging/pinned"),
        ("schedule", "staging/copy"),
        ("rule", "1"),
        ("flow", "book"),
        ("pool", "db"),
    ]
    assert {status for status, _ in checks(team)} == {"warning"}
    assert team.enforce()["will_stop"] == stopping
    failed = [message for status, message in checks(team) if status == "failed"]
    assert failed == [each["message"] for each in stopping]

    assert "events of another" in team.json(OWNER, "notify list")[0]["error"]
    team("dev", "run copy")
    team.work_to("staging", "copy", "failed")
    assert "pool db belongs to another" in team.json("dev", "runs copy")[0]["error"]
    assert team.states("production", "etl") == []
    team("dev", "edit copy --pool staging-db")
    team("dev", "delete copy")
    team(OWNER, "notify remove 1")


def test_it_waits_for_a_run_that_no_loop_could_end(plain):
    plain.add("staging", "slow --now --pool db", GATED)
    plain.add("production", "etl --pool db")
    plain.work_to("staging", "slow", "running")
    assert "let it end" in plain(OWNER, "team enforce --yes", code=4).err


@pytest.mark.parametrize(
    ("flags", "power", "why"),
    [
        ("--role admin --env staging", None, "is an admin"),
        ("", None, "is not limited"),
        ("--env staging --env production", None, "a job of dev would get into production"),
        ("--env staging", "ALTER ROLE {} BYPASSRLS", "has BYPASSRLS"),
        ("--env staging", "ALTER ROLE {} CREATEROLE", "has CREATEROLE"),
        ("--env staging", "ALTER ROLE {} SUPERUSER", "is a superuser"),
        ("--env staging", "GRANT owner TO {}", "can act as owner, who owns the tables"),
        ("--env staging", "GRANT CREATE ON SCHEMA public TO {}", "has CREATE on the schema"),
        ("--env staging", "GRANT TRUNCATE ON changes TO {}", "has TRUNCATE"),
    ],
)
def test_a_loop_whose_login_reaches_further_is_refused(team, flags, power, why, request):
    role = f"loop_{request.node.callspec.indices['why']}"
    team.admit(role, flags)
    if power:
        # A role is the whole server's, so this would let it write to other tests' stores.
        request.addfinalizer(lambda: team.sql("postgres", f"REVOKE owner FROM {role}"))
        team.sql("postgres", power.format(role))
        assert any(status == "failed" and why in words for status, words in checks(team))
    for command in ("daemon", "tick"):
        assert why in team(role, command, code=4).err
    with pytest.raises(NotAllowed, match=why):
        team.loop(role).step()


def test_a_running_loop_starts_nothing_once_it_is_unsafe(team):
    for name in ("test", "qa"):
        team(OWNER, f"env add {name}")
    team.admit("both", "--env test --env qa")
    team(OWNER, "add job --env qa --now --command true")
    team.work_until(lambda: team.states("qa", "job") == ["succeeded"], "both")
    assert "the loop on both is refused" in team.admit("tester", "--env test").err
    team(OWNER, "run job")
    with pytest.raises(NotAllowed, match="a job of tester"):
        team.work_until(lambda: False, "both")
    assert team.states("qa", "job") == ["succeeded", "queued"]


def test_a_host_keeps_its_name_for_its_new_login_and_from_other_environments(plain):
    plain.loop(OWNER, "db1").step()
    plain.loop(OWNER, "db1").close()
    plain.enforce()
    plain.loop("production", "db1").step()
    with pytest.raises(NotAllowed, match="db1 belongs to another environment"):
        plain.loop("staging", "db1").step()
    assert [each["name"] for each in plain.json("ops", "host list")] == ["db1"]
    assert plain.json("dev", "host list") == []


def test_doctor_names_what_is_not_held(team):
    assert [status for status, _ in checks(team)] == ["ok"]
    team.work_until(lambda: True)
    team(OWNER, "notify add --on failed --mail root")
    team.sql(OWNER, "ALTER TABLE runs DISABLE ROW LEVEL SECURITY")
    (table, user, rule) = checks(team)
    assert (table[0], user[0], rule[0]) == ("failed", "warning", "warning")
    assert "table runs" in table[1]
    assert "as one Unix user" in user[1]
    assert "every member can read its address" in rule[1]
    team.enforce()
    assert checks(team) == [user, rule]


def test_it_follows_people_and_new_environments(team):
    team(OWNER, "env add qa")
    team(OWNER, "add check --env qa --manual --command true")
    team.add("staging", "etl")
    assert names(team, "dev") == ["etl"]
    team(OWNER, "user edit dev --env qa")
    assert names(team, "dev") == ["check"]
    team(OWNER, "user edit dev --all-envs")
    assert names(team, "dev") == ["check", "etl"]


def test_it_outlasts_a_migration_and_closes_a_table_that_has_no_guard(team):
    def next_format(database):
        database.run_script("UPDATE runs SET error = 'x'; CREATE TABLE news AS SELECT 1 AS n")

    team.add("production", "etl --now")
    team.add("staging", "copy")
    team.work_to("production", "etl", "succeeded")
    migrate(team.workspace(OWNER).store.database, (*FORMATS, next_format))
    assert names(team, "dev") == ["copy"]
    assert team.sql("dev", "SELECT * FROM news") == []
    assert team.sql("ops", "SELECT error FROM runs") == [("x",)]


def test_a_copy_to_a_server_is_enforced_too(team, postgres, postgres_url, clock):
    team.add("production", "etl")
    team.add("staging", "copy")
    team(OWNER, f"store copy {postgres_url}")
    there = Cli(postgres.as_role(postgres_url, "dev"), clock)
    assert [each["name"] for each in there.json("list")] == ["copy"]


def test_a_file_gets_all_of_the_store_or_nothing(team, tmp_path, clock):
    team.add("production", "etl")
    assert "only a part" in team("dev", f"backup {tmp_path}/part.db", code=4).err
    team(OWNER, f"backup {tmp_path}/whole.db")
    assert Cli(str(tmp_path / "whole.db"), clock).json("list")[0]["name"] == "etl"
    assert "not enforced" in team(OWNER, f"store copy {tmp_path}/moved.db").err
