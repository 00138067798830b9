import time

import pytest


@pytest.fixture
def host_zone(monkeypatch):
    """Sets this process's own zone until the test ends."""

    def set_zone(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()
