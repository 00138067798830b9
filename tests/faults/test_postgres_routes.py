"""A store that is reached through a list of servers, or through PgBouncer."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.workspace.workspace import system_clock
from tests.support.bench import Workbench
from tests.support.cli import Cli
from tests.support.keeper import eventually
from tests.support.storage.postgres import OWNER, PostgresServer, database_of

OPTIONS = "&options=-csearch_path%3Dscheduler"


def runs_a_job(cli, name):
    cli(f"add {name} --now --command true")
    return eventually(lambda: [run["state"] for run in cli.json("runs", name)] == ["succeeded"])


def test_the_postgres_server_that_takes_writes_is_found(postgres, daemons):
    with PostgresServer() as primary, PostgresServer() as standby:
        url = primary.new_database()
        Cli(url, system_clock)("list")
        standby.follow(primary)
        cli = Cli(url := f"{url},{standby.folder}", system_clock)
        daemon = daemons.start(env=os.environ | {"SCHEDULER_STORE": url})
        primary.stop()
        daemon.until_it_says("is read-only just now")
        assert cli.json("list") == []
        assert "start the primary" in cli("add no --now --command true", code=5).err
        primary.start()
        assert runs_a_job(cli, "after-restart")
        assert runs_a_job(
            Cli(f"{standby.url(database_of(url))},{primary.folder}", system_clock), "b"
        )
        primary.stop()
        standby.promote()
        assert runs_a_job(cli, "after-failover")


@pytest.fixture
def pooled(postgres, postgres_url, request):
    """The URL of a PgBouncer in transaction mode, whose clients all share one session."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed")
    folder = postgres.folder
    (folder / "pooler.ini").write_text(
        f"[databases]\n* = host={folder} user={OWNER}\n[pgbouncer]\nunix_socket_dir = {folder}\n"
        "listen_port = 6432\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        + getattr(request, "param", "")
    )
    with subprocess.Popen([program, "-q", folder / "pooler.ini"], **postgres.account) as pooler:
        try:
            eventually((folder / ".s.PGSQL.6432").exists)
            yield f"{postgres_url}&port=6432"
        finally:
            pooler.terminate()
    (folder / ".s.PGSQL.6432").unlink(missing_ok=True)


def test_a_postgres_pooler_serves_a_daemon_and_keeps_nothing_of_ours(
    postgres, pooled, daemons, tmp_path
):
    cli = Cli(pooled, system_clock)
    daemon = daemons.start(env=os.environ | {"SCHEDULER_STORE": pooled})
    for number in range(3):
        assert runs_a_job(cli, f"job-{number}")
    cli("backup", tmp_path / "backup.db")
    _, *later = daemon.said.splitlines()
    assert [line for line in later if " of job-" not in line] == []
    left = (
        "SELECT name FROM pg_settings WHERE source = 'session'"
        " AND name NOT IN ('application_name', 'client_encoding')"
        " UNION ALL SELECT pg_listening_channels()"
        " UNION ALL SELECT name FROM pg_prepared_statements"
    )
    assert postgres.sql(left, url=pooled) == []


def test_a_loop_behind_a_postgres_pooler_needs_no_heartbeat_to_see_a_change(pooled, home, clock):
    ws = open_workspace(pooled, home, clock=clock)
    with closing(ws.store), closing(bench := Workbench(ws, clock, home.parent)):
        bench.loop.step()
        Cli(pooled, clock)("add job --now --command true")
        eventually(lambda: bench.loop.step() or bench.states() == ["succeeded"])


@pytest.mark.parametrize(
    "pooled", ["", "ignore_startup_parameters = options\n"], ids=["refuses", "drops"], indirect=True
)
def test_options_that_a_postgres_pooler_does_not_pass_on_are_named(postgres, pooled):
    said = Cli(pooled + OPTIONS, system_clock)("list", code=5).err
    assert "PgBouncer" in said
    assert "ALTER ROLE" in said
    assert postgres.sql("SELECT to_regclass('scheduler_store')", url=pooled) == [(None,)]
