"""Finds the store and the settings, and opens a workspace on them."""

import gc
import os
import pwd
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path

from scheduler_tui.cli.output import text
from scheduler_tui.errors import StoreUnavailable
from scheduler_tui.frozen import frozen
from scheduler_tui.workspace.places import TEMPORARY, service_users, usual_places
from scheduler_tui.workspace.settings import load_settings
from scheduler_tui.workspace.spool import Spool
from scheduler_tui.workspace.team.runners import confine
from scheduler_tui.workspace.workspace import Clock, Workspace, system_clock
from storage.postgres.url import PostgresUrl, is_address, read_url
from storage.sqlite.file_access import is_shared
from storage.store import SqlStore
from storage.tables.people import is_runner

# Seconds to wait for another process's write lock. A loop soon says so, and tries again.
COMMAND_PATIENCE = 20.0
LOOP_PATIENCE = 3.0


@frozen
class _Opened:
    store: SqlStore
    spool: Spool
    actor: str
    # How a child process names this store.
    name_for_children: Callable[[], str]
    clock: Clock = system_clock
    skew: Callable[[], float] = lambda: 0.0


def open_workspace(
    store: str | None = None,
    home: Path | None = None,
    *,
    patience: float = COMMAND_PATIENCE,
    clock: Clock = system_clock,
    may_make: bool = True,
) -> Workspace:
    """With `home`, the environment has no say in where anything is."""
    if home is None:
        store = store or os.environ.get("SCHEDULER_STORE")
        home = _named_home()
    settings_path, data_folder = _places(home)
    reach = {"SCHEDULER_HOME": str(data_folder)} if home else {}
    settings = load_settings(settings_path)
    if store and is_address(store):
        opened = _open_server(store, data_folder / "postgres", patience)
    else:
        path = _store_file(store, data_folder)
        store, opened = str(path), _open_file(path, patience, may_make)
    if not gc.isenabled():
        # Start-up is over: see `main`.
        gc.freeze()
        gc.enable()
    return Workspace(
        store=opened.store,
        spool=opened.spool,
        actor=opened.actor,
        settings=settings,
        settings_path=settings_path,
        find_reach=cache(lambda: reach | {"SCHEDULER_STORE": opened.name_for_children()}),
        # Not a partial, whose repr would show the password.
        open_another=lambda: open_workspace(
            store, home, patience=LOOP_PATIENCE, clock=clock, may_make=False
        ),
        clock=opened.clock if clock is system_clock else clock,
        skew=opened.skew,
    )


def sql_store(ws: Workspace) -> SqlStore:
    """The store as it was opened here, for copying the database as a whole."""
    assert isinstance(ws.store, SqlStore)
    return ws.store


def absent_file(store: str | None) -> Path | None:
    """The file that opening this store would make."""
    store = store or os.environ.get("SCHEDULER_STORE")
    if store and is_address(store):
        return None
    path = _store_file(store, _places(_named_home())[1])
    try:
        path.stat()
    except OSError as error:
        # Any other fault is for the opening to report.
        return path if isinstance(error, FileNotFoundError) else None
    return None


def open_named(
    store: str | None, clock: Clock, command: str | None = None, *, may_make: bool
) -> Workspace:
    """The way in for every command and for the app, and so where a runner is confined."""
    ws = _open_named(store, clock, may_make)
    try:
        return confine(ws, command)
    except BaseException:
        ws.close()
        raise


def _open_named(store: str | None, clock: Clock, may_make: bool) -> Workspace:
    """As a person named it, perhaps with a slip. Only the usual store is made without a word."""
    absent = absent_file(store)
    if is_usual_store(store):
        _tell_of_usual_store(is_new=absent is not None)
    if absent is None:
        _refuse_if_emptied(store or os.environ.get("SCHEDULER_STORE"))
        return open_workspace(store, clock=clock)
    if Spool(_beside(absent)).working_hosts():
        # The loop would take up an empty store, and all would look well.
        if not may_make:
            remedy = "put it back, restore a backup, or run `scheduler daemon --stop`"
            raise StoreUnavailable(
                f"{absent} was moved or deleted under a running loop; {remedy}", field="store"
            )
    elif absent == _store_file(None, _places(_named_home())[1]):
        return open_workspace(store, clock=clock)
    if not may_make:
        raise StoreUnavailable(
            f"there is no store at {absent}; check the path, or make one with `scheduler add`",
            field="store",
        )
    ws = open_workspace(store, clock=clock)
    text.note(f"Made a new store at {absent}")
    return ws


def is_usual_store(store: str | None) -> bool:
    return not (store or os.environ.get("SCHEDULER_STORE") or _named_home())


