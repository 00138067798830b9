import json
import tomllib

import jsonschema
import pytest

from scheduler_tui.formats.files.schemas import schedules_schema

pytestmark = pytest.mark.databases("sqlite")

FILE = """
[Defaults]
flow = "f"
pin = 1
weekly = "mon"
time = "03:00"
jitter = "5m"
Retry-Delay = "1m"
timeout = "1h"
no_log = true
off = true
tags = ["shop"]
var = { A = "shared", B = "shared" }
data = { x = 1 }
set = { y = 1, day = 2027-01-05 }

[[schedules]]
name = "plain"

[[schedules]]
name = "own"
command = "true"
manual = true
timeout = ""
log = true
off = false
tag = "db"
var = ["B=own"]
data = '{"y": 2}'
"""


@pytest.fixture
def apply(cli, tmp_path):
    (tmp_path / "f.toml").write_text('name = "f"\n[[steps]]\nrun = "true"\n')

    def run(text, code=0):
        (tmp_path / "jobs.toml").write_text(text)
        return cli("apply", tmp_path / "jobs.toml", tmp_path / "f.toml", code=code)

    return run


def test_a_schedule_takes_what_it_does_not_say_and_can_use(apply, bench):
    apply(FILE)
    plain, own = bench.schedule("plain"), bench.schedule("own")
    assert (plain.off, plain.spec.pin, plain.spec.when.cron) == (True, 1, ("0 3 * * 1",))
    assert (plain.spec.policy.log, plain.spec.data["y"]) == (False, 1)
    assert (own.off, own.spec.flow, own.spec.when.manual) == (False, None, True)
    assert (own.spec.policy.timeout, own.spec.policy.log) == (None, True)
    assert own.spec.policy.retry_delay == plain.spec.policy.retry_delay
    assert (own.spec.tags, own.spec.job.var) == (("db", "shop"), {"A": "shared", "B": "own"})
    assert own.spec.data == {"x": 1, "y": 2, "day": "2027-01-05"}


def test_they_stay_in_their_file(cli, bench, tmp_path):
    job = '[[schedules]]\nname = "{}"\ncommand = "true"\nevery = "1h"\n'.format
    (tmp_path / "a.toml").write_text("defaults.retries = 3\n" + job("a"))
    (tmp_path / "b.toml").write_text(job("b"))
    cli("apply", tmp_path / "a.toml", tmp_path / "b.toml")
    assert [bench.schedule(name).spec.policy.retries for name in "ab"] == [3, 0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("defaults.timeot = '1h'", "defaults: 'timeot' is not a setting; did you mean timeout"),
        ("defaults.name = 'x'", "defaults: name: cannot be shared"),
        ("defaults.var = 3", "defaults: var: "),
        ("defaults = 3", "defaults: must be a table"),
    ],
)
def test_a_mistake_in_them_is_placed(apply, line, words):
    assert words in apply(f"{line}\nschedules = []", code=2).err


def test_the_schema_lets_them_say_what_a_schedule_must():
    is_valid = jsonschema.Draft202012Validator(schedules_schema()).is_valid
    file = tomllib.loads(FILE.lower().replace("retry-", "retry_"))
    assert is_valid(json.loads(json.dumps(file, default=str)))
    assert not is_valid({"schedules": [{"name": "plain"}]})
    assert not is_valid({"defaults": {"retries": "many"}, "schedules": []})
