"""The audit of graphs passes a true ledger, and finds each way of falsifying one."""

import pytest

from tests.support.flows import deploy
from tests.trial.graphs import GRAPH, PART, GraphAudit, approve_all


@pytest.mark.databases("sqlite")
def test_a_false_ledger_is_found_out(bench):
    ledger, written = bench.folder / "ledger", bench.folder / "ledger.graphs"
    deploy(bench.ws, PART)
    deploy(bench.ws, GRAPH.replace("$$ % 4 == 0", "0"))
    bench.add(flow="graph", now=True, var={"LEDGER": str(ledger)})
    bench.settle()
    approve_all(bench.ws)
    bench.settle()
    (run,), lines = bench.runs(), written.read_text().splitlines()

    def faults(changed):
        written.write_text("\n".join(changed))
        return {kind for kind, _ in GraphAudit(bench.ws, ledger, ()).faults_of(run, stops=0)}

    assert (run.state, faults(lines)) == ("succeeded", set())
    assert faults([*lines, lines[-1]]) == {"doubled"}
    assert faults(lines[:-1]) == faults(lines[::-1]) == {"wrong result"}
    assert faults([f"{run.id} left 9 0", *lines]) == {"lost"}
