from contextlib import ExitStack, closing

import pytest

from scheduler_tui.cli.workspace import open_workspace
from tests.support.bench import Workbench
from tests.support.daemons import Daemons


@pytest.fixture
def live(home, tmp_path):
    """A bench under the real clock, whose loops are the test's to start."""
    (folder := tmp_path / "work").mkdir()
    ws = open_workspace(str(home / "scheduler.db"), home)
    with closing(ws.store), closing(Workbench(ws, None, folder)) as workbench:
        yield workbench


@pytest.fixture
def daemons(tmp_path):
    with ExitStack() as stack:
        yield Daemons(stack, tmp_path)
