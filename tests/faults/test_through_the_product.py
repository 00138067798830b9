"""Faults of other schedulers that only show when the parts are put together."""

import time
from datetime import timedelta

import pytest

from tests.support.app.form import filling_in
from tests.support.clock import utc

pytestmark = pytest.mark.databases("sqlite")


@pytest.fixture
def host_in_berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "when", [{"cron": "0,30 * * * *"}, {"cron": "0,30 0-3 * * *"}, {"every": "30m"}]
)
def test_a_utc_schedule_is_unaffected_while_the_hosts_zone_repeats_an_hour(
    host_in_berlin, bench, when
):
    bench.clock.set("2023-10-28 23:30")
    bench.add(**when)
    for _ in range(6):
        bench.settle(minutes=30)
    grid = [utc("2023-10-29 00:00") + timedelta(minutes=30 * number) for number in range(6)]
    assert time.localtime(grid[0].timestamp())[:5] == time.localtime(grid[2].timestamp())[:5]
    assert [(run.planned_at, run.state) for run in bench.runs()] == [
        (planned, "succeeded") for planned in grid
    ]


def test_output_that_is_not_text_succeeds_and_is_shown(bench, cli):
    bench.add(now=True, command=r"printf 'a\377b\0caf\303'; sleep 0.1; printf '\251\n'")
    bench.settle()
    assert bench.states() == ["succeeded"]
    assert cli("logs job").raw == b"a\xffb\0caf\xc3\xa9\n"
    assert "café" in cli("logs job", terminal=True).out


async def test_a_command_with_both_kinds_of_quote_is_unchanged_by_the_form(bench):
    command = """echo "it's" 'a "b"'"""
    async with filling_in(bench.ws) as user:
        await user.fill(name="job", command=command)
        await user.press("ctrl+s")
        schedule = user.saved
    async with filling_in(bench.ws, "edit", schedule) as user:
        await user.fill(name="2")
        await user.press("ctrl+s")
    assert bench.schedule("job2").spec.command == command
