"""Each cron's tables are read and written as that cron means them."""

import os
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest

from scheduler_tui.importers.place import unix_user
from tests.support.system.crontab import StandInCrontab

pytestmark = pytest.mark.databases("sqlite")

DIALECTS = ["debian", "ubuntu", "cronie", "busybox", "supercronic"]


@pytest.fixture
def imported(cli):
    def run(table, dialect="debian", flags=""):
        line = f"import crontab - --zone UTC --dialect {dialect} {flags}"
        return cli.json(line, stdin=table + "\n")

    return run


def statuses(cli):
    return {each["name"]: each["status"] for each in cli.json("list")}


@pytest.mark.parametrize(
    ("dialect", "written", "printed"),
    [
        ("debian", r"printf '\%s' 'a\\.'", r"a\."),
        ("cronie", r"printf '\%s' 'a\\.'", r"a\\."),
        ("cronie", r"echo a.b | sed 's/\\\./X/'", "a.b\n"),
        ("cronie", "-n echo quiet", "quiet\n"),
        ("cronie", "cat%in", "in\n"),
        ("busybox", r"printf '%s' '5% \%'", r"5% \%"),
        ("supercronic", "printf %s $LATER\nLATER=set", "set"),
    ],
)
def test_a_command_runs_as_under_its_cron(imported, bench, dialect, written, printed):
    (job,) = imported(f"* * * * * {written}", dialect, "--on")
    bench.settle(minutes=1)
    (run,) = bench.runs(job["name"])
    assert bench.output(run) == printed


@pytest.mark.parametrize("dialect", DIALECTS)
def test_path_and_overlap(imported, dialect):
    job, own = imported("@daily one\n@daily PATH=/x two", dialect)
    assert ("/usr/local/bin" in job["path"].split(":")) == (dialect not in ("debian", "cronie"))
    assert own["overlap"] == ("skip" if dialect in ("busybox", "supercronic") else "allow")


def test_cronies_n_mails_only_failures(imported, cli):
    imported(f"MAILTO=ops\n@daily {unix_user()} -n tidy", "cronie", "--system --on")
    (rule,) = cli.json("export")["rules"]
    assert rule["on"] == ["failed", "timed_out", "lost"]
    assert "@daily -n tidy" in cli("export --format crontab --dialect cronie").out
    assert "Rule 1 is left out" in cli("export --format crontab --dialect debian").err


@pytest.mark.parametrize(
    ("dialect", "written", "stored"),
    [
        ("debian", "0 0 */2 * 1", "0 0 */2 * 1"),
        ("busybox", "0 0 */2 * *", "0 0 2-31/2 * *"),
        ("busybox", "0 0 1 * 0-6", "0 0 1 * *"),
        ("supercronic", "0 0 */2 * 1", "0 0 1-31/2 * 1"),
        ("supercronic", "0 30 2 ? * MON *", "30 2 * * MON"),
        ("supercronic", "*/5 * * * * *", "*/5 * * * *"),
    ],
)
def test_days_and_years_mean_what_they_meant(imported, dialect, written, stored):
    assert imported(f"{written} job", dialect)[0]["cron"] == [stored]


@pytest.mark.parametrize(
    ("table", "told", "not_told"),
    [
        ("CRON_TZ=Asia/Tokyo\n0 3 * * * job", "ubuntu", "cronie"),
        ("0 22-2 * * * job", "cronie", "busybox"),
        ("0 3 * * 7 job", "busybox", "debian"),
        ("0 3 L * * job", "debian", "supercronic"),
        ("A=1\n0 3 * * * job", "busybox", "debian"),
        ("0 3 * * * fetch /a#b", "busybox", "debian"),
    ],
)
def test_only_true_differences_are_told(imported, table, told, not_told):
    assert imported(table, told, "--dry-run")[0]["differences"]
    assert not imported(table, not_told, "--dry-run")[0]["differences"]


