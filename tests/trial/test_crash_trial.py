from contextlib import nullcontext

import pytest

from scheduler_tui.timing.instants import format_instant
from tests.support.postgres import PostgresServer
from tests.trial.audit import FAULTS, Audit
from tests.trial.crash import Plan, Trial


@pytest.mark.timeout(600)
def test_nothing_is_lost_or_doubled_whatever_breaks(tmp_path, database, request):
    if database == "postgres":
        # Only to be skipped where there is none: the trial restarts a server of its own.
        request.getfixturevalue("postgres")
    with PostgresServer(durable=True) if database == "postgres" else nullcontext() as server:
        audit = Trial(Plan(), tmp_path, server).run()
    assert audit.faults == {kind: [] for kind in FAULTS}
    assert audit.tally["jobs"] > Plan.kills * Plan.jobs_per_kill
    assert audit.tally["flows"] > Plan.kills / 2


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (["exit 0"], []),
        ([], ["lost"]),
        (["exit 0", "exit 0"], ["doubled"]),
        (["exit 3"], ["wrong result"]),
    ],
)
def test_the_audit_notices_a_record_that_the_ledger_does_not_bear_out(
    bench, tmp_path, lines, found
):
    planned = format_instant(bench.add(now=True, command="echo job").next_at)
    bench.settle()
    ledger = tmp_path / "ledger"
    ledger.write_text("".join(f"job {planned} {line}\n" for line in lines))
    faults = Audit(bench.ws, ledger).faults
    assert [kind for kind in FAULTS if faults[kind]] == found


@pytest.mark.databases("sqlite")
def test_the_audit_notices_an_overlap(ws, tmp_path):
    ledger = tmp_path / "ledger"
    ledger.write_text("a 1 enter pool\nb 1 enter pool\na 1 leave pool\nb 1 leave pool\n")
    assert len(Audit(ws, ledger).faults["forbidden overlap"]) == 1
