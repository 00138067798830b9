"""What was saved while the clock was years ahead goes on once the clock is corrected."""

from datetime import datetime, timedelta

import pytest

from tests.support.clock import START
from tests.support.flows import deploy, flow_of_steps

AHEAD = timedelta(days=1200, minutes=7)


@pytest.fixture(params=["a loop saw it", "no loop saw it", "no loop ever ran"])
def wrongly(request, cli, clock):
    """Runs commands under the wrong clock, then corrects it and has a loop look."""

    def run(*lines):
        if request.param != "no loop ever ran":
            cli("tick")
        clock.now = START + AHEAD
        for line in lines:
            cli(line)
        if request.param == "a loop saw it":
            cli("tick")
        clock.now = START + timedelta(seconds=1)
        # The wrong time is then not that of the newest change.
        cli("pool set other 2")
        cli("tick")

    return run


def next_run(cli, name="job"):
    return datetime.fromisoformat(cli.json(f"show {name}")["next_run"])


RULES = {
    "--every 1h": timedelta(hours=1),
    "--every 1h --start now": timedelta(hours=1),
    "--every 1h --anchor '2029-01-01 00:20'": timedelta(minutes=20),
    "--every 1d": timedelta(days=1),
    "--every '1 month'": timedelta(days=31),
    "--every '1 weekday'": timedelta(days=1),
    "--cron '0 * * * *'": timedelta(hours=1),
    "--cron '0 * * * *' --start now": timedelta(hours=1),
}


def test_repeats_go_on_from_the_true_time_and_are_corrected_once(cli, clock, wrongly):
    wrongly(*(f"add job{at} {rule} --zone UTC -- true" for at, rule in enumerate(RULES)))
    for at, (rule, within) in enumerate(RULES.items()):
        assert START < next_run(cli, f"job{at}") <= START + within, rule
    assert next_run(cli, "job2").minute == 20
    clock.advance(hours=1)
    cli("tick")
    assert [run["state"] for run in cli.json("runs job0")] == ["succeeded"]
    told = cli("events --kind clock_changed").out
    assert (told.count("was set back"), told.count("zone data")) == (1, 0)
    assert cli.json("history job0")[0]["action"] == "correct_clock"


def test_an_edit_and_a_schedule_that_is_off_are_corrected_too(cli, wrongly):
    cli("add job --every 2h -- true")
    wrongly("edit job --every 1h", "add idle --every 1h --off -- true")
    cli("on idle")
    assert max(next_run(cli), next_run(cli, "idle")) <= START + timedelta(hours=1)


def test_what_was_booked_ahead_keeps_its_time(cli, wrongly):
    cli("add anchored --every 1h --anchor '2027-06-01 00:00' --zone UTC --off -- true")
    wrongly(
        "edit anchored --description changed",
        "add later --every 1h --start 2031-01-01T00:00Z -- true",
        "add once --in 1h -- true",
    )
    cli("on anchored")
    assert next_run(cli, "anchored").month == 6
    assert next_run(cli, "later").year == 2031
    assert next_run(cli, "once") == START + AHEAD + timedelta(hours=1)
    (event,) = cli.json("events --kind clock_changed")
    assert "1 one-off schedule booked by the wrong clock, such as once" in event["message"]


def test_what_was_to_run_at_once_runs_once(cli, wrongly, tmp_path):
    wrongly(f"add job --now --cwd {tmp_path} --command 'echo ran >> ran'")
    assert (tmp_path / "ran").read_text() == "ran\n"


def test_a_pause_lasts_as_long_as_it_was_to(cli, clock, wrongly):
    wrongly("add job --every 10m -- true", "pause job --for 1h")
    assert cli.json("show job")["status"] == "paused"
    clock.advance(minutes=30)
    assert cli.json("tick") == []
    clock.advance(minutes=41)
    assert [run["state"] for run in cli.json("tick")] == ["succeeded"]


def test_an_environment_that_was_turned_off_stays_off(cli, clock, wrongly):
    wrongly("add job --every 10m -- true", "env off default")
    clock.advance(hours=1)
    assert cli.json("tick") == []
    cli("env on default")
    assert next_run(cli) <= clock.now + timedelta(minutes=10)


def test_a_repeat_whose_end_only_the_wrong_clock_passed_goes_on(cli, wrongly):
    cli("add job --every 1h --until 2028-01-01 -- true")
    wrongly("pool set any 3")
    assert next_run(cli) <= START + timedelta(hours=1)


def test_a_reboot_schedule_runs_at_the_next_boot(cli, ws, wrongly):
    wrongly("add job --cron @reboot -- true")
    (host,) = ws.store.hosts.all()
    ws.store.hosts.update(host, boot_id="the boot before")
    assert [run["state"] for run in cli.json("tick")] == ["succeeded"]


def test_a_yes_that_was_given_by_the_wrong_clock_lets_the_flow_go_on(cli, ws, wrongly):
    deploy(ws, flow_of_steps('approve = "Go?"'))
    wrongly("add job --now --flow f", "tick", "approve 1")
    assert [run["state"] for run in cli.json("runs")] == ["succeeded"]
