"""The newer zone data wins, and next runs follow an update of it."""

import shutil
import zoneinfo
from contextlib import ExitStack
from pathlib import Path

import pytest
import tzdata

from scheduler_tui.timing.zone_data import forget_zones
from tests.support.app.form import filling_in
from tests.support.daemons import Daemons
from tests.support.keeper import eventually

pytestmark = pytest.mark.databases("sqlite")

PACKAGE = Path(tzdata.__file__).with_name("zoneinfo")
ADD = "add job --zone Asia/Tokyo --command true"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Gives the system's data a version, and puts Tokyo so many hours east; it is really 9."""
    folder = tmp_path / "zoneinfo"
    (folder / "Asia").mkdir(parents=True)

    def install(version, hours):
        shutil.copy(PACKAGE / f"Etc/GMT-{hours}", folder / "new")
        (folder / "new").replace(folder / "Asia/Tokyo")
        (folder / "tzdata.zi").write_text(f"# version {version}\n")

    monkeypatch.setenv("PYTHONTZPATH", str(folder))
    usual = zoneinfo.TZPATH
    zoneinfo.reset_tzpath([folder])
    forget_zones()
    yield install
    zoneinfo.reset_tzpath(usual)
    forget_zones()


@pytest.mark.parametrize(
    ("version", "hour"), [("2020a", 3), ("unknown", 3), ("2999a", 2), (tzdata.IANA_VERSION, 2)]
)
def test_the_newer_data_wins(cli, install, version, hour):
    install(version, 10)
    assert cli.json(f"{ADD} --daily 12:00")["next_run"] == f"2027-03-02T0{hour}:00:00Z"


def test_doctor_names_the_data_in_use(cli, install):
    install("2020a", 9)
    said = " ".join(cli("doctor", code=None).out.split())
    assert f"the data is {tzdata.IANA_VERSION} from the tzdata package (not 2020a from /" in said


@pytest.mark.parametrize(
    ("hours", "updated_at", "planned"),
    [
        pytest.param(10, "02T01:00", ["02T02", "03T02"], id="earlier"),
        pytest.param(10, "02T02:30", ["02T02", "03T02"], id="earlier, and past by now"),
        pytest.param(8, "02T01:00", ["02T04", "03T04"], id="later"),
        pytest.param(8, "02T03:30", ["02T03", "03T04"], id="later, and run already"),
    ],
)
@pytest.mark.slow
def test_an_update_neither_drops_nor_doubles_a_run(cli, clock, install, hours, updated_at, planned):
    install("2999a", 9)
    cli(f"{ADD} --daily 12:00")
    clock.set(f"2027-03-{updated_at}")
    cli("tick")
    install("2999b", hours)
    for moment in (updated_at, "02T04:30", "03T04:30"):
        clock.set(f"2027-03-{moment}")
        cli("tick")
    runs = [(run["planned_at"], run["state"]) for run in reversed(cli.json("runs job"))]
    assert runs == [(f"2027-03-{hour}:00:00Z", "succeeded") for hour in planned]
    (event,) = cli.json("events --kind clock_changed")
    assert "2999b" in event["message"]


@pytest.mark.databases("sqlite", "postgres")
def test_a_skip_moves_with_its_run_and_an_instant_stays(cli, install):
    install("2999a", 9)
    cli(f"{ADD} --daily 12:00")
    cli("skip job")
    once = cli.json("add once --zone Asia/Tokyo --at 'tomorrow 12:00' -- true")["next_run"]
    install("2999b", 10)
    cli("tick")
    assert cli.json("show job")["next_run"] == "2027-03-03T02:00:00Z"
    assert cli.json("show once")["next_run"] == once


async def test_an_open_app_saves_by_the_updated_data(cli, ws, install, monkeypatch):
    install("2999a", 9)
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    async with filling_in(ws) as user:
        install("2999b", 10)
        await user.fill(name="job", command="true")
        await user.press("ctrl+s")
    assert cli.json("show job")["next_run"] == "2027-03-01T23:00:00Z"


def test_a_daemon_takes_up_an_update(cli, install, store_location, tmp_path):
    install("2999a", 9)
    cli.process(f"{ADD} --daily 12:00 --start 2100-01-01")
    with ExitStack() as stack:
        Daemons(stack, tmp_path).start("--store", store_location)
        install("2999a", 10)
        # A change wakes the daemon, which would otherwise look at its next heartbeat.
        eventually(
            lambda: (
                cli.process("pool set any 1")
                and cli.json("show job")["next_run"] == "2100-01-01T02:00:00Z"
            )
        )
