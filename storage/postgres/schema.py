"""What a database holds, who owns it, and what must be there beside the tables."""

from scheduler_tui.errors import StoreTooOld, StoreUnavailable
from storage.database import Database
from storage.postgres import grants
from storage.postgres.boundary.guard import OWN_COLUMNS

_OWNER = """
SELECT relowner::regrole::text, pg_has_role(relowner, 'MEMBER') FROM pg_class
WHERE oid = to_regclass('scheduler_store')
"""


def tables(database: Database) -> list[str]:
    rows = database.query(
        "SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace"
        " WHERE relkind = 'r' AND nspname = current_schema() ORDER BY pg_class.oid"
    )
    return [name for (name,) in rows]


def columns(database: Database, table: str) -> list[str]:
    rows = database.query(
        "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?)"
        " AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
        (table,),
    )
    return [name for (name,) in rows if name not in OWN_COLUMNS]


def holds_a_store(database: Database) -> bool:
    """False if it is empty. Raises if it cannot become one."""
    found = tables(database)
    ((encoding, schema, role),) = database.query(
        "SELECT current_setting('server_encoding'), current_schema(), session_user::text"
    )
    if schema is None:
        advice = f"has no schema that {role} may use; check its search_path, or ask an admin"
    elif found and "scheduler_store" not in found:
        advice = "holds tables that are not a scheduler store's; use an empty database"
    elif encoding not in ("UTF8", "SQL_ASCII"):
        advice = f"is encoded in {encoding}; use a database made with `createdb -E UTF8`"
    else:
        return bool(found)
    raise StoreUnavailable(f"{database.location} {advice}", field="store")


def complete(database: Database) -> None:
    """After every migration."""
    database.query("CREATE SEQUENCE IF NOT EXISTS scheduler_commits")
    database.query("GRANT USAGE, SELECT ON SEQUENCE scheduler_commits TO PUBLIC")
    grants.install(database)


def require_owner(database: Database) -> str | None:
    """Only the tables' owner can change them, and the tables that a migration adds must be theirs.

    Returns the owner's name as SQL spells it, or None while there are no tables.
    """
    for owner, may_act_as in database.query(_OWNER.strip()):
        if not may_act_as:
            raise StoreTooOld(
                f"{database.location} has an older format, and only its owner can migrate it;"
                f" have {owner} run any command of this version, such as `scheduler doctor`",
                field="store",
            )
        return str(owner)
    return None