@pytest.mark.parametrize("installed", DIALECTS[:4])
def test_the_dialect_is_that_of_the_installed_cron(cli, tmp_path, monkeypatch, installed):
    program = tmp_path / "usr/bin/crontab"
    unit = tmp_path / "usr/lib/systemd/system/cron.service"
    for path in (program, unit):
        path.parent.mkdir(parents=True)
    monkeypatch.setenv("SCHEDULER_CRONTAB", str(program))
    if installed == "busybox":
        program.symlink_to("busybox")
    StandInCrontab("@daily job\n")
    program.write_text(program.read_text() + ("# cronie 1.7\n" if installed == "cronie" else ""))
    unit.write_text(f"ExecStart=/usr/sbin/cron -f {'-P' if installed == 'ubuntu' else ''}\n")
    assert f"read as {installed}" in cli("import crontab --dry-run").err.lower()
    assert "as supercronic" in cli("import crontab --dry-run --dialect Supercronic").err
    assert "--dialect" in cli("import crontab --dialect fcron", code=2).err


def test_busybox_with_no_crontab_yet(cli):
    program = Path(os.environ["SCHEDULER_CRONTAB"])
    said = "#!/bin/sh\necho \"crontab: can't open 'me': {}\" >&2; exit 1\n"
    program.write_text(said.format("No such file or directory"))
    program.chmod(0o700)
    assert "no jobs" in cli("import crontab").out
    program.write_text(said.format("Permission denied"))
    assert "cannot be read" in cli("import crontab", code=1).err


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_line_that_0_1_0_imported_is_known_in_any_dialect(cli, imported, dialect):
    table = "A=1\n# My crontab\n0 3 * * * root -n date +%F\nB=2\n@daily root cd x && ./run 'a\\\\.'"
    sources_in_0_1_0 = ["crontab:ea3a1fffb7dbcb8d", "crontab:9383cefee50c5f8c"]
    assert [job["source"] for job in imported(table, flags="--system")] == sources_in_0_1_0
    again = cli(f"import crontab - --system --json --dialect {dialect}", stdin=table + "\n")
    assert again.json == []
    assert ("reads otherwise" in again.err) == (dialect != "debian")


@pytest.mark.parametrize("date", ["31 2 *", "30,31 feb *", "31 4,6 *"])
def test_a_parked_job_arrives_off_and_can_be_given_times(cli, daemon, date):
    crontab = StandInCrontab(f"0 0 {date} parked\n@daily live\n")
    parked, _ = cli.json("import crontab --take-over")
    assert "never comes" in parked["differences"][0]
    assert cli.json("import crontab --take-over") == cli.json("import crontab --on") == []
    assert statuses(cli) == {"parked": "off", "live": "active"}
    assert crontab.text.startswith(f"0 0 {date} parked\n#scheduler:")
    cli("edit parked --daily 03:00")
    cli("on parked")
    assert statuses(cli)["parked"] == "active"


@pytest.mark.parametrize("dialect", ["debian", "supercronic"])
@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("*/20 * * * * * *", [20, 40, 60]),
        ("5,35 * * * * * *", [5, 35, 65]),
        ("30 */5 * * * * *", [30, 330, 630]),
        ("15 0 13 * * 1-5 *", [3615, 90015, 176415]),
    ],
)
def test_seconds_become_a_step(imported, bench, clock, dialect, written, seconds):
    start = clock.now
    imported(f"{written} true", dialect, "--on")
    for second in seconds:
        bench.settle(seconds=(start + timedelta(seconds=second) - clock.now).total_seconds())
    assert sorted((run.planned_at - start).total_seconds() for run in bench.runs("true")) == seconds


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("*/7 * * * * * *", "no step"),
        ("*/5 * 9-17 * * * *", "no step"),
        ("*/5 * * 1 * * *", "no step"),
        ("61 * * * * * *", "second"),
        ("0 0 0 1 1 * 2030", "year"),
        ("*/5 * * * * *", "all seven"),
    ],
)
def test_seconds_that_no_step_gives_are_refused(cli, written, words):
    assert words in cli("import crontab -", stdin=f"{written} job\n", code=2).err


