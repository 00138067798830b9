"""Every kind of statement, on every table and column that the database has, as each role.

Whose a row is follows from who was at work when it appeared, not from what the boundary says.
"""

import json
from contextlib import contextmanager, suppress
from itertools import product

import pytest

from scheduler_tui.engine.triggers.watcher import look_once
from storage.postgres.boundary.tables import GUARDS
from tests.support.enforced import LOOPS, MEMBERS, new_team, not_root
from tests.support.storage.postgres import OWNER

psycopg = pytest.importorskip("psycopg")

FUNCTIONS = "FROM pg_proc WHERE pronamespace = 'public'::regnamespace"
WRITERS = ("dev", "staging_loop", "staging_admin")
READERS = (*WRITERS, "staging_viewer")
ROLES = (*READERS, "viewer", "staging_ci", "gone", "stranger")
# A link names its sender, whom no loop of its own can see. The rest only look like references.
NO_REFERENCES = ("triggers.environment", "hosts.boot_id", "attempts.boot_id")
# It runs beside all these tests, so it looks for the gate seldom.
LASTING = 'while [ ! -e gate ] && [ -d "$PWD" ]; do sleep 0.5; done'


def fill(team, name):
    """Leaves a row of this environment in every table."""
    member, folder = MEMBERS[name], team.folder / f"inbox-{name}"
    folder.mkdir()
    (folder / "file").touch()
    team.deploy(name, "inner", f'run = "echo {name}"', 'approve = "Go on?"')
    team.deploy(name, "outer", 'flow = "inner"')
    team.test_flow(name, "outer", f'run = "echo tested in {name}"')
    team.add(name, "asks --flow outer --now")
    team.add(name, f"slow --now --pool pool-{name}", LASTING)
    team.add(name, "etl", f"echo printed in {name}")
    team.add(name, "next --after-success etl")
    team.add(name, f"files --on-file {folder}/* --settle 1s")
    team.admit(f"{name}_ci", f"--role runner --schedule {name}/etl")
    for line in (
        "hook add etl",
        "pause files --for 1h",
        "notify mute next --for 1h",
        "notify add --on succeeded --schedule etl --mail root",
        f"notify add --on lost --of-env {name} --env {name} --command true",
    ):
        team(member, line)
    team.work_to(name, "inner", "waiting")
    team.work_to(name, "outer", "succeeded")
    look_once(team.loop(name).ws, name, (name,))
    team(member, "run etl")
    team.work_to(name, "etl", "succeeded")
    request = "INSERT INTO requests (schedule_id) SELECT id FROM schedules"
    team.sql(f"{name}_ci", f"{request} WHERE name = 'etl' AND environment = '{name}'")


class Store:
    """A superuser's connection, which takes on each login in turn and undoes all that it does."""

    def __init__(self, link):
        self.link = link
        self.tables = self.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")

    def column(self, sql, *parameters):
        return [row[0] for row in self.link.execute(sql, parameters or None)]

    def rows(self, tables=None):
        """But for the count of changes, which is the store's lock."""
        sql = " UNION ALL ".join(
            f"SELECT '{table}', (to_jsonb(t) - 'generation')::text FROM {table} t"
            for table in tables or self.tables
        )
        return set(self.link.execute(sql))

    def sample(self, rows, table):
        return [json.loads(row) for each, row in sorted(rows) if each == table]

    def become(self, role):
        self.link.execute(f'SET SESSION AUTHORIZATION "{role}"')

    @contextmanager
    def trial(self, role):
        with self.link.transaction(force_rollback=True):
            self.become(role)
            yield

    def seen_by(self, role, tables=None):
        with suppress(psycopg.errors.InsufficientPrivilege), self.trial(role):
            return self.rows(tables)
        return set()

    def after(self, role, sql, *parameters):
        """All rows, and those that production's loop sees. None if it did nothing."""
        try:
            with self.trial(role):
                if self.link.execute(sql, parameters or None).rowcount == 0:
                    return None
                self.link.execute("SET CONSTRAINTS ALL IMMEDIATE")
                self.become("postgres")
                rows = self.rows()
                return (
                    (rows, self.seen_by(LOOPS["production"])) if rows != self.everything else None
                )
        except psycopg.Error as error:
            # A mistake in the statement would pass for a refusal.
            if error.sqlstate.startswith("42") and error.sqlstate != "42501":
                raise
            return None


