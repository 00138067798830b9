from contextlib import closing

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.workspace.team.people import add_person, found_team
from tests.support.app.pilot import using
from tests.support.enforced import new_team, not_root


@pytest.mark.databases("postgres")
async def test_the_app_works_for_a_role_that_cannot_write(bench, postgres, store_location, home):
    bench.add("nightly", every="1m", command="echo hello")
    bench.settle(minutes=1)
    url = postgres.as_role(store_location, "audit")
    found_team(bench.ws)
    add_person(bench.ws, "audit", "viewer")
    changes = bench.ws.store.changes.count(ChangeFilter())
    with closing((ws := open_workspace(url, home, clock=bench.clock)).store):
        async with using(ws, run_loop=True) as user:
            await user.press("2", "3", "4", "5", "1", "space", "r", "d", "n", "e")
            assert user.app.read_only
            assert "nightly" in user.text
            assert "does not let" not in user.toast + user.text
    assert (bench.ws.store.changes.count(ChangeFilter()), len(bench.runs(None))) == (changes, 1)


async def test_the_hosts_page_says_what_a_host_of_an_enforced_store_serves(postgres, tmp_path):
    with not_root(), new_team(postgres, tmp_path) as team:
        team.enforce()
        team.work_until(lambda: True)
        async with using(team.workspace("dev")) as user:
            await user.press("M")
            assert "staging, as staging_loop" in user.text
            assert "production" not in user.text
