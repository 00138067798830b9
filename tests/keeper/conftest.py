import pytest

from tests.support.keeper import Rig


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig
        assert not (rig.home / "log").exists() or (rig.home / "log").read_text() == ""
