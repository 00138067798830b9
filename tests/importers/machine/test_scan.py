"""`scan`: what it lists, and the problems that it names."""

import os

import pytest

from scheduler_tui.importers.machine.guards import stopping_guard
from scheduler_tui.importers.machine.machine import Machine
from tests.support.clock import utc
from tests.support.system.machine import ME, SPOOL, Files

pytestmark = pytest.mark.databases("sqlite")
JOB = "0 3 * * * root /bin/true\n"


@pytest.fixture
def files():
    return Files()


def scanned(cli):
    return {each["name"]: each for each in cli.json("scan")}


def test_every_kind_is_listed_with_its_next_run_and_no_store_is_made(cli, files, home):
    files.with_one_of_each(utc("2027-03-04 09:00"))
    found = [(job["kind"], job["name"], job["next_run"]) for job in cli.json("scan")]
    assert [(kind, name, at and at[5:16]) for kind, name, at in found] == [
        ("cron", "poll", "03-01T12:10"),
        ("cron", "backup", "03-02T02:30"),
        ("anacron", "cron.daily", "03-02T07:35"),
        ("run-parts", "logrotate", "03-02T07:35"),
        ("timer", "trim", "03-03T05:00"),
        ("at", "at-7", "03-04T09:00"),
        ("cron", "report", None),
        ("cron", "true-idle", None),
    ]
    assert [name for name, job in scanned(cli).items() if job["problems"]] == ["report"]
    assert "cron ignores this file: its name has a dot" in cli("scan", terminal=True).out
    assert not home.exists()


@pytest.mark.parametrize(
    ("name", "text", "mode", "debian", "cronie"),
    [
        ("/etc/cron.d/a.cron", JOB, 0o644, "has a dot", None),
        ("/etc/cron.d/a.rpmnew", JOB, 0o644, "has a dot", "not allowed"),
        ("/etc/cron.d/a", JOB, 0o664, "mode is 664", "mode is 664"),
        ("/etc/cron.d/a", JOB, 0o755, None, "mode is 755"),
        ("/etc/cron.d/a", JOB.strip(), 0o644, "no final newline", "no final newline"),
        ("/etc/cron.d/a", JOB + "0 4 * * * root true", 0o644, "no final newline", None),
        ("/etc/cron.d/a", JOB + "# The end", 0o644, None, None),
        ("/etc/cron.d/a", JOB + "61 4 * * * root true\n", 0o644, "line 2 cannot be read", None),
        ("/etc/cron.d/a", JOB + "0 4 * * * nosuch true\n", 0o644, "line 2 cannot be read", None),
        (f"{SPOOL}/root", "0 3 * * * /bin/true\n", 0o644, "mode is 644", None),
        (f"{SPOOL}/gone", "0 3 * * * /bin/true\n", 0o600, "no user gone", "no user gone"),
    ],
)
def test_each_cron_ignores_other_files(cli, files, name, text, mode, debian, cronie):
    files.put(name, text, mode)
    for system, cause in (("debian", debian), ("fedora", cronie)):
        files.put("/etc/os-release", f"ID={system}\n")
        (job,) = [each for each in cli.json("scan") if each["line"] == 1]
        assert (job["next_run"] is None) == bool(cause)
        assert [cause in each for each in job["problems"]] == [True] * bool(cause)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("0 3 * * * root /opt/gone", "/opt/gone is missing"),
        ("0 3 * * * root cd /opt && ./gone", "gone is missing"),
        ("0 3 * * * root sh /opt/gone.sh", "/opt/gone.sh is missing"),
        ("0 3 * * * root /etc/passwd", "not executable"),
        ("0 3 * * * root tool", "lacks /usr/local/bin"),
        ("0 3 * * * root command -v gone >/dev/null && gone", None),
        ("0 3 * * * root . /etc/profile; tool", None),
        ("0 3 * * * root true > log-$(date +%F)", "unescaped %"),
        (r"0 3 * * * root true > log-$(date +\%F)", None),
        ("30 2 * * * root true", "clocks skip its time on 2027-03-28"),
        ("30 * * * * root true", None),
        ("0 3 * * * root test -e /run/systemd/system || true", "stands down under systemd"),
        ("0 3 31 2 * root true", "never comes"),
    ],
)
def test_a_lines_problem(cli, files, line, problem):
    files.put("/etc/timezone", "Europe/Rome\n")
    files.put("/run/systemd/system/.keep")
    files.program("/usr/local/bin/tool")
    files.put("/etc/profile")
    files.put("/etc/crontab", line + "\n")
    (job,) = cli.json("scan")
    assert [problem in each for each in job["problems"]] == [True] * bool(problem), job


@pytest.mark.parametrize(
    ("text", "stops"),
    [
        ("test -x /bin/sh || { cd / && work; }", True),
        ("test -x /bin/sh || a; work", False),
        ("test -x /bin/sh || a && work", False),
        ("test -x /gone && a || work", False),
        (r"test -x /bin/sh -a \! -d /run/systemd/system && sleep 1 && work", True),
        ("[ -x /bin/sh ] && if [ ! -d /run/systemd/system ]; then work; fi", True),
        ("if [ -x /bin/sh ] && [ $(date) = 7 ]; then work; fi", False),
        ("if [ -x /gone ]; then a; else work; fi", False),
        ("if [ -x /gone ]; then a; fi; work", False),
        ("[ -f /tmp/go ] && work", False),
        ("#!/bin/sh\nset -e\n\nif [ -d /run/systemd/system ]; then\n  exit 0\nfi\nwork", True),
        ("#!/bin/sh\ntest -x /bin/sh || exit 0\nwork", False),
        ("#!/bin/sh\ntest -x /bin/sh || exit 0\n[ -x /gone ] || exit 0\nwork", True),
    ],
)
def test_a_guard_stops_a_job_only_if_nothing_else_runs(files, text, stops):
    files.put("/run/systemd/system/.keep")
    assert bool(stopping_guard(Machine(), text)) == stops


