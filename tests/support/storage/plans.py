"""Records the statements that the program sends, and asks each database how it would run them."""

import re

from storage.postgres.wire import numbered
from storage.sqlite.statements import spread

GROWING = "schedules|runs|attempts|output|slots|pauses|changes|events|deliveries|tasks"
# These hold only the rows that are asked for, or only work that is under way.
SMALL_INDEXES = (
    "schedules_(at_boot|parked|deleted|pool)|runs_(inbox|symptoms|unfinished)"
    "|attempts_(one_)?open|deliveries_pending|slots_|tasks_asking"
)
# What sets the copies of a table's row apart. `n` counts them.
_COPIES = {
    "schedules": {
        "uuid": "n::text",
        "name": "'stored-' || n",
        "due_at": "4000000000000000 + n",
        "overdue_at": "NULL",
        "pool": "NULL",
    },
    "runs": {
        "schedule_id": "1 + n / 10",
        "state": "CASE WHEN n % 1000 = 0 THEN 'failed' ELSE 'succeeded' END",
        "finished_at": "n",
        "occurrence": "n::text",
        "in_inbox": "0",
    },
    "tasks": {
        "run_id": "(SELECT MAX(id) FROM runs) - n + 1",
        "finished_at": "n",
        "due_at": "NULL",
        "waits_for": "NULL",
    },
    "attempts": {
        "run_id": "(SELECT MAX(id) FROM runs) - n + 1",
        "task_id": "(SELECT MAX(id) FROM tasks) - n + 1",
        "finished_at": "n",
    },
    "events": {"schedule_id": "1 + n / 10", "kind": "'succeeded'"},
    "changes": {"schedule_id": "1 + n / 10"},
}


class Plans(dict):
    """The steps of each statement. A step that reads all of a table or index starts with SCAN."""

    def scans(self):
        return {
            sql: step
            for sql, steps in self.items()
            for step in steps
            if re.match(rf"SCAN ({GROWING})\b(?!.*({SMALL_INDEXES}|COVERING))", step)
            and not _is_as_short_as_can_be(sql, step)
        }

    def use(self, index):
        return any(f"INDEX {index} " in step + " " for steps in self.values() for step in steps)

    def sorts(self, sql):
        return any("TEMP B-TREE" in step or step == "Sort" for step in self[sql])


class Statements(dict):
    def __init__(self, database, monkeypatch):
        self._database = database
        query, answer = type(database).query, type(database)._answer

        def record(sql, parameters):
            if re.match(rf"(SELECT|UPDATE|DELETE).* ({GROWING})\b", sql, re.S):
                self[sql] = parameters

        def recorded_query(database, sql, parameters=()):
            record(sql, parameters)
            return query(database, sql, parameters)

        def recorded_trip(database, trip):
            for sql, parameters, for_each in trip.statements:
                if database.is_server:
                    record(sql.replace("IN (?)", "= ANY(?)"), parameters)
                else:
                    record(*spread(sql, parameters[0] if for_each else parameters))
            return answer(database, trip)

        def recorded_pass(database, first):
            if database.is_server:
                for sql, parameters, _ in first.statements:
                    record(sql.replace("IN (?)", "= ANY(?)"), parameters)
            return begin(database, first)

        begin = type(database)._begin_shared
        monkeypatch.setattr(type(database), "query", recorded_query)
        monkeypatch.setattr(type(database), "_answer", recorded_trip)
        monkeypatch.setattr(type(database), "_begin_shared", recorded_pass)

    def plans(self, rows=3000):
        sent, database = dict(self), self._database
        if not database.is_server:
            # No statistics are ever gathered, so a small store is planned as a large one is.
            return Plans({sql: _sqlite_steps(database, sql, sent[sql]) for sql in sent})
        plans = Plans({sql: [] for sql in sent})
        for _ in _states_of_statistics(database, rows):
            for sql, parameters in sent.items():
                plans[sql] += _postgres_steps(database, sql, parameters)
        return plans


def _is_as_short_as_can_be(sql, step):
    """It takes the first entry of an index of due times, or counts live schedules in an index."""
    # From the newest change, it stops at the first from before the loop's last heartbeat.
    if sql == "SELECT id FROM changes WHERE at <= ? ORDER BY id DESC LIMIT 1":
        return True
    if re.search(r"due_at LIMIT 1($|\))", sql):
        return step.endswith("due")
    return bool(re.match(r"SELECT (flow, )?COUNT\(\*\) FROM schedules", sql)) and "INDEX" in step


def _sqlite_steps(database, sql, parameters):
    rows = database.query(f"EXPLAIN QUERY PLAN {sql}", parameters)
    # Older versions say "SCAN TABLE runs".
    return [re.sub(r"^(SCAN|SEARCH) TABLE ", r"\1 ", row[3]) for row in rows]


def _states_of_statistics(database, rows):
    """A store that has grown and is not analysed yet, and then the same one analysed."""
    for table, apart in _COPIES.items():
        database.query(f"ALTER TABLE {table} SET (autovacuum_enabled = off)")
        columns = [column for column in database.columns(table) if column != "id"]
        values = ", ".join(apart.get(column, f'"{column}"') for column in columns)
        names = ", ".join(f'"{column}"' for column in columns)
        database.query(
            f"INSERT INTO {table} ({names}) SELECT {values}"
            f" FROM (SELECT * FROM {table} LIMIT 1) one, generate_series(1, {rows}) n"
        )
    yield
    database.query(f"ANALYZE {', '.join(_COPIES)}")
    yield


def _postgres_steps(database, sql, parameters):
    """Of the plan for these values, and of the one that a prepared statement keeps for all."""
    explained = database.query(f"EXPLAIN (FORMAT JSON) {sql}", parameters)
    # With an unknown limit, such a plan is costed for a tenth of the rows, and is not taken.
    if parameters and not sql.endswith("LIMIT ? OFFSET ?"):
        database.query(f"PREPARE kept AS {numbered(sql)}; SET plan_cache_mode = force_generic_plan")
        nothing = ", ".join(["NULL"] * len(parameters))
        explained += database.query(f"EXPLAIN (FORMAT JSON) EXECUTE kept({nothing})")
        database.query("DEALLOCATE kept; RESET plan_cache_mode")
    return [step for ((plan,),) in explained for step in _steps(plan["Plan"])]


def _steps(node, table=None):
    """In SQLite's words."""
    kind, table = node["Node Type"], node.get("Relation Name", table)
    if kind == "Seq Scan":
        yield f"SCAN {table}"
    elif index := node.get("Index Name"):
        yield f"{'SEARCH' if 'Index Cond' in node else 'SCAN'} {table} USING INDEX {index}"
    else:
        yield kind
    for child in node.get("Plans", ()):
        yield from _steps(child, table)
