import stat

import pytest

from scheduler_tui.files import replacing
from scheduler_tui.workspace.settings import load_settings, save_setting


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(UnicodeError), replacing(path) as draft:
        draft.write_text("né", encoding="ascii")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("file", "old")]


def test_two_writers_do_not_share_a_draft(tmp_path):
    path = tmp_path / "file"
    with replacing(path) as last:
        last.write_text("last")
        with replacing(path) as first:
            first.write_text("first")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("last", 0o600)


def test_settings_that_are_a_link_stay_one(tmp_path):
    kept, link = tmp_path / "dotfiles.toml", tmp_path / "config.toml"
    kept.touch()
    link.symlink_to(kept)
    save_setting(link, "keep_days", 7)
    assert link.is_symlink()
    assert load_settings(kept).keep_days == 7
