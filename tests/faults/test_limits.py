"""Input past each limit is refused by a real process that could not hold much of it."""

import json
import resource
import subprocess
import sys

import pytest

from scheduler_tui.model.limits import KIB, MIB
from scheduler_tui.model.schedule import ScheduleFilter

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="macOS ignores RLIMIT_AS")


def capped():
    """Processor time stands for "quickly", since a busy machine does not add to it."""
    resource.setrlimit(resource.RLIMIT_AS, (512 * MIB, 512 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.fixture
def refusal(live, daemons):
    def run(*arguments, **options):
        started = daemons.launch(*arguments, preexec_fn=capped, **options)
        assert started.exit_code() == 2, started.said[:2000]
        assert len(started.said) < 1000
        assert not live.ws.store.schedules.count(ScheduleFilter())
        return started.said

    return run


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


JOB = ["--command", "true"]
FLAGS = {
    "name": (["n" * 201, "--now", *JOB], "200 characters"),
    "command": (["job", "--now", "--command", "x" * (64 * KIB + 1)], "64 KiB"),
    "program": (["job", "--now", "--", "echo", *["x" * 60 * KIB] * 2], "64 KiB"),
    "data": (["job", "--now", *JOB, *[f"--set=k{n}={'x' * 100 * KIB}" for n in range(11)]], "MiB"),
    "depth": (["job", "--now", *JOB, "--data", nested(33)], "32 deep"),
    "abyss": (["job", "--now", *JOB, "--data", nested(20_000)], "32 deep"),
    "step": (["job", "--every", "0s", *JOB], "--every"),
    "long step": (["job", "--every", "9" * 5000 + "s", *JOB], "--every"),
    "ahead": (["job", "--in", "367d", *JOB], "366"),
    "retries": (["job", "--now", "--retries", "1001", *JOB], "--retries"),
    "expressions": (["job", *["--cron=* * * * *"] * 101, *JOB], "at most 100"),
    "range": (["job", "--cron", "0-99999999999 * * * *", *JOB], "--cron"),
}


@pytest.mark.parametrize("limit", FLAGS)
def test_a_flag(refusal, limit):
    arguments, words = FLAGS[limit]
    assert words in refusal("add", *arguments)


def test_what_is_just_within_the_limits_is_taken_and_runs(live, daemons):
    data = {"a": json.loads(nested(31)), "b": "x" * (MIB - KIB)}
    command = "true #".ljust(64 * KIB, "x")
    live.add("n" * 200, now=True, command=command, data=data)
    assert daemons.launch("tick", preexec_fn=capped).exit_code() == 0
    assert live.states(None) == ["succeeded"]


READERS = ["apply", "import crontab", "flow deploy"]


@pytest.mark.parametrize("command", READERS)
def test_a_huge_file(refusal, tmp_path, command):
    with (path := tmp_path / "huge").open("wb") as file:
        file.truncate(4096 * MIB)
    assert "10 MiB" in refusal(*command.split(), path)


@pytest.mark.parametrize("command", READERS)
def test_endless_standard_input(refusal, command):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        assert "10 MiB" in refusal(*command.split(), "-", stdin=endless.stdout)


def schedule_with(data):
    return f'{{"schedules": [{{"name": "job", "every": "1h", "command": "x", "data": {data}}}]}}'


FILES = {
    "data": ("apply", lambda: schedule_with(json.dumps({"a": "x" * 9 * MIB})), "1 MiB"),
    "json depth": ("apply", lambda: schedule_with(nested(MIB)), "nested"),
    "toml depth": ("apply", lambda: "a = " + "[" * 9 * MIB, "nested"),
    "dotted depth": ("flow deploy", lambda: "a." * MIB + "a = 1", "nested"),
    "crontab line": ("import crontab", lambda: "* * * * * " + "x" * 9 * MIB + "\n", "64 KiB"),
}


@pytest.mark.parametrize("limit", FILES)
def test_a_value_in_a_file(refusal, tmp_path, limit):
    command, content, words = FILES[limit]
    (path := tmp_path / "file").write_text(content())
    assert words in refusal(*command.split(), path)


def test_endless_settings(refusal, live):
    live.ws.settings_path.symlink_to("/dev/zero")
    assert "10 MiB" in refusal("list")


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"command": 'truncate -s 4G "$SCHEDULER_OUTPUT"'}, "SCHEDULER_OUTPUT"),
        ({"env_file": "/dev/zero"}, "10 MiB"),
    ],
)
def test_a_huge_file_of_a_job_fails_its_run(live, daemons, typed, words):
    live.add(now=True, **typed)
    daemons.launch("tick", preexec_fn=capped).exit_code()
    (run,) = live.runs()
    assert run.state == "failed"
    assert words in run.error


def test_two_gigabytes_of_output_pass_through_a_loop_and_a_reader_that_cannot_hold_them(
    live, daemons
):
    live.add(now=True, command="echo first; head -c 2000000000 /dev/zero; echo last")
    assert daemons.launch("tick", preexec_fn=capped).exit_code() == 0
    logs = daemons.launch("logs", "job", preexec_fn=capped)
    assert logs.exit_code() == 0
    kept = logs.said
    assert (kept[:6], kept[-5:], kept.count("were not kept")) == ("first\n", "last\n", 1)
    assert len(kept) < 10 * MIB + KIB
