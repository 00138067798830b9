import pytest

from tests.support.system.crontab import as_daemon


@pytest.fixture
def daemon(bench, clock):
    """In the middle of a minute, so that a take-over does not wait."""
    clock.advance(seconds=20)
    with as_daemon(bench):
        yield bench