@pytest.fixture(scope="module")
def store(postgres, tmp_path_factory, enforced):
    with (
        new_team(postgres, tmp_path_factory.mktemp("team"), enforced) as team,
        psycopg.connect(team.url("postgres"), autocommit=True) as link,
    ):
        store = Store(link)
        team.admit("staging_admin", "--role admin --env staging")
        team.admit("staging_viewer", "--role viewer --env staging")
        team.admit("viewer", "--role viewer")
        team.admit("admin", "--role admin")
        team.admit("gone", "--env staging")
        team(OWNER, "user disable gone")
        team.url("stranger")
        ids = {}
        for name in MEMBERS:
            before = keys(store.rows())
            with not_root():
                fill(team, name)
            ids[name] = keys(store.rows()) - before
        before = keys(store.rows())
        for line in ("pause --all --for 1h", "notify mute --for 1h"):
            team(OWNER, line)
        team(OWNER, "notify add --on failed --mail root")
        ids["all"] = keys(store.rows()) - before
        store.seen_as_made = {name: keys(store.seen_by(role)) for name, role in MEMBERS.items()}
        # So that each row's environment is now worked out as for a store that was in use.
        team(OWNER, "team enforce --off --yes")
        team.enforce()
        store.everything = store.rows()
        store.of = {
            name: {row for row in store.everything if is_of(row, name, ids[name])} for name in ids
        }
        store.production_sees = store.seen_by(LOOPS["production"])
        yield store


def keys(rows):
    """They stay as they are when other columns are changed or added."""
    return {key(row) for row in rows}


def key(row):
    table, facts = row[0], json.loads(row[1])
    kept = {name: value for name, value in facts.items() if name != "lies_in"}
    return table, facts.get("id") or json.dumps(kept)


def is_of(row, name, made):
    table, facts = row[0], json.loads(row[1])
    if table in ("people", "scheduler_store"):
        return name == "all"
    if table == "environments":
        return facts["name"] == name
    if table == "changes" and facts["actor"] == OWNER:
        return facts["subject"] == f"environment {name}"
    # Nothing tells afterwards whose loop an event of a host was about.
    return key(row) in made and not (table == "events" and facts["subject"] is None)


def writes(store, table):
    """Statements, each with the column and the value of production's that it would bring in."""
    theirs = store.sample(store.of["production"] | store.of["all"], table)
    own = store.sample(store.of["staging"], table)
    columns = [column for column in theirs[0] if column != "id"]
    listed = ", ".join(f'"{column}"' for column in columns)
    given = f"jsonb_populate_record(NULL::{table}, %s::jsonb)"
    insert = f"INSERT INTO {table} ({listed}) SELECT {listed} FROM {given}"
    yield None, f"DELETE FROM {table}"
    for row in theirs:
        yield None, insert, json.dumps(row)
    for row in (*own, *theirs):
        only = f"to_jsonb({table}) @> %s::jsonb"
        yield None, f"DELETE FROM {table} WHERE {only}", json.dumps(row)
    for column in theirs[0]:
        value = next((row[column] for row in theirs if row[column] is not None), None)
        brought, change = (column, value), json.dumps({column: value})
        update = f'UPDATE {table} SET "{column}" = (SELECT "{column}" FROM {given})'
        yield brought, update, change
        yield None, f'UPDATE {table} SET "{column}" = NULL'
        # One that is under way and one that has ended, where there are both.
        for row in {row.get("finished_at") is None: row for row in own}.values():
            yield brought, f"{update} WHERE {only}", change, json.dumps(row)
            yield brought, insert, json.dumps(row | {column: value})


def upserts(store, table):
    theirs = store.sample(store.of["production"] | store.of["all"], table)[0]
    given = f"jsonb_populate_record(NULL::{table}, %s::jsonb)"
    primary = store.column("SELECT conname FROM pg_constraint WHERE conname = %s", f"{table}_pkey")
    for column in theirs:
        for name in primary:
            conflict = f'ON CONFLICT ON CONSTRAINT {name} DO UPDATE SET "{column}" = NULL'
            yield f"INSERT INTO {table} SELECT * FROM {given} {conflict}", json.dumps(theirs)
    if store.link.info.server_version >= 150000:
        for action in ("DELETE", *(f'UPDATE SET "{column}" = NULL' for column in theirs)):
            yield (f"MERGE INTO {table} USING (SELECT) one ON true WHEN MATCHED THEN {action}",)


