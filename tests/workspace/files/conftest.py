import pytest

from tests.support.samples.checkouts import FLOW, OWN, RULE, Checkout, entry


@pytest.fixture
def files(cli, tmp_path):
    cli("env add staging")
    cli("env add production")
    return Checkout(cli, tmp_path / "jobs")


@pytest.fixture
def whole(files):
    """One of each kind of thing."""
    files.write("a.toml", entry("a") + RULE + RULE + 'schedule = "a"')
    files.write("more/b.toml", entry("b", 'flow = "f"'))
    files.write("more/f.toml", FLOW + OWN)
    return files


@pytest.fixture
def stored(ws):
    """Every row that an `apply` can write."""
    tables = ("schedules", "rules", "deployments", "flow_versions", "changes", "events")
    return lambda: [ws.store.database.query(f"SELECT * FROM {t} ORDER BY id") for t in tables]
