"""sqlite-utils opens the store, and brings nothing else along."""

import os
import subprocess
import sys

import pytest

from storage.migrations.upgrade import FORMATS, migrate

pytestmark = pytest.mark.databases("sqlite")


def test_it_loads_no_plugin_and_no_optional_library(tmp_path):
    (site := tmp_path / "site").mkdir()
    for name in ("pandas", "numpy", "pysqlite3", "plugin"):
        (site / f"{name}.py").write_text(f"raise SystemExit('{name} was loaded')")
    (info := site / "plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[sqlite_utils]\nplugin = plugin\n")
    script = (
        "import sys; from scheduler_tui.cli.workspace import open_workspace; open_workspace();"
        " print('sqlite_utils' in sys.modules); import numpy"
    )
    env = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True\n", "numpy was loaded\n")


def test_a_dropped_column_takes_nothing_else_with_it(bench, cli):
    for name in ("ann", "bob"):
        cli(f"notify add --on failed --mail {name}")
    database = bench.ws.store.database
    database.query("DELETE FROM rules WHERE id = 2")
    bench.add(now=True, command="false")
    bench.settle()
    keys = "SELECT * FROM pragma_foreign_key_list('rules') ORDER BY \"from\""
    before = [row[2:] for row in database.query(keys)]

    migrate(database, (*FORMATS, lambda database: database.drop_column("rules", "source")))
    assert "source" not in database.columns("rules")
    assert database.last_id("rules") == 2
    assert [row[2:] for row in database.query(keys)] == before
    assert database.query("SELECT name FROM pragma_index_list('rules')") == [("rules_schedule",)]
    assert database.query("SELECT rule_id FROM deliveries") == [(1,)]
    database.query("DELETE FROM rules")
    assert database.query("SELECT rule_id FROM deliveries") == []


def test_a_daemon_does_without_it(bench):
    script = (
        "import sys; from scheduler_tui.cli.main import main;"
        " from scheduler_tui.engine.daemon.runner import Runner;"
        " Runner._rest = lambda runner, wakeup: runner.stop();"
        " print(main(), 'sqlite_utils' in sys.modules)"
    )
    argv = [sys.executable, "-c", script, "daemon", "--store", bench.ws.store.location]
    assert subprocess.run(argv, capture_output=True, text=True).stdout == "0 False\n"
