"""`import anacrontab`, `import at` and `import all`, with their take-overs and hand-backs."""

import os

import pytest

from scheduler_tui.errors import Conflict, SchedulerError
from scheduler_tui.importers.handover import take_over
from scheduler_tui.importers.machine.anacron.review import review_anacrontab
from scheduler_tui.importers.machine.anacron.table import AnacronTable
from scheduler_tui.importers.machine.at.queue import AtQueue
from scheduler_tui.importers.machine.machine import Machine
from tests.support.clock import utc
from tests.support.system.crontab import as_daemon
from tests.support.system.machine import AT_SPOOL, SPOOL, Files

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="anacron's jobs are root's")
CRONIE = """\
MAILTO=ops@example.com
START_HOURS_RANGE=3-22
1\t5\tdaily\techo 100% \\
  done
7 25 weekly true
@monthly\t\t45 monthly true
"""


@pytest.fixture
def files(bench, clock):
    # Away from the turn of the minute, for which a handover would wait.
    clock.advance(seconds=10)
    with as_daemon(bench):
        yield Files()


def statuses(cli):
    return {each["name"]: each["status"] for each in cli.json("list")}


def contents(files):
    return {path: path.read_bytes() for path in files.root.rglob("*") if path.is_file()}


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize("text", [CRONIE, "\ufeff" + CRONIE.replace("\n", "\r\n").strip()])
def test_each_period_goes_on_from_its_stamp(cli, files, text):
    files.put("/etc/anacrontab", text)
    for name, day in {"daily": "20270301", "weekly": "20270226", "monthly": "20270210"}.items():
        files.put(f"/var/spool/anacron/{name}", day + "\n")
    jobs = cli.json("import anacrontab")
    assert [(job["status"], job["next_run_when_on"][:16]) for job in jobs] == [
        ("off", "2027-03-02T03:06"),
        ("off", "2027-03-05T03:26"),
        ("off", "2027-03-10T03:46"),
    ]
    assert jobs[0]["command"] == "echo 100%   done"
    assert cli.json("import anacrontab") == []


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 3 * * * tidy\n", "but a crontab"),
        ("@daily tidy now please\n", "but a crontab"),
        ("1 5 a true\n@hourly 5 b true\n", "line 2: its period is"),
        ("1 soon a true\n", "its delay is"),
        ("1 5 /bin/tidy --all\n", "with no /"),
        ("START_HOURS_RANGE=22-3\n1 5 a true\n", "give hours in order"),
    ],
)
def test_what_is_no_anacrontab_is_refused_with_its_cause(cli, text, cause):
    Files()
    assert cause in cli("import anacrontab -", stdin=text, code=2).err


@needs_root
def test_anacrons_jobs_run_once_a_period_across_a_take_over_and_a_hand_back(cli, bench, files):
    table = files.put("/etc/anacrontab", "1 5 ran true\n7 5 overdue true\n")
    before, stamp = table.read_text(), files.put("/var/spool/anacron/ran", "20270302\n")
    bench.clock.set("2027-03-02 06:00:10")
    cli("import anacrontab")
    bench.clock.set("2027-03-02 07:00:10")
    cli("import anacrontab --take-over")
    bench.settle(hours=2)
    assert (bench.states("ran"), bench.states("overdue")) == ([], ["succeeded"])
    bench.settle(days=1)
    cli("export --hand-back --all")
    assert (bench.states("ran"), len(bench.runs("overdue"))) == (["succeeded"], 1)
    stamps = [stamp.read_text(), stamp.with_name("overdue").read_text()]
    assert (table.read_text(), stamps) == (before, ["20270303\n", "20270302\n"])


@needs_root
def test_a_run_that_anacron_begins_meanwhile_is_not_repeated(bench, files):
    table = AnacronTable(Machine(), str(files.put("/etc/anacrontab", "1 5 overdue true\n")))
    review = review_anacrontab(bench.ws, table)
    files.put("/var/spool/anacron/overdue", "20270301\n")
    with pytest.raises(Conflict, match="has just begun"):
        take_over(bench.ws, review, review.candidates)
    assert (bench.runs(None), table.read()) == ([], review.content)


@needs_root
def test_a_folders_scripts_run_in_order_whatever_fails(cli, bench, files):
    # The jobs run here, so the folder has the same path in the machine and outside it.
    folder, log = bench.folder / "parts", bench.folder / "log"
    folder.mkdir()
    for name, text in {"c": "", "a": "sleep 0.2;", "b": "trap false EXIT;", "d.off": ""}.items():
        script = files.program(f"{folder}/{name}", f"{text} echo {name} >> {log}")
        (folder / name).symlink_to(script)
    table = files.put("/etc/anacrontab", f"RANDOM_DELAY=45\n1 5 parts run-parts {folder}\n")
    cli("import anacrontab --split --take-over")
    bench.settle()
    assert log.read_text().split() == [*"abc"]
    bench.settle(days=1)
    assert log.read_text().split() == [*"abcabc"]
    assert len(cli.json("export --hand-back --system", table)) == 3
    assert set(statuses(cli).values()) == {"off"}


