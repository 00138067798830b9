import pytest

from scheduler_tui.model.team import Person
from tests.support.seeded import seed


@pytest.fixture
def seeded(ws, clock):
    seed(ws, clock)
    return ws


@pytest.fixture
def as_viewer(ws):
    def become():
        with ws.writing():
            ws.store.people.add(Person(name="boss", role="admin"))
            ws.store.people.add(Person(name=ws.actor, role="viewer"))

    return become
