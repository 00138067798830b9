"""Makes the store that every later version must open, in tests/release/stores/VERSION.

`make promises` runs it.
The real commands, loop and keeper make it. Only the clock, names and ids are fixed.
"""

import json
import os
import re
import shutil
import sqlite3
from contextlib import ExitStack, chdir, closing, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from uuid import UUID

from scheduler_tui import __version__
from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.keeper.journal import Journal
from scheduler_tui.keeper.processes import boot_id
from scripts.kept_store_story import tell
from tests.support.bench import Workbench
from tests.support.cli import Cli
from tests.support.clock import FakeClock
from tests.support.release.kept_store import (
    ADMIN,
    HOOK,
    HOST_FOLDER,
    LEFT_AT,
    MARK,
    STORES,
    acting_as,
    unpack,
)
from tests.support.web import web_server

_LISTINGS = ["list", "runs", "inbox", "history", "events", "upcoming --days 1", "pause --list"]
_LISTINGS += ["notify list", "pool list", "env list", "host list", "config list", "flow list"]
_LISTINGS += ["flow versions visit", "show backup --reveal", "show load", "show ingest"]
_LISTINGS += ["hook list", "notify mute --list", "user list", "inbox --group"]
# Worked out at each listing, in words that a later version may improve.
_WORDING = ("when", "status_reason")
_PID, _PROCESS_START = 4100, "1@an-earlier-boot"


def keep(target):
    with TemporaryDirectory() as folder, web_server() as server:
        home, clock = Path(folder).resolve() / "home", FakeClock()
        with fixed_surroundings(home, clock):
            ws = open_workspace(clock=clock)
            with closing(ws.store), closing(Workbench(ws, clock, Path(folder))) as bench:
                tell(Cli(ws.store.location, clock), bench, server.url)
        shutil.rmtree(target, ignore_errors=True)
        keepers = _dump(home / "scheduler.db", target / "store.sql", server.url)
        _copy_files(home, target / "home", keepers)
    with TemporaryDirectory() as folder:
        home, clock = Path(folder) / "home", FakeClock(LEFT_AT)
        unpack(target, home)
        with fixed_surroundings(home, clock):
            _write(target / "listings.json", _listings(Cli(str(home / "scheduler.db"), clock)))


@contextmanager
def fixed_surroundings(home, clock):
    read, numbers = Journal.read, count(1)

    def read_by_the_clock(journal):
        return [entry._replace(at=clock.now.timestamp()) for entry in read(journal)]

    def next_uuid():
        return UUID(int=next(numbers), version=4)

    variables = {"SCHEDULER_HOME": str(home), "SCHEDULER_CRONTAB": str(home / "no-crontab")}
    variables |= {"SCHEDULER_ROOT": str(home / "machine"), "SCHEDULER_SCOPES": "off"}
    variables |= {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC"}
    with ExitStack() as stack:
        for fixed in (
            chdir("/"),
            patch.dict(os.environ, variables, clear=True),
            patch.object(Journal, "read", read_by_the_clock),
            patch("uuid.uuid4", next_uuid),
            patch("scheduler_tui.workspace.schedules.edits.uuid4", next_uuid),
            patch("socket.gethostname", lambda: "here"),
            acting_as(ADMIN),
        ):
            stack.enter_context(fixed)
        yield


def _dump(store, target, hook):
    """Returns the name that each keeper has in the dump."""
    with closing(sqlite3.connect(store)) as database:
        for table in ("runs", "attempts", "hosts"):
            database.execute(f"UPDATE {table} SET pid = ? WHERE pid IS NOT NULL", (_PID,))
        database.execute("UPDATE attempts SET process_start = ? WHERE pid > 0", (_PROCESS_START,))
        database.execute("UPDATE hosts SET spool = ?", (MARK,))
        names = database.execute("SELECT keeper FROM attempts GROUP BY keeper ORDER BY min(id)")
        keepers = {name: f"keeper-{number}" for number, (name,) in enumerate(names, 1)}
        text = "".join(f"{statement}\n" for statement in database.iterdump())
    for real, fixed in (keepers | {boot_id(): "an-earlier-boot", hook: HOOK}).items():
        text = text.replace(real, fixed)
    for private in (store.parent, Path.home()):
        assert str(private) not in text, f"the store names {private}"
    _write(target, text)
    return keepers


def _copy_files(home, target, keepers):
    shutil.copytree(home / "scheduler.db.d/output", target / "scheduler.db.d/output")
    shutil.copyfile(home / "config.toml", target / "config.toml")
    real, fixed = list(keepers.items())[-1]
    journal = (home / HOST_FOLDER / "keepers" / real / "journal").read_text(encoding="utf-8")
    for field, value in (("at", LEFT_AT.timestamp()), ("pid", _PID)):
        journal = re.sub(rf'(?<="{field}":)[\d.]+', str(value), journal)
    journal = re.sub(r'(?<="process_start":")[^"]+', _PROCESS_START, journal)
    _write(target / HOST_FOLDER / "keepers" / fixed / "journal", journal)


def _listings(cli):
    """As JSON with one record a line, so that a difference can be read."""
    runs = cli.json("runs")
    lines = [*_LISTINGS, *(f"logs {run['id']}" for run in runs if run["state"] == "succeeded")]
    lines += [f"flow steps {run['id']}" for run in runs if run["flow"]]
    parts = []
    for line in lines:
        value = cli.json(line)
        records = [
            json.dumps({name: each[name] for name in each if name not in _WORDING})
            for each in (value if isinstance(value, list) else [value])
        ]
        parts.append(f'"{line}": [\n' + ",\n".join(records) + "\n]")
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    keep(STORES / __version__)
