import json
from datetime import timedelta

import pytest

from scheduler_tui.importers.handover import hand_back, take_over
from scheduler_tui.importers.place import unix_user
from scheduler_tui.importers.review import import_jobs
from scheduler_tui.importers.systemd.naming import timers_named
from scheduler_tui.importers.systemd.review import review_timer
from scheduler_tui.importers.systemd.units import Manager
from scheduler_tui.workspace.runs.actions import run_now, stop_run
from tests.support.clock import START

KEPT = "PrivateTmp=yes\nExecStart=/bin/true"


def review(bench, units, given="job"):
    (timer,) = timers_named(str(given), units.root, "UTC")
    return review_timer(bench.ws, timer, "UTC")


def start(bench, units, service, timer="OnCalendar=daily"):
    file = units.add("job", timer, service, folder="loose")
    import_jobs(bench.ws, review(bench, units, file).candidates)
    run_now(bench.ws, "job")


def imported(cli, units, **parts):
    units.add(**parts)
    return cli.json("import timer job --zone UTC --dry-run")[0]


def test_a_service_runs_as_systemd_would_run_it(bench, units):
    env = units.write("env", "TWO=a *\nRAW=$HOME # x\r\n", "etc")
    service = rf"""
        Type=oneshot
        Environment="ONE=1 1" RAW=lost
        EnvironmentFile=-/not/there
        EnvironmentFile={env}
        ExecStartPre=-/bin/false
        ExecStart=printf [%%s] ${{ONE}} $TWO $NONE "${{RAW}}" x$ONE $$ONE \
        # A comment.
            'a;b' \; > %N ; :echo $ONE\\n
        ExecStartPost=/bin/sh -c "pwd; exit 3"
        ExecStartPost=/bin/echo never
    """
    start(bench, units, service)
    bench.settle()
    (run,) = bench.runs()
    assert bench.output(run) == "[1 1][a][*][$HOME # x][x$ONE][$ONE][a;b][;][>][job]$ONE\\n\n/\n"
    assert run.exit_code == 3


@pytest.mark.parametrize(
    ("timer", "expected"),
    [
        ("OnCalendar=4:00 Asia/Tokyo", {"zone": "Asia/Tokyo", "missed": "skip"}),
        (
            "OnCalendar=daily\nPersistent=1\nRandomizedDelaySec=60",
            {"missed": "latest", "jitter": "1m"},
        ),
        ("OnBootSec=10min\nOnUnitInactiveSec=1h", {"from_end": True, "after_boot": "10m"}),
        ("OnBootSec=0", {"when": "1s after boot"}),
        ("OnCalendar=daily\nOnUnitInactiveSec=1d", {"calendar": ["daily"], "every": None}),
    ],
)
def test_times(cli, units, timer, expected):
    assert imported(cli, units, timer=timer).items() >= expected.items()


def test_limits_become_the_jobs_own(cli, units):
    limits = "Nice=5\nIOSchedulingClass=idle\nMemoryMax=1G\nCPUQuota=20%\nSuccessExitStatus=1 24"
    job = imported(cli, units, service=f"{limits}\nRuntimeMaxSec=1h\nExecStart=/bin/true")
    expected = {"nice": 5, "io": "idle", "memory_max": "1G", "cpu_max": "20%", "ok_exit": [1, 24]}
    assert job.items() >= (expected | {"timeout": "1h", "command": "/bin/true"}).items()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("SomethingNew=1", "SomethingNew"),
        ("[Unit]\nWants=db.service", "Wants"),
        ("[Unit]\nRequires=db.service\nRequires=", "Requires"),
        ("CapabilityBoundingSet=", "CapabilityBoundingSet"),
        ("Environment=PATH=/opt/bin\nExecStartPre=python3", "the search for python3"),
        ("Nice=-5", "Nice"),
        ("ExecCondition=/bin/true", "ExecCondition"),
        ("User=nobody\nExecStartPre=+/bin/true", "the prefix +"),
        ("User=nobody\nEnvironmentFile=/etc/secret", "read as root"),
        ("ExecStartPre=/bin/echo %b", "the specifier %b"),
        ("Environment=\"A='b c'\"\nExecStartPre=/bin/echo $A", "the quotes in $A"),
    ],
)
def test_what_a_job_cannot_express_keeps_the_service(cli, units, setting, cause):
    job = imported(cli, units, service=f"ExecStart=/bin/true\n{setting}")
    assert job["command"].endswith(" run-unit job.service")
    assert cause in job["differences"][0]


def test_a_timer_has_the_zone_of_its_machine(cli, units):
    units.add()
    units.write("timezone", "Asia/Tokyo\n", "etc")
    assert cli.json("import timer job")[0]["zone"] == "Asia/Tokyo"


def test_a_timers_own_condition_is_checked_before_each_run(cli, units):
    job = imported(cli, units, timer="OnCalendar=daily\n[Unit]\nConditionPathExists=/paid")
    assert job["command"].startswith("systemd-analyze condition ConditionPathExists=/paid ||")


