"""What is asked often costs what it finds, not what is stored."""

import asyncio

import pytest

from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule
from scheduler_tui.workspace.runs.actions import stop_run
from scheduler_tui.workspace.team.hosts import set_drained
from scheduler_tui.workspace.upkeep.retention import prune
from screens.app import SchedulerApp
from tests.support.bench import GATED
from tests.support.storage.plans import Statements

pytestmark = pytest.mark.new_database


@pytest.fixture
def sent(ws, monkeypatch):
    return Statements(ws.store.database, monkeypatch)


def test_the_loop_reads_no_growing_table_through(bench, sent):
    ws = bench.ws
    bench.add("slow", every="1m", command=GATED, overlap="queue", pool="one", expect="1m")
    bench.add("failing", every="1m", command="false")
    bench.add("unlogged", every="1m", log=False)
    add_rule(ws, draft_rule(ws, {"on": "failed", "mail": "root"}, bench.origin))
    sent.clear()

    for ended in (1, 2):
        bench.clock.advance(minutes=1)
        bench.step_until(lambda ended=ended: bench.states("failing").count("failed") == ended)
    stop_run(ws, bench.runs("slow")[0].id)
    bench.open_gate()
    bench.settle()
    bench.clock.advance(days=100)
    assert prune(ws)["events"]

    plans = sent.plans()
    assert plans.scans() == {}
    for index in [
        "schedules_due",
        "schedules_overdue",
        "tasks_due",
        "tasks_waiting",
        "attempts_open",
    ]:
        assert plans.use(index), index


def test_a_drained_loop_finds_its_flows_by_index(bench, sent):
    bench.step()
    set_drained(bench.ws, "here", True)
    bench.add(now=True)
    sent.clear()
    bench.step()
    plans = sent.plans()
    assert plans.scans() == {}
    assert plans.use("runs_staying")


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
        "inbox --group",
        "health job",
        "pool list",
        "add new --every 1h --zone UTC --command true",
    ],
)
def test_a_narrow_question_reads_no_growing_table_through(bench, cli, sent, line):
    bench.add(every="1m", command="false")
    bench.settle(minutes=1)
    sent.clear()
    cli(line, code=None)
    plans = sent.plans()
    assert plans
    assert plans.scans() == {}


@pytest.mark.parametrize("listing", ["list", "runs", "history", "events"])
def test_a_page_of_a_listing_reads_only_that_page(bench, cli, sent, listing):
    bench.add(every="1m")
    bench.settle(minutes=1)
    sent.clear()
    cli(listing)
    # Until it has statistics, PostgreSQL sorts a table of up to about 10,000 rows.
    plans = sent.plans(rows=20_000)
    (sql,) = plans.scans()
    assert "LIMIT" in sql
    assert not plans.sorts(sql)


def test_the_first_screen_reads_only_counts_and_pages(bench, sent):
    async def open_app():
        async with SchedulerApp(bench.ws, run_loop=False).run_test() as pilot:
            await pilot.pause()

    bench.add(every="1m")
    bench.settle(minutes=1)
    sent.clear()
    asyncio.run(open_app())
    plans = sent.plans(rows=20_000)
    assert any(sql.endswith("ORDER BY flow, name, id LIMIT ? OFFSET ?") for sql in plans)
    for sql in plans.scans():
        assert sql.endswith("  ORDER BY id DESC LIMIT ? OFFSET ?")
        assert not plans.sorts(sql)


@pytest.mark.databases("postgres")
def test_a_server_starts_no_workers_for_a_query(ws):
    """It would for the loop's `overdue`, at a size that is too slow to fill here."""
    assert ws.store.database.query("SHOW max_parallel_workers_per_gather") == [("0",)]
