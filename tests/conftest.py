import pytest
from hypothesis import settings

from scheduler_tui.cli.wiring import open_workspace
from tests.support.bench import Workbench
from tests.support.cli import Cli
from tests.support.clock import FakeClock

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test can reach the machine's own store or settings."""
    home = tmp_path / "home"
    monkeypatch.setenv("SCHEDULER_HOME", str(home))
    for name in ("SCHEDULER_STORE", "SCHEDULER_RUN_ID"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def store_location(home):
    return str(home / "scheduler.db")


@pytest.fixture
def ws(store_location, home, clock):
    workspace = open_workspace(store_location, home, clock=clock)
    yield workspace
    workspace.store.close()


@pytest.fixture
def bench(ws, clock, tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    workbench = Workbench(ws, clock, folder)
    yield workbench
    workbench.close()


@pytest.fixture
def cli(store_location, clock):
    return Cli(store_location, clock)