def test_a_folder_is_imported_whole_or_not_at_all(cli, units):
    units.add("good")
    units.add("both", "OnCalendar=weekly\nOnUnitActiveSec=1h")
    units.add("each@")
    refused = cli(f"import timer {units.folder}", code=2)
    assert "both by OnCalendar and by OnUnitActiveSec" in refused.err
    assert cli.json("list") == []
    assert "name one of its instances" in cli(f"import timer {units.folder} --skip-bad").err
    cli("import timer good each@one")
    assert {each["name"]: each["status"] for each in cli.json("list")} == {
        "good": "off",
        "each@one": "off",
    }
    units.write("good.timer.d/later.conf", "[Timer]\nOnCalendar=12:00")
    assert "differs from good.timer in calendar" in cli("import timer good").err


@pytest.mark.parametrize(
    ("end", "refusal", "code"),
    [
        ("ActiveState=inactive", None, 0),
        ("ActiveState=active\nSubState=exited", None, 0),
        ("ActiveState=failed\nResult=exit-code\nExecMainStatus=7", None, 7),
        ("ActiveState=inactive", "A dependency failed\n", 1),
    ],
)
def test_a_kept_service_gives_its_journal_and_its_end(bench, units, stand_in, end, refusal, code):
    (stand_in / "gate").write_text(end)
    if refusal:
        (stand_in / "refusal").write_text(refusal)
    start(bench, units, KEPT)
    bench.settle()
    (run,) = bench.runs()
    assert (run.exit_code, bench.output(run).replace(refusal or "\0", "")) == (
        code,
        "line one\nline two\n",
    )


def test_a_stop_stops_the_unit(bench, units, stand_in):
    start(bench, units, KEPT)
    bench.step_until(lambda: bench.runs()[0].started_at and bench.output(bench.runs()[0]))
    stop_run(bench.ws, bench.runs()[0].id)
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, bench.output(run)) == ("cancelled", "line one\nStopped\n")


@pytest.mark.parametrize(
    ("timer", "systemds_next", "ours"),
    [
        ("OnCalendar=hourly", 60, 60),
        # It was waiting out a random delay.
        ("OnCalendar=hourly", 7, 7),
        ("OnBootSec=1min\nOnUnitActiveSec=1h", 25, 25),
        ("OnBootSec=23h", 300, 300),
    ],
)
def test_a_take_over_goes_on_where_systemd_stood_and_can_be_undone(
    bench, units, stand_in, monkeypatch, timer, systemds_next, ours
):
    monkeypatch.setattr(Manager, "is_running", True)
    units.add(timer=timer, service=f"User={unix_user()}\nExecStart=/bin/true")
    coming = (START + timedelta(minutes=systemds_next)).timestamp() * 10**6
    (stand_in / "timers").write_text(json.dumps([{"unit": "job.timer", "next": int(coming)}]))
    monkeypatch.setattr("scheduler_tui.importers.handover.runs_unattended", lambda ws: True)
    bench.clock.advance(seconds=10)
    before, first = sorted(units.root.rglob("*")), review(bench, units)
    take_over(bench.ws, first, first.candidates)
    assert bench.schedule().next_at == START + timedelta(minutes=ours)
    assert "ConditionPathExists=!/" in (units.folder / "job.timer.d/zz-scheduler.conf").read_text()
    again = review(bench, units)
    assert (again.taken_over, again.candidates, again.place.timer.will_run) == (1, [], False)
    notes = hand_back(bench.ws, again.place).notes
    assert ["still owed a run" in each for each in notes] == [True] * (ours == 7)
    assert (bench.status(), sorted(units.root.rglob("*"))) == ("off", before)
    calls = [line.split()[0] for line in (stand_in / "calls").read_text().splitlines()]
    assert calls[:3] == ["list-timers", "stop", "daemon-reload"]
    assert calls[3:] == ["daemon-reload", "start", "stop", "daemon-reload", "clean", "start"]


def test_import_all_and_a_hand_back_include_timers(cli, units, clock, monkeypatch):
    monkeypatch.setattr("scheduler_tui.importers.handover.runs_unattended", lambda ws: True)
    clock.advance(seconds=10)
    service = f"User={unix_user()}\nExecStart=/bin/true"
    template = units.add("each@", service=service)
    for name in ("each@a.timer", "each@b.timer"):
        units.enable(template, name)
    units.add("idle", "OnBootSec=1h", service)
    (units.folder / "timers.target.wants/idle.timer").unlink()
    taken = {each["name"]: each["status"] for each in cli.json("import all --take-over")}
    assert taken == {"each@a": "active", "each@b": "active", "idle": "off"}
    assert [each["name"] for each in cli.json("scan")] == ["idle"]
    assert len(cli.json("export --hand-back --system each@a.timer")) == 1
    assert [each["name"] for each in cli.json("export --hand-back --all")] == ["each@b"]


def test_files_that_are_not_installed_cannot_be_taken_over(cli, units):
    file = units.add(folder="loose")
    assert "does not read" in cli(f"import timer {file} --take-over", code=2).err
