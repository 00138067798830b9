"""The crash trial, with some of its jobs over ssh and in Slurm."""

import pytest

from tests.trial.audit import FAULTS
from tests.trial.crash import Plan, Trial


@pytest.mark.timeout(600)
def test_no_remote_job_is_lost_or_doubled_whatever_breaks(tmp_path, sshd, slurm):
    trial = Trial(Plan(kills=15, jobs_per_kill=2, keeper_kills=1), tmp_path, None, [sshd, slurm])
    audit = trial.run()
    assert audit.faults == {kind: [] for kind in FAULTS}
    assert min(audit.tally["jobs via ssh"], audit.tally["jobs via slurm"]) > 5
    assert trial.done["kills of a relay"]
