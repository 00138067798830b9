"""The stores in tests/release/stores, each kept as the version that made it left it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from tests.support.clock import utc

STORES = Path(__file__).parents[2] / "release" / "stores"
# When its loop stopped, and the listings were taken.
LEFT_AT = utc("2027-03-01 15:00:00")
# Stands for the address of the web server that a rule posts to.
HOOK = "http://hook.invalid"
# What tells the host's folder from its namesake's. It is a link, which an archive may not keep.
MARK = "0" * 24
# Who made it, and who may only start one of its schedules.
ADMIN, RUNNER = "ops", "61002"
HOST_FOLDER = "scheduler.db.d/hosts/here"


def acting_as(name):
    return patch("scheduler_tui.cli.workspace._unix_user", lambda: name)


def unpack(kept, home, hook=HOOK):
    shutil.copytree(kept / "home", home)
    (home / HOST_FOLDER / "mark").symlink_to(MARK)
    with closing(sqlite3.connect(home / "scheduler.db")) as database:
        dump = (kept / "store.sql").read_text(encoding="utf-8")
        database.executescript(dump.replace(HOOK, hook))
