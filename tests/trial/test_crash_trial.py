from contextlib import nullcontext
from importlib.util import find_spec

import pytest

from tests.support.storage.postgres import PostgresServer
from tests.trial.audit import FAULTS
from tests.trial.crash import Plan, Trial
from tests.trial.loops import PRELOADED


@pytest.mark.timeout(600)
def test_nothing_is_lost_or_doubled_whatever_breaks(tmp_path, database, request):
    if database == "postgres":
        # Only to be skipped where there is none: the trial restarts a server of its own.
        request.getfixturevalue("postgres")
    with PostgresServer(durable=True) if database == "postgres" else nullcontext() as server:
        trial = Trial(Plan(delay=2 if server else 0), tmp_path, server)
        audit = trial.run()
    assert audit.faults == {kind: [] for kind in FAULTS}
    assert audit.tally["jobs"] > Plan.kills * Plan.jobs_per_kill
    assert audit.tally["flows"] > Plan.kills / 2
    assert audit.tally["graphs"] > Plan.kills / 4
    assert bool(trial.done["take-overs"]) == bool(server)
    assert min(audit.tally["files"], audit.tally["fan-ins"]) >= Plan.kills


def test_the_preloaded_modules_exist():
    """The fork server passes over one that has moved, and the trial would only get slower."""
    assert [name for name in PRELOADED if not find_spec(name)] == []
