"""What the app tells of the time that it was closed."""

import pytest

from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.runs.news import note_looked, read_news
from tests.support.passes import DryHost


@pytest.mark.databases("postgres")
def test_a_failure_that_commits_after_a_later_one_is_still_news(
    bench, store_location, tmp_path, clock, monkeypatch
):
    slow, quick = (DryHost(store_location, tmp_path, clock, name) for name in ("slow", "quick"))
    for host in (slow, quick):
        name = host.scope.host
        bench.add(name, every="1d", host=name)
        run_now(bench.ws, name)
        host.work()
        host.end(exit_code=1)
    commit = slow.ws.store.database._commit

    def commit_last():
        quick.make_pass()
        assert read_news(bench.ws).words == "quick failed"
        note_looked(bench.ws)
        commit()

    monkeypatch.setattr(slow.ws.store.database, "_commit", commit_last)
    slow.make_pass()
    assert read_news(bench.ws).words == "slow failed"
    note_looked(bench.ws)
    assert read_news(bench.ws) is None
    slow.ws.close()
    quick.ws.close()