@pytest.mark.parametrize(
    ("name", "mode", "dialect", "is_read"),
    [
        ("old.dpkg-old", 0o644, "debian", False),
        ("jobs.cron", 0o644, "ubuntu", False),
        ("jobs.cron", 0o644, "cronie", True),
        ("jobs.rpmsave", 0o644, "cronie", False),
        ("jobs~", 0o644, "cronie", False),
        ("jobs", 0o755, "cronie", False),
        ("jobs", 0o664, "debian", False),
        ("old/jobs", 0o644, "debian", False),
        ("jobs", 0o644, "busybox", False),
        ("my_jobs-2", 0o644, "debian", True),
    ],
)
def test_only_what_cron_reads_is_taken_over(cli, daemon, tmp_path, name, mode, dialect, is_read):
    path = tmp_path / "cron.d" / name
    path.parent.mkdir(parents=True)
    path.write_text(f"@daily {unix_user()} true\n")
    path.chmod(mode)
    line = f"import crontab --system --dialect {dialect}"
    assert ("runs none" in cli(line, path, "--dry-run").err) != is_read
    cli(line, path, "--take-over", code=0 if is_read else 2)
    assert (path.read_text()[0] == "#", bool(statuses(cli))) == (is_read, is_read)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("SHELL=/bin/sh\n1\t5\tdaily\ttidy up now\n@monthly 45 monthly tidy\n", "an anacrontab"),
        ("\ufeff[Timer]\r\nOnCalendar=daily\r\n", "a systemd unit"),
        ("[Service]\nExecStart=/bin/tidy\n", "a systemd unit"),
        ('[[schedules]]\nname = "x"\n', "scheduler apply"),
        ("#!/bin/sh\ntidy\n", "a script"),
    ],
)
def test_another_kind_of_file_is_named(cli, text, words):
    assert words in cli("import crontab - --skip-bad", stdin=text, code=2).err


def test_a_crontab_given_to_apply_is_named(cli):
    assert "import crontab" in cli("apply -", stdin="0 3 * * * tidy\n", code=2).err


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ("# Crontab of the web server\n@daily tidy", "tidy"),
        ("MAILTO=ops\n# Production cron jobs\n@daily tidy", "tidy"),
        ("# Web server\n@daily tidy\n@daily other", "tidy"),
        ("# DO NOT EDIT\n# Nightly backup\n@daily tidy", "nightly-backup"),
        ("#!/usr/bin/crontab\n@daily tidy", "tidy"),
        ("# End of month report\n@daily tidy", "end-of-month-report"),
        ("@daily cd /srv/shop && ./run.sh", "shop-run"),
        ("@daily cd /srv/shop && ./job", "shop-job"),
        ("@daily cd x && . ./env && ./report.py", "report"),
        ("@daily cd /app && bundle exec rake stats", "rake-stats"),
        (r"@daily find /var/tmp/ \( -mtime +7 \) -exec rm {} \;", "clean-tmp"),
        ("@daily cd /srv/uploads && find . -mtime +7 | xargs rm", "clean-uploads"),
        ("@daily rm -f /var/cache/shop/*.tmp", "clean-shop"),
        ("@daily mkdir -p /b && echo start && su - db -c 'vacuum all'", "vacuum-all"),
        ("@daily curl -s https://me:secret@example.com/token", "curl-example-com"),
    ],
)
def test_names(imported, table, name):
    assert imported(table)[0]["name"] == name


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("job >> log 2>&1", "will be empty."),
        ("cd /x && job &>/dev/null", "will be empty."),
        ("(a; b) >log 2>&1", "will be empty."),
        ("if [ -x a ]; then a; fi >log 2>&1", "will be empty."),
        ("job >/dev/null", "will be empty but for errors."),
        ("job 2>&1 >log", "will be empty but for errors."),
        ("a >log; b", "will lack that part."),
        ("command -v job >/dev/null && job", None),
        ("job '>x' >&2 2>/dev/null # >y", None),
    ],
)
def test_output_that_goes_elsewhere_is_noted(imported, command, words):
    notes = imported(f"@daily {command}")[0]["differences"]
    assert [note.partition("logs` ")[2] for note in notes] == ([words] if words else [])


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_export_is_read_back_by_the_same_cron(cli, bench, imported, dialect):
    bench.add("a", cron="0 3 */2 * *", var={"A": "1"}, command=r"printf '%s\\.' $A$B", zone="UTC")
    bench.add("b", cron="@daily", var={"B": "2"}, command=r"printf '%s\\.' $A$B", zone="UTC")
    exported = cli(f"export --format crontab --dialect {dialect}").out
    cli("delete a b")
    imported(exported, dialect, "--on")
    for name, printed in (("a", b"1\\."), ("b", b"2\\.")):
        spec = bench.schedule(name).spec
        variables = {} if dialect == "busybox" else spec.job.var
        assert subprocess.check_output(["/bin/sh", "-c", spec.command], env=variables) == printed
    assert cli.json("show a")["next_run"].startswith("2027-03-03T03:00")
