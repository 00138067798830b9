"""Makes the database's own privileges follow the `people` table.

Only a table's owner can revoke what it granted, so admins go through a function that runs as
the owner. It takes no arguments, and only admins can write the table that it reads.
"""

from storage.database import Database
from storage.trip import Trip

_FUNCTION = """
CREATE OR REPLACE FUNCTION scheduler_apply_grants() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = {schema}, pg_temp AS $body$
DECLARE
    person record;
    here text := quote_ident(current_schema());
    who text;
BEGIN
    FOR person IN
        SELECT people.* FROM people JOIN pg_roles ON rolname::text = people.name
        WHERE rolname <> current_user
    LOOP
        who := quote_ident(person.name);
        EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA %s FROM %s', here, who);
        EXECUTE format('REVOKE ALL ON ALL SEQUENCES IN SCHEMA %s FROM %s', here, who);
        EXECUTE format('REVOKE ALL ON FUNCTION scheduler_apply_grants FROM %s', who);
        CONTINUE WHEN person.active = 0;
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO %s', here, who);
        IF person.role = 'runner' THEN
            EXECUTE format('GRANT SELECT ON scheduler_store, people, schedules, triggers, arrivals,
                pauses, mutes, changes, events, requests, runs, tasks, attempts, output, slots,
                pools, hosts, flow_versions, deployments TO %s', who);
            EXECUTE format('GRANT SELECT (id, name, protected) ON environments TO %s', who);
            EXECUTE format(
                'GRANT INSERT (schedule_id, data, key, change_ref, reason) ON requests TO %s', who);
            CONTINUE;
        END IF;
        EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA %s TO %s', here, who);
        EXECUTE format('GRANT SELECT ON ALL SEQUENCES IN SCHEMA %s TO %s', here, who);
        CONTINUE WHEN person.role = 'viewer';
        EXECUTE format('GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %s TO %s', here, who);
        EXECUTE format('GRANT USAGE ON ALL SEQUENCES IN SCHEMA %s TO %s', here, who);
        IF person.role = 'admin' AND person.environments = '[]' THEN
            EXECUTE format('GRANT EXECUTE ON FUNCTION scheduler_apply_grants TO %s', who);
        ELSE
            EXECUTE format('REVOKE INSERT, UPDATE, DELETE ON people FROM %s', who);
        END IF;
    END LOOP;
END
$body$
"""


def install(database: Database) -> None:
    """After every migration, which may have added tables."""
    ((schema,),) = database.query("SELECT quote_ident(current_schema())")
    if database.has_table("requests"):
        # A runner may not fill this column, and so cannot ask in another's name.
        database.query("ALTER TABLE requests ALTER actor SET DEFAULT session_user")
    database.query(_FUNCTION.format(schema=schema))
    database.query("REVOKE ALL ON FUNCTION scheduler_apply_grants FROM PUBLIC")
    database.query("SELECT scheduler_apply_grants()")


def apply(database: Database) -> list[str]:
    """Returns a warning for each person whom the database does not treat as the table says."""
    # Read first: admins may be taking away their own right to read.
    people = database.query("SELECT name, role, active FROM people ORDER BY name")
    database.query("SELECT scheduler_apply_grants()")
    warnings = []
    for name, role, active in people:
        found = database.query(
            "SELECT has_table_privilege(oid, 'scheduler_store', 'UPDATE') FROM pg_roles"
            " WHERE rolname::text = ?",
            (name,),
        )
        if active and not found:
            warnings.append(
                f"{name} has no database role; make one, then run `scheduler user edit {name}`"
            )
        elif found and found[0][0] and (role in ("runner", "viewer") or not active):
            warnings.append(
                f"the database still lets {name} write, as a superuser, the tables' owner"
                " or through another role"
            )
    return warnings


def other_writers(trip: Trip) -> list[str]:
    """Superusers are not counted: every server has them, and nothing holds them."""
    return trip.ask(
        lambda row: f"the role {row[0]} can write to it",
        "SELECT rolname FROM pg_roles WHERE rolcanlogin AND NOT rolsuper"
        " AND rolname <> session_user AND has_table_privilege(oid, 'schedules', 'INSERT, UPDATE')"
        " ORDER BY rolname LIMIT 1",
    )