def _tell_of_usual_store(*, is_new: bool) -> None:
    """Where it is unlikely to be the one that was meant."""
    if is_new and (folder := _places(None)[1]).parent == TEMPORARY:
        text.warn(f"you have no home, so the store is in {folder}; SCHEDULER_HOME names another.")
    users = service_users() if os.geteuid() == 0 else []
    if users and "root" not in users and not find_spool().working_hosts():
        use = f"sudo -u {users[0]} scheduler"
        text.note(f"This is root's own store. The service has that of {users[0]}: use `{use}`.")


def _refuse_if_emptied(store: str | None) -> None:
    """SQLite would take it for a new store, wait for the loop's lock, and blame that."""
    if store and is_address(store):
        return
    path = _store_file(store, _places(_named_home())[1])
    with suppress(OSError):
        if not path.stat().st_size and Spool(_beside(path)).working_hosts():
            raise StoreUnavailable(
                f"{path} was emptied under a running loop; run `scheduler daemon --stop`, close the"
                " app, move it away with its -wal and -shm, and restore a backup",
                field="store",
            )


def find_spool(store: str | None = None) -> Spool:
    """Works while the store or the settings cannot be used, so that a daemon can be stopped."""
    store = store or os.environ.get("SCHEDULER_STORE")
    data_folder = _places(_named_home())[1]
    if not (store and is_address(store)):
        _refuse_runner(path := _store_file(store, data_folder))
        return Spool(_beside(path))
    folder = data_folder / "postgres"
    try:
        with closing((opened := _open_server(store, folder, COMMAND_PATIENCE)).store):
            return opened.spool
    except StoreUnavailable:
        if not (signpost := _signpost(read_url(store), folder)).exists():
            raise
        return Spool(signpost.resolve())


def _refuse_runner(path: Path) -> None:
    """A team shares a file's daemon. For anybody else the store stays unopened, and unmigrated."""
    from storage.sqlite.connection import SqliteDatabase

    with suppress(OSError, StoreUnavailable):
        if is_shared(path):
            with closing(SqliteDatabase(path, LOOP_PATIENCE, may_make=False)) as database:
                if is_runner(database, _unix_user()):
                    with closing(open_workspace(str(path))) as ws:
                        confine(ws, None)


def settings_file() -> Path:
    return _places(_named_home())[0]


def _named_home() -> Path | None:
    given = os.environ.get("SCHEDULER_HOME")
    return Path(given) if given else None


def _places(home: Path | None) -> tuple[Path, Path]:
    """The settings file, and the folder of the usual store."""
    if home:
        settings_folder = data_folder = home.expanduser().absolute()
    else:
        settings_folder, data_folder = usual_places()
    return settings_folder / "config.toml", data_folder


def _store_file(store: str | None, data_folder: Path) -> Path:
    """Resolved, so that every name of one store leads to the same locks."""
    return (Path(store).expanduser() if store else data_folder / "scheduler.db").resolve()


def _beside(path: Path) -> Path:
    return path.with_name(path.name + ".d")


def _open_file(path: Path, patience: float, may_make: bool) -> _Opened:
    from storage.sqlite.connection import SqliteDatabase

    store = SqlStore(SqliteDatabase(path, patience, may_make=may_make))
    spool = Spool(_beside(path), shared=is_shared(path))
    return _Opened(store, spool, _unix_user(), partial(str, path))


def _open_server(address: str, folder: Path, patience: float) -> _Opened:
    url = read_url(address)
    try:
        from storage.postgres.connection import PostgresDatabase
    except ImportError:
        raise StoreUnavailable(
            "PostgreSQL needs the extra `postgres`; reinstall as 'scheduler-tui[postgres]'",
            field="store",
        ) from None
    database = PostgresDatabase(url, patience, folder)
    store = SqlStore(database)
    spool = folder / store.info().uuid
    _point(_signpost(url, folder), spool)
    name = partial(database.url_for_children, spool)
    clock = database.clock
    return _Opened(store, Spool(spool), database.role, name, clock.now, clock.skew)


def _signpost(url: PostgresUrl, folder: Path) -> Path:
    """A link to the folder that the URL last led to, whose name only the server knows."""
    from hashlib import sha256

    return folder / f"url-{sha256(os.fsencode(url.public)).hexdigest()[:32]}"


def _point(signpost: Path, spool: Path) -> None:
    with suppress(OSError):
        if signpost.resolve() != spool.resolve():
            signpost.parent.mkdir(parents=True, exist_ok=True)
            signpost.unlink(missing_ok=True)
            signpost.symlink_to(spool.name)


def _unix_user() -> str:
    """Not from the environment, where anybody can claim any name."""
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return str(os.geteuid())
