"""Three real daemons under the trial's load are restarted in turn, as the manual says."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.keeper import eventually
from tests.trial.audit import FAULTS
from tests.trial.crash import Plan, Trial
from tests.trial.graphs import approve_all


class RollingRestart(Trial):
    def _strike(self, person):
        for daemon in self._daemons:
            self._work.burst(self.plan.jobs_per_kill)
            eventually(lambda daemon=daemon: self.ws.store.attempts.open_on(daemon.host))
            self._drain(daemon.host)
            before = self._attempts_on(daemon.host)
            assert all(each.finished_at for each in before)
            self._work.burst(self.plan.jobs_per_kill)
            # As a reboot would. No run that it loses is excused.
            daemon.kill_keepers()
            daemon.send(signal.SIGTERM)
            eventually(lambda daemon=daemon: not daemon.is_alive())
            daemon.start()
            daemon.wait_until_running()
            self._work.burst(self.plan.jobs_per_kill)
            assert self._attempts_on(daemon.host) == before
            self._command("host", "undrain", daemon.host).check_returncode()

    def _drain(self, host):
        with ThreadPoolExecutor(1) as thread:
            draining = thread.submit(self._command, "host", "drain", host, "--wait")
            eventually(lambda: [approve_all(self.ws), draining.done()][-1])
        assert draining.result().returncode == 0, draining.result().stderr

    def _attempts_on(self, host):
        return self.ws.store.attempts.select("WHERE host = ? ORDER BY id", host)


@pytest.mark.timeout(300)
def test_a_rolling_restart_loses_and_doubles_nothing(tmp_path, postgres):
    trial = RollingRestart(Plan(jobs_per_kill=8), tmp_path, postgres)
    audit = trial.run()
    assert audit.faults == {kind: [] for kind in FAULTS}
    assert audit.tally["jobs"] > 9 * trial.plan.jobs_per_kill
    assert audit.tally["flows"] == 9
