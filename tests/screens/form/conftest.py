import pytest

from tests.support.app.seeded import NOW


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, clock):
    """What a new schedule takes from whoever makes it is the same on every machine."""
    monkeypatch.chdir("/")
    for name, value in {"TZ": "Europe/Rome", "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("VISUAL", raising=False)
    clock.set(NOW)
