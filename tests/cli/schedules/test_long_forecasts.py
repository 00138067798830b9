"""Forecasts cost what they print, and none is without a limit."""

import resource
import subprocess

import pytest

pytestmark = pytest.mark.databases("sqlite")


@pytest.fixture(autouse=True)
def in_utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")


def test_ten_years_of_seconds_are_counted_and_not_walked(cli):
    cli.process("add job --every 1s -- true")
    # Walking these 316 million would take an hour, and the limit would end it.
    process = cli.start(
        "upcoming --days 3660 -n 0",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (60, 60)),
        stderr=subprocess.DEVNULL,
    )
    assert process.communicate()[0].count(b"86,400 times, through 23:59") == 3659


def test_a_fold_counts_each_fate_apart(cli):
    cli("add job --every 1s --count 50000 -- true")
    cli("pause job --for 1h")
    lines = [" ".join(line.split()) for line in cli("upcoming").out.splitlines()[1:]]
    assert lines == [
        "Mon 2027-03-01 12:00:01 job will not run: paused; 3,599 times, through 12:59",
        "Mon 2027-03-01 13:00 job 39,600 times, through 23:59",
        "Tue 2027-03-02 00:00 job 10,400 times, through 02:53",
    ]


@pytest.mark.databases("sqlite", "postgres")
@pytest.mark.parametrize("hours_unattended", [0, 30])
def test_many_schedules_come_in_order_of_time_and_then_name(cli, bench, clock, hours_unattended):
    hours = {f"job-{number * 7 % 250:03}": number % 4 for number in range(250)}
    with bench.ws.transaction():
        for name, hour in hours.items():
            bench.add(name, daily=f"{hour}:00", off=name.endswith("3"))
    clock.advance(hours=hours_unattended)
    expected = sorted(hours, key=lambda name: (hours[name], name))
    assert [each["schedule"] for each in cli.json("upcoming --days 2")] == expected * 2
    assert [line.split()[3] for line in cli("upcoming").out.splitlines()[1:]] == expected[:50]


@pytest.mark.parametrize(
    "flags", ["--cron @daily -n 999999999", "--every 1s --count 999999999 -n 0 --json"]
)
@pytest.mark.slow
def test_a_preview_has_a_stated_limit(cli, flags):
    result = cli(f"preview {flags}", code=2)
    assert "--limit: it shows at most 100,000 lines" in result.err
    assert result.out == ""


def test_a_large_limit_is_no_fault_where_there_is_less_to_show(cli):
    assert len(cli.json("preview --every 1h --count 3 -n 999999999")) == 3
    cli("add job --daily 09:00 -- true")
    assert len(cli("upcoming -n 999999999").out.splitlines()) == 1 + 7
    assert len(cli.json("list -n 999999999")) == len(cli.json("history -n 999999999")) == 1
