"""`apply`, `export` and the file's schema."""

import json
import os
import pwd
import tomllib
from itertools import count

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.formats.files.export import export_file
from scheduler_tui.formats.files.file_set import read_files
from scheduler_tui.formats.files.schedule_file import (
    FILE_KEYS,
    SCHEDULE_KEYS,
)
from scheduler_tui.formats.files.schemas import schedules_schema
from scheduler_tui.model.alerts.event import EventKind
from scheduler_tui.model.alerts.rule_input import LATER_RULE_FIELDS, RULE_FIELDS
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.model.spec import Missed, Overlap
from scheduler_tui.workspace.files.apply import apply_files
from scheduler_tui.workspace.schedules.edits import add_schedule

SCHEMA = jsonschema.Draft202012Validator(schedules_schema())
RULE = '[[rules]]\non = "failed"\nschedule = "job"\nmail = "ops"\n'


def entry(name="job", when='cron = "@daily"', more=""):
    return f'[[schedules]]\nname = "{name}"\ncommand = "true"\n{when}\n{more}\n'


@pytest.fixture
def apply(cli, tmp_path):
    def run(text, flags="", file="jobs.toml", code=0):
        (tmp_path / file).write_bytes(text.encode())
        result = cli(f"apply --json {flags}", tmp_path / file, code=code)
        return result.err if code else result.json

    return run


def test_the_plan_is_what_apply_then_does(apply, cli, tmp_path):
    apply(entry("kept") + entry("edited") + entry("dropped"))
    text = entry("kept") + entry("edited", more='timeout = "1h"\nvar.KEY = "secret"') + entry("new")
    plan = apply(text, "--dry-run --prune")
    kinds = [plan[kind] for kind in ("created", "changed", "unchanged", "pruned")]
    assert kinds == [["new"], ["edited"], ["kept"], ["dropped"]]
    words = cli("apply --dry-run --prune", tmp_path / "jobs.toml").out
    assert 'timeout: none → "1h"' in words
    assert "secret" not in words + json.dumps(plan)
    assert apply(text, "--prune") == plan | {"dry_run": False}


@pytest.mark.parametrize(
    "when",
    [
        'every = "7m"',
        'in = "2h"',
        "now = true",
        'at = "tomorrow 9am"',
        "at = 2027-04-01T09:00:00",
        'every = "1h"\nstart = "in 1 hour"\nuntil = "in 1 month"\ndata_expires = "in 2 months"',
    ],
)
def test_applying_again_later_writes_nothing(apply, bench, clock, when):
    apply(entry(when=when) + RULE)
    before = bench.schedule()
    clock.advance(hours=30)
    again = apply(entry(when=when) + RULE)
    assert (again["unchanged"], again["rules"]["created"]) == (["job"], [])
    assert bench.schedule() == before


def test_another_change_keeps_the_grid_and_a_dropped_key_its_default(apply, bench, clock):
    apply(entry(when='every = "7m"', more="retries = 2"))
    planned = bench.schedule().next_at
    clock.advance(minutes=3)
    assert apply(entry(when='every = "7m"'))["changed"] == ["job"]
    assert (bench.schedule().next_at, bench.schedule().spec.policy.retries) == (planned, 0)


def test_a_finished_one_time_schedule_is_left_alone(apply, bench):
    apply(entry(when='in = "1m"'))
    bench.settle(minutes=2)
    assert apply(entry(when='in = "1m"'))["notes"] == []
    assert apply(entry(when='in = "1h"'))["unchanged"] == ["job"]
    assert (bench.status(), bench.states()) == ("finished", ["succeeded"])


@pytest.mark.parametrize(("act", "status"), [("off", "off"), ("pause --until +2d", "paused")])
def test_a_persons_off_or_pause_stays(apply, cli, bench, act, status):
    apply(entry())
    cli(f"{act} job")
    apply(entry(more="retries = 1\noff = false"))
    assert bench.status() == status


def test_the_files_own_off_follows_the_file(apply, bench):
    for off, status in [("true", "off"), ("false", "active")] * 2:
        apply(entry(more=f"off = {off}"))
        assert bench.status() == status


def test_prune_takes_only_what_this_source_made(apply, cli, bench):
    bench.add("by-hand", cron="@hourly")
    apply(entry("other"), file="other.toml")
    apply('source = "app"\n' + entry() + entry("by-hand") + RULE)
    assert "--prune" in apply('source = "app"\nschedules = []', file="moved.toml")["notes"][0]
    assert apply('source = "app"\nschedules = []', "--prune", "moved.toml")["pruned"] == ["job"]
    assert [each["name"] for each in cli.json("list")] == ["by-hand", "other"]
    assert bench.ws.store.rules.all() == []


def test_nothing_comes_from_the_callers_environment(apply, bench, monkeypatch, tmp_path):
    text = entry(more='env_file = "~/x.env"')
    apply(text)
    for name, value in {"PATH": "/odd", "LANG": "it_IT", "HOME": "/odd"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("TZ", "Pacific/Niue")
    apply(text + text.replace('"job"', '"twin"'))
    job, twin = bench.schedule().spec, bench.schedule("twin").spec
    assert (job.job, job.when, job.job.cwd) == (twin.job, twin.when, str(tmp_path))
    assert job.job.env_file.startswith(pwd.getpwuid(os.geteuid()).pw_dir)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (entry("b", more="timeot = '1h'"), "schedule 2 (b): 'timeot' is not a setting; did you"),
        (entry("b", 'cron = "61 * * * *"'), "schedule 2 (b): cron: the minute"),
        (entry("b", ""), "schedule 2 (b): when: "),
        (entry(), "is that of schedule 1 too"),
        ("[[rules]]\non = 'failed'", "rule 1: target"),
        ("name = \n", "line 6"),
    ],
)
def test_a_mistake_is_placed_and_nothing_is_applied(apply, ws, text, words):
    assert words in apply(entry() + text, code=2)
    assert ws.store.changes.count(ChangeFilter()) == 0