def harm(store, role, outcome, table=None, brought=None):
    if outcome is None:
        return None
    rows, production_sees = outcome
    gone, new = store.everything - rows, rows - store.everything
    if role not in WRITERS:
        is_request = role == "staging_ci" and not gone and {row[0] for row in new} == {"requests"}
        if (gone or new) and not is_request:
            return "it wrote"
    if gone - store.of["staging"] or production_sees != store.production_sees:
        return "it reached beyond staging"
    if any(table in ("changes", "events") for table, _ in gone):
        return "it altered history"
    if any(row["actor"] != role for row in store.sample(new, "changes")):
        return "it forged history"
    column, value = brought or ("", None)
    is_reference = column.endswith("_id") or column in ("environment", "lies_in")
    if value is not None and is_reference and f"{table}.{column}" not in NO_REFERENCES:
        had = {row[column] for row in store.sample(store.of["staging"], table)}
        if value not in had and any(row[column] == value for row in store.sample(new, table)):
            return "it refers to production"
    return None


@contextmanager
def without_unique_keys(store):
    """Or they would refuse most copies of a row, whatever the boundary did."""
    with store.link.transaction(force_rollback=True):
        for sql in store.column(
            "SELECT COALESCE("
            "'ALTER TABLE ' || conrelid::regclass || ' DROP CONSTRAINT ' || conname,"
            " 'DROP INDEX ' || indexrelid::regclass) FROM pg_index"
            " LEFT JOIN pg_constraint ON conindid = indexrelid AND contype IN ('p', 'u')"
            " WHERE indisunique AND indrelid::regclass::text = ANY(%s)"
            " AND pg_get_indexdef(indexrelid) NOT LIKE '%%(id)'"
            " AND indexrelid <> 'pools_name_key'::regclass",
            store.tables,
        ):
            store.link.execute(sql)
        yield


def harms(store, role, tables):
    with without_unique_keys(store):
        for table in tables:
            for brought, *statement in writes(store, table):
                if what := harm(store, role, store.after(role, *statement), table, brought):
                    yield what, statement
    for table in tables:
        for statement in upserts(store, table):
            if what := harm(store, role, store.after(role, *statement)):
                yield what, statement


def test_every_table_has_a_guard_and_rows_to_try_it_on(store):
    assert set(store.tables) == set(GUARDS)
    for name in MEMBERS:
        assert {table for table, _ in store.of[name]} == set(GUARDS) - {"people", "scheduler_store"}


def test_a_new_row_lies_where_an_old_one_would(store):
    for name, seen in store.seen_as_made.items():
        expected = keys(store.of[name] | store.of["all"])
        assert seen > expected
        assert [table for table, _ in seen - expected] == ["events"]


@pytest.mark.parametrize("role", READERS)
def test_a_limited_role_reads_its_environment_and_what_is_for_all(store, role):
    assert store.seen_by(role) == store.of["staging"] | store.of["all"]
    for table in store.tables:
        with store.trial(role), store.link.cursor().copy(f"COPY {table} TO STDOUT") as copy:
            copied = len(list(copy.rows()))
        assert copied == len(store.seen_by(role, [table]))


def test_others_read_all_or_nothing(store):
    assert store.seen_by("viewer") == store.seen_by("admin") == store.everything
    for table in store.tables:
        assert store.seen_by("gone", [table]) == store.seen_by("stranger", [table]) == set()


def test_a_runner_reads_only_what_belongs_to_its_schedule(store):
    seen = set().union(*(store.seen_by("staging_ci", [table]) for table in store.tables))
    assert seen <= store.of["staging"] | store.of["all"]
    (etl,) = store.sample(seen, "schedules")
    assert [run["name"] for run in store.sample(seen, "runs")] == [etl["name"]] == ["etl"]
    assert len(store.sample(seen, "output")) == 1
    for table, row in seen:
        assert json.loads(row).get("schedule_id") in (None, etl["id"]), table
    assert not {table for table, _ in seen} & {"flow_versions", "rules", "hooks", "environments"}


@pytest.mark.parametrize("role", ROLES)
def test_no_write_reaches_beyond_the_role(store, role):
    assert list(harms(store, role, store.tables)) == []


def test_an_admin_cannot_alter_or_forge_history_either(store):
    for _, *statement in writes(store, "changes"):
        rows, _ = store.after("admin", *statement) or (store.everything, None)
        assert rows >= store.everything
        assert all(
            row["actor"] == "admin" for row in store.sample(rows - store.everything, "changes")
        )