def test_twins_pile_ups_and_disabled_timers(cli, files):
    pile = "".join(f"# pile{n}\n0 1 * * {'*' if n else 3} root true {n}\n" for n in range(5))
    files.put("/etc/cron.d/a", pile + "# am\n0 7 * * * root true b\n# pm\n0 19 * * * root true b\n")
    files.put("/etc/cron.d/b", "# sync\n5 5 * * * root /bin/true sync >/dev/null 2>&1\n")
    files.timer("sync-too", "OnCalendar=06:00", "/bin/true sync")
    files.timer("idle", "OnCalendar=daily", enabled=False)
    problems = {name: " ".join(job["problems"]) for name, job in scanned(cli).items()}
    assert "5 jobs start on" in problems["pile0"] == problems["pile4"]
    assert "twice: it is also in /etc/cron.d/b:2" in problems["sync-too"]
    assert (problems["am"], problems["idle"]) == ("", "the timer is disabled")


def test_scripts_that_run_parts_passes_over(cli, files):
    files.put("/etc/crontab", "17 * * * * root cd / && run-parts --report /etc/cron.hourly\n")
    files.put("/etc/cron.hourly/.placeholder")
    files.put("/etc/cron.hourly/plain")
    files.program("/etc/cron.hourly/tidy.sh")
    files.program("/etc/cron.weekly/lonely")
    problems = {n: job["problems"] for n, job in scanned(cli).items() if not job["next_run"]}
    assert problems == {
        "plain": ["run-parts ignores it: it is not executable"],
        "tidy.sh": ["run-parts ignores it: its name has a dot"],
        "lonely": ["nothing runs /etc/cron.weekly"],
    }


def test_one_unreadable_file_hides_no_other_and_no_link_leads_out(cli, files, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "jobs").write_text(JOB.replace("true", "true outside"))
    (outside / "out.timer").write_text("[Timer]\nOnCalendar=daily\n")
    files.put("/etc/cron.d/good", JOB)
    files.put("/etc/cron.d/binary", "\0\1")
    files.put("/opt/linked", "# Linked\n0 4 * * * root true\n")
    os.mkfifo(files["/etc/cron.d/pipe"])
    links = {"loop": "loop", "in": "/opt/linked", "out": outside / "jobs"}
    for name, target in (links | {"up": "../../../outside/jobs"}).items():
        files[f"/etc/cron.d/{name}"].symlink_to(target)
    files["/etc/systemd"].mkdir()
    files["/etc/systemd/system"].symlink_to("../../../outside")
    files["/usr"].mkdir()
    files["/usr/lib"].symlink_to(tmp_path / "lib")
    (tmp_path / "lib/systemd").mkdir(parents=True)
    (tmp_path / "lib/systemd/system").symlink_to(outside)
    done = cli("scan --json")
    assert [job["name"] for job in done.json] == ["true", "linked"]
    for name in ("binary", "pipe", "loop", "out", "up"):
        assert f"could not read /etc/cron.d/{name}: " in done.err


def test_upcoming_and_quiet_count_them_when_asked(cli, files):
    files.put("/etc/cron.d/a", f"# Busy\n0 0-3,6-23 * * * {ME} true\n")
    cli("add ours --daily 04:00 --zone UTC -- true")
    cli("pause --all --for 20h")
    assert {each["schedule"] for each in cli.json("upcoming")} == {"ours"}
    coming = cli.json("upcoming --days 1 --machine")
    assert [each["at"] for each in coming] == sorted(each["at"] for each in coming)
    facts = {(each["schedule"], each["machine"], each["counted"]) for each in coming}
    assert facts == {("busy", "cron", True), ("ours", None, False)}
    assert "22 times" in cli("upcoming --machine").out
    assert cli.json("quiet --for 5h")[0]["runs"] == 0
    assert cli.json("quiet --for 5h --machine")[0]["schedules"] == ["busy"]


def test_timers_that_never_start_or_name_a_zone(cli, files):
    for name in ("idle", "booted"):
        files.timer(name, "OnUnitActiveSec=1h", f"/bin/true {name}")
    files.put("/etc/systemd/system/multi-user.target.wants/booted.service")
    files.timer("abroad", "OnCalendar=08:00 Asia/Tokyo")
    files["/etc/systemd/system/circle.timer"].symlink_to("circle.timer")
    jobs = scanned(cli)
    assert (jobs["idle"]["will_run"], jobs["booted"]["will_run"]) == (False, True)
    assert jobs["booted"]["problems"] == []
    assert jobs["abroad"]["when"] == "Daily at 08:00 (Asia/Tokyo)"
    assert "symbolic links" in jobs["circle"]["problems"][0]
