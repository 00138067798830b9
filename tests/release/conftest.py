import pytest


@pytest.fixture
def like_a_new_store():
    """Here an older version may be the first to use a database, so it starts empty."""
    return ""
