import pytest

from scheduler_tui.model.team.people import Person
from tests.support.app.seeded import seed


@pytest.fixture
def seeded(ws, clock):
    seed(ws, clock)
    return ws


@pytest.fixture
def as_viewer(ws):
    def become():
        with ws.transaction():
            ws.store.people.add(Person(name="boss", role="admin"))
            ws.store.people.add(Person(name=ws.actor, role="viewer"))

    return become
