"""The copy that is made before a migration, and the way back through it."""

import shutil
from contextlib import closing

from scheduler_tui.cli.workspace import open_workspace
from storage.migrations.upgrade import FORMATS, migrate
from tests.support.bench import Workbench
from tests.support.cli import Cli

LATER = (*FORMATS, lambda database: database.query("ALTER TABLE pools ADD COLUMN note TEXT"))


def test_the_copy_fires_nothing_until_it_is_reviewed(bench, home, clock, tmp_path, request):
    bench.add(every="1m")
    bench.settle(minutes=1)
    migrate(bench.ws.store.database, LATER)
    assert bench.ws.store.database.query("SELECT sealed FROM scheduler_store") == [(None,)]
    (backup,) = home.rglob("*.bak*")
    location = str(shutil.copy(backup, tmp_path / "back.db"))
    clock.advance(minutes=1)
    assert "this is a backup" in Cli(location, clock)("tick", code=4).err

    if bench.ws.store.is_server:
        empty = request.getfixturevalue("postgres").new_database()
        Cli(location, clock)("store copy", empty)
        location = empty
        assert "this is a backup" in Cli(location, clock)("tick", code=4).err
    Cli(location, clock)("store review --skip-past --yes")
    with (
        closing((ws := open_workspace(location, tmp_path / "new", clock=clock)).store),
        closing(Workbench(ws, clock, bench.folder)) as back,
    ):
        back.settle(minutes=1)
        assert back.states() == ["succeeded", "missed", "succeeded"]


def test_the_copy_of_a_store_that_has_moved_still_says_where_to(cli, ws, home, clock, tmp_path):
    cli("store copy", tmp_path / "new.db")
    migrate(ws.store.database, LATER)
    (backup,) = home.rglob("*.bak*")
    assert "moved to" in Cli(str(backup), clock)("store review --yes", code=4).err
