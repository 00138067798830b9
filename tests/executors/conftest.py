import os

import pytest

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


@pytest.fixture(params=["sshd"])
def far(request):
    """Each kind of far side. All run their jobs on this machine, so a test can watch them."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def bench(bench):
    yield bench
    kill_relay(bench.ws.spool.host("here"))
