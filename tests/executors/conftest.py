import os

import pytest

from tests.support.far import cluster as cluster_rig
from tests.support.far import slurm as slurm_rig
from tests.support.far import sshd as sshd_rig
from tests.support.far.relays import kill_relay


def _require(missing):
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)


@pytest.fixture(scope="session")
def sshd():
    _require(sshd_rig.what_is_missing())
    with sshd_rig.Sshd() as server:
        yield server


@pytest.fixture(scope="session")
def slurm():
    _require(slurm_rig.what_is_missing())
    with slurm_rig.Slurm() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def cluster():
    _require(cluster_rig.what_is_missing())
    with cluster_rig.Cluster() as server:
        yield server


@pytest.fixture(params=["sshd", "slurm", "cluster"])
def far(request):
    """Each kind of far side. All run their jobs on this machine, so a test can watch them."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def bench(bench):
    yield bench
    kill_relay(bench.ws.spool.host("here"))
