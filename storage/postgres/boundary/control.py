"""The boundary as the core sees it: turning it on and off, and what would get round it."""

from collections.abc import Mapping

from storage.database import Database

ENFORCED = "(SELECT relrowsecurity FROM pg_class WHERE pg_class.oid = scheduler_store.tableoid)"

# For each person, a power that no policy holds: their own, or of a role that they can become.
# Acting as the owner is told before the powers that come with it, as that is what to take away.
_WAYS_ROUND = """SELECT DISTINCT ON (name) name,
    CASE WHEN other.oid = own.oid THEN '' ELSE 'can act as ' || other.rolname || ', who ' END || way
FROM people JOIN pg_roles own ON own.rolname::text = name
JOIN pg_roles other ON pg_has_role(own.oid, other.oid, 'MEMBER')
JOIN pg_class store ON store.oid = 'scheduler_store'::regclass, LATERAL (SELECT CASE
    WHEN other.rolsuper THEN 'is a superuser'
    WHEN other.oid = store.relowner THEN 'owns the tables'
    WHEN other.rolbypassrls THEN 'has BYPASSRLS'
    WHEN other.rolcreaterole THEN 'has CREATEROLE'
    WHEN other.rolreplication THEN 'has REPLICATION'
    WHEN other.rolname IN ('pg_read_server_files', 'pg_write_server_files',
        'pg_execute_server_program') THEN 'reaches the files of the server'
    WHEN has_schema_privilege(other.oid, store.relnamespace, 'CREATE')
        THEN 'has CREATE on the schema'
    WHEN has_database_privilege(other.oid, current_database(), 'CREATE')
        THEN 'has CREATE on the database'
    WHEN EXISTS (SELECT FROM pg_class WHERE relnamespace = store.relnamespace AND CASE relkind
        WHEN 'r' THEN has_table_privilege(other.oid, oid, 'TRUNCATE, TRIGGER')
        WHEN 'S' THEN has_sequence_privilege(other.oid, oid, 'UPDATE') END)
        THEN 'has TRUNCATE or TRIGGER on a table, or UPDATE on a sequence'
END AS way) AS found
WHERE way IS NOT NULL AND active = 1 AND name = COALESCE(?, name)
ORDER BY name, NOT (other.oid = own.oid AND own.rolsuper), other.oid <> store.relowner,
    other.oid <> own.oid, other.rolname"""

_UNGUARDED = """SELECT relname FROM pg_class
WHERE relkind = 'r' AND relnamespace = (
    SELECT relnamespace FROM pg_class WHERE oid = 'scheduler_store'::regclass
) AND (NOT relrowsecurity
    OR EXISTS (SELECT FROM pg_policy WHERE polrelid = pg_class.oid AND polpermissive
        AND NOT starts_with(polname::text, 'boundary_'))
    OR (SELECT bool_and(tgenabled = 'O') FROM pg_trigger
        WHERE tgrelid = pg_class.oid AND NOT tgisinternal) IS NOT TRUE
) ORDER BY relname"""

# A step's pool may be worked out as it runs, so only past tasks tell of those.
_POOL_USERS = """SELECT pool, environment FROM (
    SELECT pool, environment FROM schedules
    WHERE pool IS NOT NULL AND finished_at IS NULL AND deleted_at IS NULL
    UNION
    SELECT pool, environment FROM tasks JOIN runs ON runs.id = run_id
    WHERE pool IS NOT NULL AND (own_slot = 1 OR tasks.finished_at IS NULL)
) AS used JOIN environments ON name = environment ORDER BY pool, protected DESC, environment"""


class PostgresBoundary:
    """The code that installs it is loaded only when that is done."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def is_enforced(self) -> bool:
        return bool(self._database.query(f"SELECT {ENFORCED} FROM scheduler_store")[0][0])

    def owner_to_ask(self) -> str | None:
        rows = self._database.query(
            "SELECT relowner::regrole::text FROM pg_class"
            " WHERE oid = 'scheduler_store'::regclass AND NOT pg_has_role(relowner, 'MEMBER')"
        )
        return str(rows[0][0]) if rows else None

    def enforce(self, pools: Mapping[str, str]) -> None:
        from storage.postgres.boundary.install import install, remove

        with self._database.migration():
            self._lock_tables()
            remove(self._database)
            install(self._database, pools)

    def lift(self) -> None:
        from storage.postgres.boundary.install import open_tables, remove

        with self._database.migration():
            self._lock_tables()
            remove(self._database)
            open_tables(self._database)

    def suspend(self) -> None:
        """Before a migration, which its triggers would refuse."""
        if self.is_enforced():
            from storage.postgres.boundary.install import remove

            remove(self._database)

    def resume(self) -> None:
        if self.is_enforced():
            from storage.postgres.boundary.install import install

            install(self._database, {})

    def ways_round(self, name: str | None = None) -> dict[str, str]:
        return {row[0]: row[1] for row in self._database.query(_WAYS_ROUND, (name,))}

    def unguarded(self) -> list[str]:
        return [table for (table,) in self._database.query(_UNGUARDED)]

    def pool_users(self) -> dict[str, list[str]]:
        users: dict[str, list[str]] = {}
        for pool, environment in self._database.query(_POOL_USERS):
            users.setdefault(pool, []).append(environment)
        return users

    def take_host(self, name: str) -> None:
        self._database.query("SELECT boundary_take_host(?)", (name,))

    def _lock_tables(self) -> None:
        """All at once, before any long work that a reader's deadlock would undo."""
        self._database.query(f"LOCK {', '.join(self._database.tables())}")