def test_an_empty_or_endless_file_is_refused(apply, cli):
    assert "has no [[schedules]]" in apply("# nothing\n", "--prune", code=2)
    assert "over 10 MiB" in cli("apply /dev/zero", code=2).err
    assert "given twice" in apply('{"schedules": [], "Schedules": []}', code=2)


def test_a_file_as_people_save_it_means_the_same(apply):
    apply(entry(more='max_late = "6h"\ndata = \'{"day": "2027-01-05"}\''))
    saved = "\ufeff" + entry(more='Max-Late = "6h"\ndata.day = 2027-01-05').replace("\n", "\r\n")
    assert apply(saved.replace("schedules", "Schedules"))["unchanged"] == ["job"]


def test_json_is_read_as_json(apply):
    assert "not valid JSON" in apply("// jobs\n{}", file="jobs.json", code=2)
    apply(entry(more="retries = 2"))
    typed = {"name": "job", "command": "true", "cron": "@daily", "retries": 2.0}
    assert apply(json.dumps({"schedules": [typed]}), file="jobs.json")["unchanged"] == ["job"]


def test_long_work_shows_a_bar_only_on_a_terminal(cli, monkeypatch):
    monkeypatch.setattr("scheduler_tui.cli.output.progress_bar.QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    shown = cli("apply -", stdin=entry(), terminal=True)
    assert "Applying" in shown.err
    assert "job" in shown.out
    assert "Applying" not in cli("apply -", stdin=entry()).err


def test_an_export_holds_secrets_and_rules_and_says_so(apply, cli, bench):
    apply(entry(more='var.KEY = "secret"') + RULE)
    bench.add("stale", off=True, now=True)
    bench.clock.advance(hours=1)
    result = cli("export")
    assert tomllib.loads(result.out)["schedules"][0]["var"] == {"KEY": "secret"}
    assert "unmasked" in result.err
    assert "stale is left out" in result.err
    assert len(apply(result.out, file="copy.toml")["rules"]["unchanged"]) == 1
    SCHEMA.validate(cli.json("export"))


@pytest.mark.parametrize("format", ["toml", "crontab"])
def test_an_empty_variable_is_no_secret_to_warn_of(cli, format):
    cli("add job --daily 03:00 --var MAILTO= -- true")
    assert "unmasked" not in cli(f"export --format {format}").err
    cli("edit job --var KEY=secret")
    assert "unmasked" in cli(f"export --format {format}").err


def test_the_schema_names_exactly_what_apply_reads(cli):
    jsonschema.Draft202012Validator.check_schema(cli("schema").json)
    schedule, rule = (SCHEMA.schema["$defs"][name]["properties"] for name in ("schedule", "rule"))
    assert set(SCHEMA.schema["properties"]) == set(FILE_KEYS)
    assert (set(schedule), set(rule)) == (set(SCHEDULE_KEYS), {*RULE_FIELDS, *LATER_RULE_FIELDS})
    assert schedule["missed"]["enum"] == list(Missed.__args__)
    assert schedule["overlap"]["enum"] == list(Overlap.__args__)
    assert rule["on"]["anyOf"][1]["items"]["enum"] == ["failures", *EventKind.__args__]


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)
VALUE = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
TIMES = [
    {"in": "90m"},
    {"cron": ["@reboot", "0 22-2 * * 1#2"], "jitter": "5m"},
    {"daily": "09:00,17:30", "weekdays": True, "count": 3},
    {"every": "7m"},
    {"every": "+1 month", "start": "2027-03-31 09:00", "until": "2028-01-01"},
]
TYPED = st.fixed_dictionaries(
    {"command": TEXT.map("echo {}".format), "zone": st.sampled_from(["UTC", "Europe/Rome"])},
    optional={
        "description": TEXT,
        "stdin": TEXT,
        "data": st.dictionaries(TEXT, VALUE, max_size=3),
        "var": st.dictionaries(st.sampled_from(["A", "a", "_B"]), TEXT),
        "missed": st.sampled_from(Missed.__args__),
        "timeout": st.sampled_from(["90s", "1h30m"]),
        "log": st.booleans(),
        "shell": st.sampled_from(["bash", "/bin/zsh"]),
    },
)


@pytest.mark.slow
def test_export_then_apply_gives_the_same_schedules(tmp_path, clock):
    numbers = count()

    def stored(ws):
        return [(each.spec, each.off) for each in ws.store.schedules.find(ScheduleFilter())]

    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.tuples(TYPED, st.sampled_from(TIMES), st.booleans())), st.booleans())
    def check(schedules, as_json):
        folder = tmp_path / str(next(numbers))
        old, new = (open_workspace(home=folder / name, clock=clock) for name in "ab")
        with old.transaction() as now:
            for number, (typed, when, off) in enumerate(schedules):
                spec = build_spec(
                    typed | when | {"name": f"s{number}"}, now, Origin("/", "/b", "C")
                )
                add_schedule(old, spec, off=off)
        clock.advance(seconds=1.5)
        text = export_file(old, as_json).text
        SCHEMA.validate(json.loads(text) if as_json else tomllib.loads(text))
        (folder / "file").write_bytes(text.encode())
        for ws in (new, new, old):
            apply_files(ws, read_files([str(folder / "file")]))
            assert ws.store.changes.count(ChangeFilter()) == len(schedules)
        assert stored(new) == stored(old)
        old.store.close()
        new.store.close()

    check()
