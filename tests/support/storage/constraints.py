"""Constraints that a test adds to a store, as its administrator might."""

_POSTGRES = """
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
AS $$ BEGIN RAISE check_violation USING MESSAGE = 'house rule'; END $$"""


def refuse(ws, write, when):
    """`write` is as "INSERT ON runs", and `when` a condition on `NEW`."""
    query, head = ws.store.database.query, f"CREATE TRIGGER refusal BEFORE {write} FOR EACH ROW"
    if ws.store.is_server:
        query(_POSTGRES)
        query(f"{head} WHEN ({when}) EXECUTE FUNCTION refuse()")
    else:
        query(f"{head} WHEN {when} BEGIN SELECT RAISE(ABORT, 'house rule'); END")


def allow_again(ws):
    drop = "DROP FUNCTION refuse CASCADE" if ws.store.is_server else "DROP TRIGGER refusal"
    ws.store.database.query(drop)
