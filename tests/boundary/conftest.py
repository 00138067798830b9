import pytest

from tests.support.enforced import new_team, not_root


@pytest.fixture(autouse=True)
def as_any_user():
    with not_root():
        yield


@pytest.fixture(scope="session")
def founded(postgres, tmp_path_factory):
    with new_team(postgres, tmp_path_factory.mktemp("founded")) as team:
        yield team


@pytest.fixture(scope="session")
def enforced(postgres, tmp_path_factory, founded):
    with new_team(postgres, tmp_path_factory.mktemp("enforced"), founded) as team:
        team.enforce()
        yield team


@pytest.fixture
def plain(postgres, tmp_path, founded):
    """A team's store that is not enforced yet."""
    with new_team(postgres, tmp_path, founded) as team:
        yield team


@pytest.fixture
def team(postgres, tmp_path, enforced):
    with new_team(postgres, tmp_path, enforced) as team:
        yield team
