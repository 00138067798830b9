import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.importers.crontab.lines import parse_crontab
from scheduler_tui.importers.crontab.meaning import meaning_of
from scheduler_tui.importers.crontab.places import place_of
from tests.support.clock import START


def meanings(text, system=False):
    crontab = parse_crontab(text if isinstance(text, bytes) else text.encode(), system=system)
    assert not crontab.bad
    return [meaning_of(job, "UTC", START) for job in crontab.jobs]


def spec_of(text):
    return meanings(text + "\n")[-1].spec


def test_a_job_gets_crons_defaults():
    spec = spec_of("5 4 * * sun backup")
    assert spec.when.cron == ("5 4 * * sun",)
    assert (spec.job.shell, spec.job.path, spec.job.cwd) == ("/bin/sh", "/usr/bin:/bin", None)
    assert (spec.policy.missed, spec.policy.overlap) == ("skip", "allow")


def test_variables_reach_only_later_lines_and_are_not_expanded():
    first, second = meanings(
        "@daily one\nA = ' x '\nB=$A # 5%\nHOME=/srv\nSHELL=/bin/bash\n@daily C=1 two # too\n"
    )
    assert first.spec.job.var == {}
    assert second.spec.job.var == {"A": " x ", "B": "$A # 5%", "HOME": "/srv"}
    assert (second.spec.job.cwd, second.spec.job.shell) == ("/srv", "/bin/bash")
    assert second.spec.command == "C=1 two # too"


@pytest.mark.parametrize(
    ("written", "command", "stdin"),
    [
        (r"date +\%F", "date +%F", None),
        (r"cat%one%two \% three", "cat", "one\ntwo % three\n"),
        ("echo '5%'", "echo '5", "'\n"),
        ("cat%", "cat", None),
        ("cat%a \t", "cat", "a\n"),
        ("cat%a%", "cat", "a\n"),
        (r"echo \\%in\n", "echo \\", "in\\n\n"),
        (r"find . -exec rm {} \;", r"find . -exec rm {} \;", None),
    ],
)
def test_percent(written, command, stdin):
    spec = spec_of(f"@daily {written}")
    assert (spec.command, spec.job.stdin) == (command, stdin)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfA=1\n# Tidy up\n0 3 * * * tidy\n",
        b"A=1\r\n# Tidy up\r\n0 3 * * * tidy\r\n",
        b"# caf\xe9\n\n  A = 1 \n\n # Tidy\xc2\xa0up\n\t0\t3  * * *\ttidy ",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(saved):
    assert meanings(saved)[0].spec == spec_of("A=1\n# Tidy up\n0 3 * * * tidy")
    assert parse_crontab(saved).differences


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("These run at night", "no job or variable"),
        ("*/ * * * * job", "minute"),
        ("0 0 12 * * ? * job", "over five time fields"),
        ("0 0 12 * * MON-FRI job", "over five time fields"),
        ("0 25 * * * job", "hour"),
        ("0 3 * * job", "weekday"),
        ("0 3 * * *", "no command"),
        ("@sometimes job", "not a known macro"),
        ("export A=1", "no `export`"),
        ("A-B=1", "no variable's name"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(line, cause):
    crontab = parse_crontab(f"@daily good\n{line}\n".encode())
    assert [job.command for job in crontab.jobs] == ["good"]
    assert [(bad.number, cause in bad.cause) for bad in crontab.bad] == [(2, True)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 22-2 * * * job", "times will change"),
        ("0 3 * * fri-mon job", "times will change"),
        ("0 3 * * 5#1 job", "ignores the #1"),
        ("CRON_TZ=Asia/Tokyo\n0 3 * * * job", "in Asia/Tokyo"),
        ("TZ=Asia/Tokyo\n0 3 * * * job", "times are in UTC"),
        ("RANDOM_DELAY=10\n0 3 * * * job", "up to 10m"),
        ("-0 3 * * * job", "syslog"),
        ("MAILTO=-oops\n0 3 * * * job", "not be mailed"),
        ("0 3 * * * root job", "--system"),
    ],
)
def test_each_difference_from_cron_is_said(text, words):
    (meaning,) = meanings(text + "\n")
    assert words in " ".join(meaning.differences)


def test_ordinary_lines_differ_in_nothing():
    assert meanings("*/5 9-17 1,15 jan-jul mon-fri job\n")[0].differences == []


def test_cronies_extensions_become_settings():
    spec = spec_of("CRON_TZ=asia/tokyo\nRANDOM_DELAY=10\n-10~20 3 * * * job")
    assert (spec.when.zone, spec.when.jitter.seconds, spec.policy.log) == ("Asia/Tokyo", 600, False)
    assert 10 <= int(spec.when.cron[0].split()[0]) <= 20


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("# Nightly backup (to the NAS)\n@daily x", "nightly-backup"),
        ("#Ansible: rotate logs\n@daily x", "rotate-logs"),
        ("# Резервная копия\n@daily x", "резервная-копия"),
        ("# far above\n\n@daily /opt/bin/report.sh", "report"),
        ("# m h dom mon dow command\n@daily restic backup /srv", "restic-backup"),
        ("# 0 3 * * * old-job\n@daily new-job", "new-job"),
        ("@daily cd /app && nice -n 5 flock -n /tmp/l python3 sync.py >/dev/null 2>&1", "sync"),
        ("@daily if [ -x /bin/tidy ]; then /bin/tidy -q; fi", "tidy"),
        ("@daily bash -lc 'cd /app && rake stats'", "rake-stats"),
        ("@daily '/opt/my app/run.sh'", "my-app-run"),
        ("@daily 'a b'c", "a-bc"),
        ("# 2024\n@daily x", "job-2024"),
    ],
)
def test_names(text, name):
    assert spec_of(text).name == name


def test_the_system_format_has_a_user():
    (meaning,) = meanings("@daily root tidy now\n", system=True)
    assert (meaning.spec.job.user, meaning.spec.command) == ("root", "tidy now")
    assert parse_crontab(b"@daily /bin/tidy now\n", system=True).bad
    paths = ("/etc/cron.d/x", "/etc/crontabs/root", "/etcetera", "-")
    assert [place_of(path).system for path in paths] == [True, False, False, False]


@pytest.mark.parametrize("content", ["@daily x\n".encode("utf-16"), b"prose\n" * 2000])
def test_what_is_no_crontab_is_refused(content):
    with pytest.raises(BadInput, match="not a crontab"):
        parse_crontab(content)