def test_an_at_job_runs_once_as_it_was_queued(cli, bench, files):
    command = 'echo "$GREETING" $PWD $(umask)'
    soon = files.at_job(7, utc("2027-03-01 12:05"), command, bench.folder, "77")
    later = files.at_job(26, utc("2027-03-09 12:05"), "true")
    due = files.at_job(3, utc("2027-03-01 11:00"), "true")
    assert "job 3: it is due already" in cli("import at", code=2).err
    cli("import at --take-over --skip-bad")
    assert [each.exists() for each in (soon, later, due)] == [False, False, True]
    bench.settle(minutes=5)
    (run,) = bench.runs(None)
    assert bench.output(run) == f"two words\nand $more {bench.folder} 0077\n"
    assert cli("export --hand-back --all").err == ""
    assert [each.exists() for each in (soon, later)] == [False, True]


@needs_root
def test_import_all_moves_what_runs_and_hands_it_back_as_it_was(cli, files):
    files.with_one_of_each(utc("2027-03-04 09:00"))
    files.put("/etc/cron.d/backup-again", files["/etc/cron.d/backup"].read_text())
    files.put("/etc/cron.d/binary", "\0")
    files.put("/etc/cron.d/loop", "# Loop\n* * * * * root /usr/local/bin/scheduler tick\n")
    files.put(f"{SPOOL}/ops", "# Theirs\n0 5 * * * true\n", 0o600)
    before = contents(files)
    assert len(cli.json("import all --dry-run --take-over")) == 9
    assert (statuses(cli), contents(files)) == ({}, before)
    assert "left out /etc/cron.d/binary" in cli("import all --take-over").err
    off = {name for name, status in statuses(cli).items() if status == "off"}
    assert off == {"report", "true-idle", "loop"}
    assert cli.json("show theirs")["user"] == "ops"
    assert [job["name"] for job in cli.json("scan") if job["will_run"]] == ["loop"]
    assert cli.json("import all --take-over") == []
    *names, summary = cli("export --hand-back --all").out.splitlines()
    assert (len(names), "Handed back 6 jobs" in summary) == (6, True)
    assert (set(statuses(cli).values()), contents(files)) == ({"off"}, before)


@pytest.mark.databases("sqlite")
def test_a_take_over_that_dies_among_ats_jobs_is_finished(cli, bench, files, monkeypatch):
    jobs = [files.at_job(number, utc("2027-03-01 12:05"), "true") for number in (1, 2)]

    def die_half_way(self, content):
        if jobs[0].exists():
            jobs[0].rename(files[f"{AT_SPOOL}/{content.decode().split()[0]}"])
        raise SchedulerError("killed")

    with monkeypatch.context() as patch:
        # Nothing can be put back either, as after a kill.
        patch.setattr(AtQueue, "write", die_half_way)
        cli("import at --take-over", code=1)
    (stall,) = [
        each for each in cli.json("status", code=None)["stalls"] if "cut short" in str(each)
    ]
    cli(str(stall).split("`")[1].removeprefix("scheduler "))
    bench.settle(minutes=5)
    assert (bench.states(None), any(map(os.path.exists, jobs))) == (["succeeded"] * 2, False)


@pytest.mark.databases("sqlite")
def test_commented_jobs_are_offered_but_examples_are_not(cli):
    table = (
        "# 0 5 * * 1 tar -zcf /var/backups/home.tgz /home/\n"
        "# * * * * * command to be executed\n"
        "#0 3 * * * tidy\n0 3 * * * tidy\n"
    )
    done = cli("import crontab - --on", stdin=table)
    assert "--commented also imports its 1 commented-out job" in done.err
    cli("import crontab - --on --commented", stdin=table)
    assert statuses(cli) == {"tidy": "active", "tidy-2": "off"}


@pytest.mark.databases("sqlite")
def test_a_timer_keeps_its_name_and_nothing_idle_comes_to_life(cli, files):
    files.put("/etc/cron.d/certbot", "0 3 * * * root certbot")
    files.timer("certbot", "OnCalendar=daily")
    files.timer("idle", "OnUnitActiveSec=1h")
    assert "its jobs will run" not in cli("import all --on").err
    assert statuses(cli) == {"certbot": "active", "certbot-2": "off", "idle": "off"}


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("cd / && run-parts --report /opt/jobs/", "/opt/jobs/a"),
        ("flock /l nice /bin/run-parts /opt/jobs >>log", "flock /l nice /opt/jobs/a >>log"),
        ("test -e /on && run-parts '/opt/jobs' -v", "test -e /on && /opt/jobs/a"),
        ("run-parts /opt/jobs >log", "run-parts /opt/jobs >log"),
    ],
)
def test_a_split_keeps_what_stands_around_run_parts(cli, files, line, command):
    files.program("/opt/jobs/a")
    files.put("/etc/cron.d/jobs", f"0 3 * * * root {line}\n")
    assert [job["command"] for job in cli.json("import all --split")] == [command]
