"""What is asked often costs what it finds, not what is stored.

The store never gathers statistics, so SQLite plans a small one as it does a large one.
"""

import re

import pytest

from scheduler_tui.workspace.retention import prune
from scheduler_tui.workspace.rules import add_rule, draft_rule
from scheduler_tui.workspace.runs import stop_run
from storage.sqlite import SqliteDatabase
from tests.support.bench import GATED

pytestmark = pytest.mark.databases("sqlite")

GROWING = "schedules|runs|attempts|output|slots|pauses|changes|events|deliveries|steps"
# These hold only the rows that are asked for.
SMALL_INDEXES = (
    "schedules_at_boot|schedules_parked|schedules_deleted|runs_inbox|runs_unfinished|attempts_open"
)


class Plans(dict):
    def scans(self):
        return {
            sql: step
            for sql, steps in self.items()
            for step in steps
            if re.match(rf"SCAN ({GROWING})\b(?!.*({SMALL_INDEXES}|COVERING))", step)
        }

    def use(self, index):
        return any(f"INDEX {index} " in step + " " for steps in self.values() for step in steps)


@pytest.fixture
def plans(ws, monkeypatch):
    plans, query = Plans(), SqliteDatabase.execute

    def explained(self, sql, parameters=()):
        if sql.startswith(("SELECT", "UPDATE", "DELETE")):
            plans[sql] = [row[3] for row in query(self, f"EXPLAIN QUERY PLAN {sql}", parameters)]
        return query(self, sql, parameters)

    monkeypatch.setattr(SqliteDatabase, "execute", explained)
    return plans


def test_the_loop_reads_no_growing_table_through(bench, plans):
    ws = bench.ws
    bench.add("slow", every="1m", command=GATED, overlap="queue", pool="one", expect="1m")
    bench.add("failing", every="1m", command="false")
    bench.add("unlogged", every="1m", log=False)
    add_rule(ws, draft_rule(ws, {"on": "failed", "mail": "root"}, bench.origin))
    plans.clear()

    for ended in (1, 2):
        bench.clock.advance(minutes=1)
        bench.step_until(lambda ended=ended: bench.states("failing").count("failed") == ended)
    stop_run(ws, bench.runs("slow")[0].id)
    bench.open_gate()
    bench.settle()
    bench.clock.advance(days=100)
    assert prune(ws)["events"]

    assert plans.scans() == {}
    for index in [
        "schedules_due",
        "schedules_overdue",
        "runs_due",
        "runs_blocked",
        "runs_to_stop",
        "attempts_open",
        "deliveries_pending",
    ]:
        assert plans.use(index), index


@pytest.mark.parametrize(
    "line",
    [
        "status",
        "show job",
        "why job",
        "list --status deleted",
        "runs job",
        "runs --state running",
        "runs --state failed,lost",
        "history job",
        "events job",
        "events --kind failed",
        "inbox",
    ],
)
def test_a_narrow_question_reads_no_growing_table_through(bench, cli, plans, line):
    bench.add(every="1m", command="false")
    bench.settle(minutes=1)
    plans.clear()
    cli(line, code=None)
    assert any(re.search(f"FROM ({GROWING})", sql) for sql in plans)
    assert plans.scans() == {}


@pytest.mark.parametrize("listing", ["list", "runs", "history", "events"])
def test_a_page_of_a_listing_reads_only_that_page(bench, cli, plans, listing):
    bench.add(every="1m")
    bench.settle(minutes=1)
    plans.clear()
    cli(listing)
    (sql,) = plans.scans()
    assert "LIMIT" in sql
    assert not any("TEMP B-TREE" in step for step in plans[sql])
