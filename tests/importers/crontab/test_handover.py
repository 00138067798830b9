"""Import, take-over, hand-back and the crontab export."""

import os
import signal
import subprocess
from dataclasses import replace
from datetime import timedelta

import pytest

from scheduler_tui.errors import Conflict, SchedulerError
from scheduler_tui.importers.crontab.lines import parse_crontab
from scheduler_tui.importers.crontab.places import CrontabFile, OwnCrontab
from scheduler_tui.importers.crontab.review import review_crontab
from scheduler_tui.importers.handover import hand_back, take_over
from scheduler_tui.importers.place import unix_user
from tests.support.system.crontab import StandInCrontab, as_daemon

TABLE = "# Beat\n* * * * * true\n\nMAILTO=ops@example.com\n0 3 * * * tidy\n"


@pytest.fixture
def bench(bench):
    with as_daemon(bench):
        yield bench


def statuses(cli):
    return {each["name"]: each["status"] for each in cli.json("list")}


def taking_over(bench, place=None):
    review = review_crontab(bench.ws, place or OwnCrontab())
    return take_over(bench.ws, review, review.candidates, lambda s: bench.settle(seconds=s))


def test_import_adds_jobs_turned_off_with_their_mail_rule(cli, ws):
    crontab = StandInCrontab(TABLE)
    out = cli("import crontab --zone UTC").out
    assert "Daily at 03:00" in out
    assert "Imported 2 jobs, turned off" in out
    assert statuses(cli) == {"beat": "off", "tidy": "off"}
    (rule,) = ws.store.rules.all()
    assert (rule.target, rule.if_output, rule.schedule_id) == ("ops@example.com", True, 2)
    assert crontab.text == TABLE


def test_an_imported_job_runs_as_under_cron(cli, bench):
    table = f'HOME={bench.folder}\nA = "b c"\n* * * * * echo "$A $PATH"; ls; cat%x \\% y%z\n'
    (bench.folder / "here").touch()
    (job,) = cli.json("import crontab - --on", stdin=table)
    bench.settle(minutes=1)
    (run,) = bench.runs(job["name"])
    assert bench.output(run) == "b c /usr/bin:/bin\nhere\nx % y\nz\n"


def test_importing_again_adds_nothing_whatever_became_of_the_schedules(cli, bench):
    StandInCrontab(TABLE + "0 3 * * * tidy\n")
    assert [each["name"] for each in cli.json("import crontab")] == ["beat", "tidy", "tidy-2"]
    bench.edit("tidy", name="renamed", command="other")
    assert cli.json("import crontab") == cli.json("import crontab -", stdin=TABLE) == []
    assert len(statuses(cli)) == 3
    assert len(bench.ws.store.rules.all()) == 2


def test_a_dry_run_or_a_bad_line_imports_nothing(cli):
    assert len(cli.json("import crontab - --dry-run", stdin=TABLE)) == 2
    assert "line 6: " in cli("import crontab -", stdin=TABLE + "oops\n", code=2).err
    assert statuses(cli) == {}
    assert "skipped line 6" in cli("import crontab - --skip-bad", stdin=TABLE + "oops\n").err
    assert len(statuses(cli)) == 2


def test_without_a_crontab_or_its_program(cli):
    assert "name a crontab file" in cli("import crontab", code=3).err
    StandInCrontab()
    assert "no jobs" in cli("import crontab").out


def test_take_over_needs_a_daemon_and_a_crontab_that_cron_reads(cli):
    crontab = StandInCrontab(TABLE)
    assert "service install" in cli("import crontab --take-over", code=4).err
    cli("import crontab - --take-over", stdin=TABLE, code=2)
    assert (crontab.text, statuses(cli)) == (TABLE, {})


def test_take_over_and_hand_back(cli, bench, clock):
    crontab = StandInCrontab(TABLE)
    cli("import crontab")
    clock.advance(seconds=20)
    done, backup = taking_over(bench)
    assert (len(done), backup.read_text(), backup.stat().st_mode & 0o777) == (2, TABLE, 0o600)
    assert all(job.mark for job in parse_crontab(crontab.table.read_bytes()).jobs)
    assert cli.json("import crontab --take-over") == []
    assert statuses(cli) == {"beat": "active", "tidy": "active"}
    assert len(cli.json("export --hand-back")) == 2
    assert (crontab.text, statuses(cli)) == (TABLE, {"beat": "off", "tidy": "off"})
    assert cli.json("export --hand-back") == []


def test_hand_back_does_not_revive_a_deleted_job(cli, bench):
    crontab = StandInCrontab(TABLE)
    taking_over(bench)
    cli("delete tidy")
    assert "Line 5 stays commented out" in cli("export --hand-back").err
    assert "\n* * * * * true" in crontab.text
    assert "\n0 3" not in crontab.text


def test_a_system_crontab_is_taken_over_in_place(bench, tmp_path):
    path, table = tmp_path / "jobs", f"@daily {unix_user()} true\n"
    path.write_text(table)
    path.chmod(0o644)
    taking_over(bench, CrontabFile(str(path), system=True))
    assert (path.read_text()[0], path.stat().st_mode & 0o777) == ("#", 0o644)
    hand_back(bench.ws, CrontabFile(str(path), system=True))
    assert path.read_text() == table


