from pathlib import Path
from types import SimpleNamespace

import pytest

from scheduler_tui.engine.flows import http_call


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_reply_waits_for_room(tmp_path, monkeypatch):
    path = tmp_path / "reply"
    path.symlink_to("/dev/full")
    monkeypatch.setattr(http_call, "time", SimpleNamespace(sleep=lambda seconds: path.unlink()))
    http_call.hand_back(path, b"{}")
    assert not path.is_symlink()
    assert path.read_bytes() == b"{}"


def test_no_other_failure_is_waited_out(tmp_path):
    with pytest.raises(FileNotFoundError):
        http_call.hand_back(tmp_path / "gone" / "reply", b"{}")
