"""Turns the guards into policies and triggers, and takes those away again. Only the owner can."""

from collections.abc import Iterator, Mapping

from storage.database import Database
from storage.postgres.boundary import functions
from storage.postgres.boundary.guard import LIES_IN, ME, OWN_COLUMNS, Check, Guard, holds, require
from storage.postgres.boundary.tables import GUARDS

_FUNCTIONS = (
    "SELECT oid::regprocedure::text FROM pg_proc WHERE proname LIKE 'boundary!_%' ESCAPE '!'"
    " AND pronamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'schedules'::regclass)"
)
_POLICIES = "SELECT policyname, tablename FROM pg_policies WHERE schemaname = current_schema()"
_GIVE_POOL = (
    "INSERT INTO pools (name, slots, lies_in) VALUES (?, 1, ?)"
    " ON CONFLICT (name) DO UPDATE SET lies_in = excluded.lies_in"
)
_UNCHANGEABLE = "boundary_unchangeable"


def install(database: Database, pools: Mapping[str, str]) -> None:
    """After `remove`, if it was there. Rows that have their `lies_in` keep it."""
    ((schema,),) = database.query("SELECT quote_ident(current_schema())")

    def define(signature: str, body: str, *, is_public: bool = False) -> None:
        # With pg_temp last, nothing that the caller makes can stand in for what the body names.
        database.query(
            f"CREATE FUNCTION {signature} LANGUAGE plpgsql SECURITY DEFINER"
            f" SET search_path = {schema}, pg_temp AS $body${body}$body$"
        )
        # Else a member could put one of the triggers on a temporary table, and feed it any row.
        name = signature.partition("(")[0]
        database.query(f"REVOKE ALL ON FUNCTION {name} FROM PUBLIC")
        if is_public:
            database.query(f"GRANT EXECUTE ON FUNCTION {name} TO PUBLIC")

    # Whoever can make a function here can have another person's queries call it.
    database.query(f"REVOKE CREATE ON SCHEMA {schema} FROM PUBLIC")
    for table in database.tables():
        database.query(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY")
    for table, guard in GUARDS.items():
        for column in set(OWN_COLUMNS) & {guard.place, guard.signed}:
            database.query(f'ALTER TABLE {table} ADD IF NOT EXISTS {column} TEXT COLLATE "C"')
    for pool in pools.items():
        database.query(_GIVE_POOL, pool)
    for signature, body in (functions.PUBLIC | functions.PRIVATE).items():
        define(signature, body, is_public=signature in functions.PUBLIC)
    refusal = require("false", "% of % cannot be changed", "TG_ARGV[0]", "TG_TABLE_NAME")
    define(f"{_UNCHANGEABLE}() RETURNS trigger", f"BEGIN {refusal} END")
    for table, guard in GUARDS.items():
        if guard.found_by:
            fill = f"UPDATE {table} AS NEW SET {LIES_IN} = {guard.found_by}"
            database.query(f"{fill} WHERE {LIES_IN} IS NULL")
        has_id = "id" in database.columns(table)
        checks = [_saving(guard, _sequence(database, table) if has_id else None), *guard.checks]
        for number, check in enumerate(checks):
            name = f"boundary_{table}_{number}"
            returned = "OLD" if "DELETE" in check.on else "NEW"
            define(f"{name}() RETURNS trigger", f"BEGIN {check.body} RETURN {returned}; END")
            database.query(_trigger(table, name, check, f"{name}()"))
        for statement in (*_unchangeable(table, guard, has_id), *_policies(table, guard)):
            database.query(statement)


def remove(database: Database) -> None:
    """The tables stay closed, so that a migration can change them and then `install` again."""
    for policy, table in database.query(_POLICIES):
        if policy.startswith("boundary_"):
            database.query(f"DROP POLICY {policy} ON {table}")
    for (function,) in database.query(_FUNCTIONS):
        database.query(f"DROP FUNCTION {function} CASCADE")


def open_tables(database: Database) -> None:
    """After `remove`."""
    columns = ", ".join(f"DROP IF EXISTS {column}" for column in OWN_COLUMNS)
    for table in database.tables():
        database.query(f"ALTER TABLE {table} DISABLE ROW LEVEL SECURITY, {columns}")


def _sequence(database: Database, table: str) -> str:
    sql = "SELECT quote_literal(pg_get_serial_sequence(?, 'id'))"
    return f"{database.query(sql, (table,))[0][0]}::regclass"


def _saving(guard: Guard, sequence: str | None) -> Check:
    steps = []
    if sequence:
        # An id from further on would collide with a row that another environment is yet to add.
        last = f"pg_sequence_last_value({sequence})"
        given = f"BETWEEN 1 AND {last}" if guard.reserves_ids else f"= currval({sequence})"
        steps.append(require(f"TG_OP = 'UPDATE' OR NEW.id {given}", "the store gives out ids"))
    if guard.found_by:
        steps.append(f"NEW.{LIES_IN} := {guard.found_by};")
    if guard.signed:
        steps.append(f"NEW.{guard.signed} := {ME};")
    for column, table in guard.refers.items():
        place = f"(SELECT {GUARDS[table].place} FROM {table} WHERE id = NEW.{column})"
        words = "on an enforced store a row refers only to rows of its own environment"
        steps.append(
            f"IF NEW.{column} IS NOT NULL THEN"
            f" {require(f'{place} = NEW.{guard.place}', words)} END IF;"
        )
    again = f" OR UPDATE OF {', '.join(guard.again)}" if guard.again else ""
    return Check(f"BEFORE INSERT{again}", "\n".join([*steps, guard.on_save]))


def _unchangeable(table: str, guard: Guard, has_id: bool) -> Iterator[str]:
    """A statement that sets none of these columns pays nothing for it."""
    if guard.change is None:
        return
    fixed = {"id" if has_id else None, guard.place, guard.signed, *guard.refers, *guard.fixed}
    for column in sorted(filter(None, fixed - set(guard.again))):
        differs = f"NEW.{column} IS DISTINCT FROM OLD.{column}"
        check = Check(f"AFTER UPDATE OF {column}", "", differs)
        yield _trigger(table, f"boundary_fixed_{column}", check, f"{_UNCHANGEABLE}('{column}')")


def _trigger(table: str, name: str, check: Check, call: str) -> str:
    kind, timing = ("CONSTRAINT", "INITIALLY DEFERRED") if check.at_commit else ("", "")
    return (
        f"CREATE {kind} TRIGGER {name} {check.on} ON {table} {timing}"
        f" FOR EACH ROW WHEN ({check.when}) EXECUTE FUNCTION {call}"
    )


def _policies(table: str, guard: Guard) -> Iterator[str]:
    place = guard.place or ""
    seen = [guard.readable or holds("viewer", place), guard.watched]
    seen += [f"{place} IS NULL"] if guard.shared else []
    own = guard.writable or holds("member", place)
    # As one test, whose outcome the planner does not try to guess from its parts.
    readable = " ".join(f"WHEN {each} THEN true" for each in seen if each)
    clauses = {
        "SELECT": f"USING (CASE {readable} END IS NOT NULL)",
        "INSERT": guard.add and f"WITH CHECK (({own}) AND ({guard.add}))",
        "UPDATE": guard.change and f"USING (({own}) AND ({guard.change})) WITH CHECK ({own})",
        "DELETE": guard.remove and f"USING (({own}) AND ({guard.remove}))",
    }
    for verb, clause in clauses.items():
        if clause:
            yield f"CREATE POLICY boundary_{verb.lower()} ON {table} FOR {verb} {clause}"