@pytest.mark.parametrize("second", [0.5, 30, 49.9, 59.9])
def test_each_minute_is_fired_by_exactly_one_of_the_two(bench, clock, second):
    crontab, by_cron, start = StandInCrontab("* * * * * true\n"), [], clock.now

    def wait(seconds):
        """Cron reads its table one second into each minute."""
        end = clock.now + timedelta(seconds=seconds)
        for minute in (start + timedelta(minutes=n) for n in range(9)):
            if clock.now < (wakes := minute + timedelta(seconds=1)) <= end:
                bench.settle(seconds=(wakes - clock.now).total_seconds())
                if crontab.text.startswith("*"):
                    by_cron.append(minute)
        bench.settle(seconds=(end - clock.now).total_seconds())

    def wait_until(seconds):
        wait(seconds - (clock.now - start).total_seconds())

    wait_until(60 + second)
    review = review_crontab(bench.ws, OwnCrontab())
    take_over(bench.ws, review, review.candidates, wait)
    wait_until(240 + second)
    hand_back(bench.ws, OwnCrontab(), wait)
    wait_until(430)
    by_us = [run.planned_at for run in bench.runs("true") if run.state == "succeeded"]
    assert len(by_us) == 3
    assert sorted(by_cron + by_us) == [start + timedelta(minutes=n) for n in range(8)]


@pytest.mark.parametrize("after_writing", [False, True])
def test_a_failed_write_leaves_both_as_they_were(cli, bench, after_writing):
    crontab = StandInCrontab(TABLE)
    crontab.after_next_write("exit 1") if after_writing else crontab.refuse_writes()
    with pytest.raises(SchedulerError, match="cannot be written"):
        taking_over(bench)
    assert (crontab.text, statuses(cli)) == (TABLE, {})


def test_a_crontab_edited_meanwhile_is_left_alone(bench):
    crontab = StandInCrontab(TABLE)
    review = review_crontab(bench.ws, OwnCrontab())
    crontab.table.write_text("@daily other\n")
    with pytest.raises(Conflict, match="changed meanwhile"):
        take_over(bench.ws, review, review.candidates, lambda s: bench.settle(seconds=s))
    assert crontab.text == "@daily other\n"


def test_a_take_over_killed_between_its_writes_is_finished_by_the_next(cli, bench):
    crontab = StandInCrontab(TABLE)
    crontab.after_next_write("kill -9 $PPID")
    cli.process("import crontab --take-over", code=-signal.SIGKILL)
    assert ("#scheduler:" in crontab.text, statuses(cli)) == (True, {})
    taking_over(bench)
    assert statuses(cli) == {"beat": "active", "tidy": "active"}
    hand_back(bench.ws, OwnCrontab())
    assert crontab.text == TABLE


def test_an_exported_crontab_imports_as_the_same_jobs(cli, bench):
    table = "A=' b'\n# my-job\n0 3 * * 1-5 date +\\%F%in%put\nSHELL=/bin/bash\n@reboot start\n"
    cli("import crontab - --on", stdin=table)
    exported = cli("export --format crontab").out
    before = [bench.schedule(name).spec for name in ("my-job", "start-at-boot")]
    cli("delete my-job start-at-boot")
    cli("import crontab -", stdin=exported)
    for old in before:
        new = bench.schedule(old.name).spec
        assert (new.command, new.when) == (old.command, old.when)
        assert new.job == replace(old.job, var=old.job.var | {"MAILTO": ""})


def test_an_exported_line_runs_in_its_folder_without_others_variables(cli, bench):
    bench.add("a", cron="@daily", var={"A": "1"})
    bench.add("b", cron="@daily", var={"B": "2"}, command="echo $A$B 5% $(pwd)")
    job = parse_crontab(cli("export --format crontab").raw).jobs[-1]
    printed = subprocess.check_output(["sh", "-c", job.command], env=job.variables, text=True)
    assert printed == f"2 5% {os.path.realpath(bench.folder)}\n"


@pytest.mark.parametrize(
    ("typed", "times", "words"),
    [
        ({"cron": "0 22-1 * * *", "timeout": "1h"}, "0 0,1,22,23 * * *", "timeout"),
        ({"every": "15m"}, "*/15 * * * *", "its step"),
        ({"cron": "@daily", "zone": "Pacific/Niue"}, "@daily", "Pacific/Niue"),
        ({"every": "7m"}, None, "cannot express its times"),
        ({"cron": "0 3 L * *"}, None, "cannot express its times"),
        ({"cron": "@daily", "holidays": "IT"}, None, "no holidays"),
        ({"cron": "@daily", "command": "a\nb"}, None, "line break"),
        ({"cron": "@daily", "off": True}, None, "it is off"),
        ({"cron": "@daily", "command": "=x", "cwd": "~"}, None, "misread"),
        ({"in": "1h"}, None, "only once"),
    ],
)
def test_a_crontab_export_names_what_it_cannot_express(
    cli, bench, monkeypatch, typed, times, words
):
    monkeypatch.delenv("HOME", raising=False)
    bench.add(**typed)
    result = cli("export --format crontab")
    crontab = parse_crontab(result.raw)
    assert words in result.err
    assert ([job.times for job in crontab.jobs], crontab.bad) == ([times] if times else [], [])


@pytest.mark.databases("sqlite")
def test_sharing_the_store_leaves_the_backup_and_a_running_jobs_files_private(cli, bench):
    StandInCrontab(TABLE)
    taking_over(bench)
    script = "#!/bin/sh\ntouch began\nuntil [ -e gate ]; do sleep 0.01; done"
    cli("add job --now --cwd", bench.folder, "--command", script)
    bench.step_until((bench.folder / "began").exists)
    spool = bench.ws.spool.path
    bench.ws.spool.prepare("crontabs-1")
    cli("team init --group ''", code=3)
    for _ in range(2):
        cli(f"team init --group {os.getegid()}")
        files = [each for each in spool.rglob("*") if not each.is_symlink()]
        private = {each.suffix or each.name for each in files if not each.stat().st_mode & 0o070}
        assert private == {f"crontabs-{os.geteuid()}", ".crontab", ".json", ".script"}
        # Repeating it mends what was closed by hand.
        (spool / "hosts").chmod(0o700)
    bench.open_gate()