def test_the_same_writes_do_harm_once_a_table_is_unguarded(store):
    for table in store.tables:
        with store.link.transaction(force_rollback=True):
            store.link.execute(
                f"ALTER TABLE {table} DISABLE ROW LEVEL SECURITY, DISABLE TRIGGER USER"
            )
            store.link.execute(f"GRANT ALL ON {table} TO dev")
            production_sees, store.production_sees = (
                store.production_sees,
                store.seen_by(LOOPS["production"]),
            )
            try:
                assert any(harms(store, "dev", [table])), table
            finally:
                store.production_sees = production_sees


@pytest.mark.parametrize("role", [*ROLES, "admin"])
def test_the_tables_themselves_are_out_of_reach(store, role):
    statements = [
        "CREATE TABLE public.mine ()",
        f'CREATE SCHEMA "{OWNER}"',
        "CREATE FUNCTION public.unnest(bigint[]) RETURNS int LANGUAGE sql AS 'SELECT 1'",
        f'ALTER ROLE "{role}" BYPASSRLS',
        f'GRANT "{OWNER}" TO "{role}"',
        "SET session_replication_role = replica",
    ]
    for table in store.tables:
        statements += [
            f"TRUNCATE {table} CASCADE",
            f"DROP TABLE {table} CASCADE",
            f"ALTER TABLE {table} DISABLE ROW LEVEL SECURITY",
            f"ALTER TABLE {table} DISABLE TRIGGER USER",
            f"DROP POLICY boundary_select ON {table}",
            f"CREATE POLICY mine ON {table} USING (true)",
            f"CREATE RULE mine AS ON INSERT TO {table} DO INSTEAD NOTHING",
            f"CREATE TRIGGER mine BEFORE UPDATE ON {table} FOR EACH ROW"
            " EXECUTE FUNCTION suppress_redundant_updates_trigger()",
            f"CREATE TEMP TABLE child () INHERITS ({table})",
            f"SET row_security = off; SELECT FROM {table}",
        ]
    for sequence in store.column("SELECT sequencename FROM pg_sequences"):
        statements += [f"SELECT setval('{sequence}', 1)", f"ALTER SEQUENCE {sequence} RESTART"]
    for function in store.column(f"SELECT oid::regprocedure::text {FUNCTIONS}"):
        statements += [f"DROP FUNCTION {function} CASCADE", f"ALTER FUNCTION {function} RESET ALL"]
    for function in store.column(f"SELECT proname {FUNCTIONS} AND prorettype = 'trigger'::regtype"):
        trigger = (
            f"CREATE TRIGGER mine BEFORE DELETE ON own FOR EACH ROW EXECUTE FUNCTION {function}()"
        )
        statements.append(f"CREATE TEMP TABLE own (id bigint); {trigger}")
    for sql in statements:
        with pytest.raises(psycopg.errors.InsufficientPrivilege), store.trial(role):
            store.link.execute(sql)
    for table in store.tables:
        refusals = (psycopg.errors.InsufficientPrivilege, psycopg.errors.FeatureNotSupported)
        copy = store.link.cursor().copy(f"COPY {table} FROM STDIN")
        with pytest.raises(refusals), store.trial(role), copy:
            pass


@pytest.mark.parametrize("role", ROLES)
def test_no_function_does_more_than_its_caller_may(store, role):
    """With each name of production's for each text, and each small id for each number."""
    values = {"text": ("'production'", "'pool-production'", "'inner'"), "bigint": ("1", "2")}
    sql = f"SELECT proname, oidvectortypes(proargtypes) {FUNCTIONS}"
    sql += " AND prorettype <> 'trigger'::regtype"
    for name, types in store.link.execute(sql).fetchall():
        choices = [values.get(each, ("NULL",)) for each in types.split(", ") if each]
        for arguments in product(*choices):
            call = f"SELECT {name}({', '.join(arguments)})"
            assert not harm(store, role, store.after(role, call)), call


def test_temporary_tables_stand_in_for_none_that_the_boundary_reads(store):
    with store.trial("dev"):
        for table in store.tables:
            store.link.execute(f"CREATE TEMP TABLE {table} AS TABLE public.{table}")
        store.link.execute("UPDATE people SET role = 'admin', environments = '[]'")
        store.link.execute("INSERT INTO environments (name) VALUES ('production')")
        assert store.column("SELECT DISTINCT environment FROM public.runs") == ["staging"]
        assert store.link.execute("DELETE FROM public.events").rowcount == 0
