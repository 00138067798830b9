import gc
import itertools
import os
import re
import signal
from contextlib import closing

import pytest
from hypothesis import settings

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.keeper.files import ring
from scheduler_tui.workspace.spool import STOP_DAEMON
from tests.support.bench import Workbench
from tests.support.cli import Cli, commands_built_once
from tests.support.clock import FakeClock
from tests.support.hosts import Fleet
from tests.support.quick import is_quick
from tests.support.skips import write_skips
from tests.support.storage.postgres import PostgresServer, what_is_missing
from tests.support.storage.templates import postgres_template, sqlite_template

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
_FOLDER_NUMBERS = itertools.count()


@pytest.fixture
def tmp_path(tmp_path_factory, request):
    """pytest's own lists all the earlier folders to number the next, which takes ever longer."""
    name = re.sub(r"\W", "_", request.node.name)[:26]
    return tmp_path_factory.mktemp(f"{name}_{next(_FOLDER_NUMBERS)}", numbered=False)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test can reach the machine's own store, settings, crontab or systemd."""
    home = tmp_path / "home"
    monkeypatch.setenv("SCHEDULER_HOME", str(home))
    monkeypatch.setenv("SCHEDULER_CRONTAB", str(tmp_path / "no-crontab"))
    monkeypatch.setenv("SCHEDULER_ROOT", str(tmp_path / "machine"))
    monkeypatch.setenv("SCHEDULER_SCOPES", "off")
    for name in ("SCHEDULER_STORE", "SCHEDULER_RUN_ID"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def clock():
    return FakeClock()


def pytest_generate_tests(metafunc):
    """A test that uses a store runs on both databases, unless its `databases` mark names one."""
    if "database" in metafunc.fixturenames:
        folder = metafunc.definition.path.relative_to(metafunc.config.rootpath).parts[:2]
        draws = "screens" in folder or "snapshots" in folder
        mark = metafunc.definition.get_closest_marker("databases")
        usual = ("sqlite",) if draws else ("sqlite", "postgres")
        metafunc.parametrize("database", mark.args if mark else usual)


def pytest_configure():
    # Under `nohup` or `&` children would inherit these as ignored. A handler is not inherited.
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    # The usual 700 has the collector go through all that is imported, again and again.
    gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    # The longest first, or one worker would be left with them at the end.
    items.sort(key=lambda test: not test.nodeid.startswith("tests/trial/"))
    if "quick" in config.option.markexpr:
        for test in filter(is_quick, items):
            test.add_marker("quick")


@pytest.hookimpl(optionalhook=True, wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """All but the quick tests spend much of their time waiting, for a process or for the app."""
    cores = yield
    return cores if config.option.markexpr == "quick" else cores + 4


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A test that failed may not have got as far as stopping a daemon that it detached."""
    report = yield
    if report.failed and report.when == "call":
        for bell in item.funcargs["tmp_path"].rglob("hosts/*/bell"):
            ring(bell, STOP_DAEMON)
    return report


def pytest_terminal_summary(terminalreporter):
    write_skips(terminalreporter)


@pytest.fixture(scope="session", autouse=True)
def short_cuts(tmp_path_factory):
    """For this process alone. The programs that tests start do everything the long way."""
    with sqlite_template(tmp_path_factory.mktemp("template")), commands_built_once():
        yield


@pytest.fixture(scope="session")
def postgres():
    if missing := what_is_missing():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    with PostgresServer() as server:
        yield server


@pytest.fixture(scope="session")
def like_a_new_store(postgres, tmp_path_factory):
    return postgres_template(postgres, tmp_path_factory.mktemp("template"))


@pytest.fixture(scope="session")
def reused_store(postgres, like_a_new_store):
    from tests.support.storage.reused import ReusedStore

    with closing(ReusedStore(postgres, like_a_new_store)) as store:
        yield store


def _template_for(request):
    """`ws` and `cli` would only make a store in an empty database, so they get a copy of one."""
    is_store = "database" in request.fixturenames and {"ws", "cli"} & {*request.fixturenames}
    is_store = is_store and request.getfixturevalue("database") == "postgres"
    return request.getfixturevalue("like_a_new_store") if is_store else ""


@pytest.fixture
def postgres_url(postgres, request):
    url = postgres.new_database(_template_for(request))
    yield url
    postgres.drop_database(url)


@pytest.fixture
def store_location(database, home, request):
    """A test with `postgres` as an argument, or marked `new_database`, shares no database."""
    is_apart = "postgres" in request.fixturenames or request.node.get_closest_marker("new_database")
    if database != "postgres":
        yield str(home / "scheduler.db")
    elif is_apart or not _template_for(request):
        yield request.getfixturevalue("postgres_url")
    else:
        store, failures = request.getfixturevalue("reused_store"), request.session.testsfailed
        with store.as_new() as url:
            yield url
        if request.session.testsfailed > failures:
            # What it left running must not write into the next test's store.
            store.close()


@pytest.fixture
def ws(store_location, home, clock):
    workspace = open_workspace(store_location, home, clock=clock)
    yield workspace
    workspace.store.close()


@pytest.fixture
def bench(ws, clock, tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    workbench = Workbench(ws, clock, folder)
    yield workbench
    workbench.close()


@pytest.fixture
def fleet(bench, store_location, tmp_path, clock):
    fleet = Fleet(store_location, tmp_path / "hosts", clock)
    yield fleet
    fleet.close()


@pytest.fixture
def cli(store_location, clock):
    return Cli(store_location, clock)
