from contextlib import closing

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.errors import Conflict, StoreUnavailable
from scheduler_tui.workspace.runs.removal import remove_runs
from tests.support.bench import GATED, Workbench
from tests.support.cli import Cli
from tests.support.flows import deploy
from tests.support.release.kept_store import acting_as

pytestmark = pytest.mark.databases("sqlite")
FLOW = 'name = "nap"\n[[steps]]\nrun = "echo step"\n[[steps]]\nwait_for = "1h"\n'


def contents(location, home):
    """Every row, but for the tables that a move itself changes."""
    with closing(open_workspace(location, home).store) as store:
        tables = set(store.database.tables()) - {"scheduler_store", "output", "hosts", "changes"}
        return {
            table: sorted(store.database.query(f"SELECT * FROM {table}"), key=repr)
            for table in tables
        }


def test_a_store_moves_to_postgres_and_back_whole(cli, bench, postgres_url, home, clock, tmp_path):
    deploy(bench.ws, FLOW)
    bench.add("nap", flow="nap", now=True)
    bench.add(every="1m", command="printf 'caf\\303\\251\\0'")
    cli("notify add --on failed --command true")
    cli("edit job --retries 1 --change-ref CHG-1")
    for _ in range(3):
        bench.settle(minutes=1)
    *kept, removed = bench.runs()
    with bench.ws.transaction():
        remove_runs(bench.ws, [removed.id])
    rows, history = contents(bench.ws.store.location, home), cli.json("history")

    back = str(tmp_path / "back.db")
    assert cli.json("store copy", postgres_url)["runs"] == 3
    assert contents(postgres_url, home) == rows
    assert Cli(postgres_url, clock)(f"logs {kept[0].id}").raw == "café\0".encode()
    Cli(postgres_url, clock)("store copy", back)
    assert contents(back, home) == rows
    assert Cli(back, clock).json("history")[2:] == history

    with closing((ws := open_workspace(back, home, clock=clock)).store):
        moved = Workbench(ws, clock, bench.folder)
        moved.settle(minutes=1)
        assert [run.id for run in moved.runs()] == [*(run.id for run in kept), removed.id + 1]
        assert [moved.output(run) for run in moved.runs()] == ["café\0"] * 3
        moved.settle(hours=1)
        assert moved.states("nap") == ["succeeded"]
        moved.close()


@pytest.mark.databases("sqlite", "postgres")
def test_only_the_new_store_fires_or_takes_changes(cli, bench, clock, tmp_path):
    target = str(tmp_path / "new.db")
    bench.add(every="1m")
    bench.step()
    cli("store copy", target)
    clock.advance(minutes=1)
    with pytest.raises(Conflict, match="moved to"):
        bench.step()
    for line in ("off job", "tick", "daemon", "store review", f"store copy {target}2"):
        assert f"moved to {target}" in cli(line, code=4).err
    assert cli.json("runs") == []
    assert [run["state"] for run in Cli(target, clock).json("tick")] == ["succeeded"]


def test_a_moved_store_can_be_revived_through_a_backup(cli, bench, clock, tmp_path):
    bench.add(every="1m")
    cli("store copy", tmp_path / "lost.db")
    cli("backup", tmp_path / "revived.db")
    revived = Cli(str(tmp_path / "revived.db"), clock)
    revived("store review --yes")
    revived("off job")


def test_a_copy_is_refused_while_runs_execute_and_onto_anything_in_use(cli, bench, postgres_url):
    bench.add(now=True, command=GATED)
    bench.step_until(lambda: bench.states() == ["running"])
    assert "1 run still executing (1)" in cli("store copy", postgres_url, code=4).err
    bench.open_gate()
    bench.settle()
    assert "name another" in cli("store copy", bench.ws.store.location, code=4).err
    Cli(postgres_url, bench.clock)("env add staging")
    assert "is not empty" in cli("store copy", postgres_url, code=4).err
    assert bench.ws.store.info().sealed is None


def test_a_copy_that_fails_leaves_both_as_they_were(cli, bench, postgres_url, monkeypatch):
    def fail(*arguments):
        raise StoreUnavailable("the disk is full")

    bench.add(every="1m")
    history = cli.json("history")
    with monkeypatch.context() as patch:
        patch.setattr("scheduler_tui.workspace.upkeep.store_copy._copy_output", fail)
        cli("store copy", postgres_url, code=5)
    assert (cli.json("history"), bench.ws.store.info().sealed) == (history, None)
    cli("store copy", postgres_url)


def test_a_team_keeps_its_roles_and_gains_whoever_moved_it(cli, postgres, postgres_url, clock):
    viewer = Cli(postgres.as_role(postgres_url, "nobody"), clock)
    for line in ("team init", "user add nobody --role viewer", "user add 61002"):
        cli(line)
    assert "61002 has no database role" in cli("store copy", postgres_url).err
    roles = {person["name"]: person["role"] for person in viewer.json("user list")}
    assert roles.items() >= {"owner": "admin", "nobody": "viewer", "61002": "member"}.items()
    assert "the database does not let nobody" in viewer("pool set disk 2", code=4).err


def test_the_status_of_a_moved_store_promises_no_run(cli, tmp_path):
    cli("add job --every 1h -- true")
    assert "Next run" in cli("status", code=1).out
    cli("store copy", tmp_path / "new.db")
    assert "Next run" not in cli("status", code=1).out
    assert cli.json("status", code=1)["next_run"] is None


@pytest.mark.parametrize("way", ["review --yes", "copy {folder}/new.db --yes"])
def test_a_teams_backup_from_postgres_can_be_restored_by_whoever_has_it(
    postgres_url, clock, tmp_path, way
):
    team, backup = Cli(postgres_url, clock), Cli(str(tmp_path / "backup.db"), clock)
    team("team init")
    team("add job --every 1m -- true")
    team("backup", tmp_path / "backup.db")
    assert "not in this store's team" in backup("off job", code=None).err
    backup(f"store {way.format(folder=tmp_path)}")
    (Cli(str(tmp_path / "new.db"), clock) if "copy" in way else backup)("off job")


def test_a_backup_whose_admin_can_log_in_here_takes_that_admin(cli, clock, tmp_path):
    cli("team init")
    cli("backup", tmp_path / "backup.db")
    with acting_as("nobody"):
        refused = Cli(str(tmp_path / "backup.db"), clock)("store review --yes", code=None)
    assert "not in this store's team" in refused.err
