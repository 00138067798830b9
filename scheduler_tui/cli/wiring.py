"""Finds the store and the settings, and opens a workspace on them."""

import os
import pwd
from functools import partial
from pathlib import Path

from scheduler_tui.workspace.settings import load_settings
from scheduler_tui.workspace.spool import Spool
from scheduler_tui.workspace.workspace import Clock, Workspace, system_clock
from storage.sqlite import SqliteDatabase
from storage.store import SqlStore

_APP = "scheduler-tui"
# Seconds to wait for another process's write lock. A loop soon says so, and tries again.
COMMAND_PATIENCE = 20.0
LOOP_PATIENCE = 3.0


def open_workspace(
    store: str | None = None,
    home: Path | None = None,
    *,
    patience: float = COMMAND_PATIENCE,
    clock: Clock = system_clock,
) -> Workspace:
    """With `home`, the environment has no say in where anything is."""
    if home is None:
        store = store or os.environ.get("SCHEDULER_STORE")
        if given := os.environ.get("SCHEDULER_HOME"):
            home = Path(given)
    reach = {}
    if home:
        settings_folder = data_folder = home.expanduser().absolute()
        reach["SCHEDULER_HOME"] = str(data_folder)
    else:
        import platformdirs

        settings_folder = platformdirs.user_config_path(_APP)
        data_folder = platformdirs.user_data_path(_APP)
    settings_path = settings_folder / "config.toml"
    settings = load_settings(settings_path)
    # Resolved, so that every name of one store leads to the same locks.
    path = (Path(store).expanduser() if store else data_folder / "scheduler.db").resolve()
    reach["SCHEDULER_STORE"] = str(path)
    return Workspace(
        store=SqlStore(SqliteDatabase(path, patience)),
        spool=Spool(path.with_name(path.name + ".d")),
        actor=_unix_user(),
        settings=settings,
        settings_path=settings_path,
        reach=reach,
        open_another=partial(open_workspace, str(path), home, patience=LOOP_PATIENCE, clock=clock),
        clock=clock,
    )


def _unix_user() -> str:
    """Not from the environment, where anybody can claim any name."""
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return str(os.geteuid())
