"""Each file in `checks/` is a group: its checks run in order, on a new machine of their own."""

import fcntl

import pytest

from tests.machine import debian
from tests.machine.machine import Machine


@pytest.fixture(scope="session")
def root_folder():
    """The machine's files. Trials take turns, as they share these and the processor."""
    debian.CACHE.mkdir(exist_ok=True)
    with (debian.CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield debian.prepare()


@pytest.fixture(scope="module")
def network():
    return "none"


@pytest.fixture(scope="module")
def machine(root_folder, network):
    machine = Machine(root_folder, debian.CACHE)
    try:
        machine.boot(network)
        yield machine
    finally:
        machine.cut_power()
