"""Any file gives a result or our own error. FUZZ_ROUNDS asks for a longer run."""

import json
import os
import random

import pytest

from scheduler_tui.errors import SchedulerError
from scheduler_tui.formats.files.export import export_file
from scheduler_tui.formats.files.file_set import read_files
from scheduler_tui.formats.files.schedule_file import SCHEDULE_KEYS
from scheduler_tui.importers.crontab.export import export_crontab
from scheduler_tui.importers.crontab.lines import join_input, parse_crontab, split_input
from scheduler_tui.importers.crontab.places import CrontabFile
from scheduler_tui.importers.crontab.review import review_crontab
from scheduler_tui.importers.review import import_jobs
from scheduler_tui.model.alerts.rule_input import RULE_FIELDS
from scheduler_tui.workspace.files.apply import apply_files

pytestmark = pytest.mark.databases("sqlite")

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 300))
CRONTAB = b"""MAILTO=ops
CRON_TZ="Europe/Rome"
RANDOM_DELAY=5
# Nightly backup
-1~9 22-2 * jan fri#2 root cd /srv && flock /l sh -c 'a | b' \\% x%y
@reboot root echo "$(date)"
"""
TOML = b"""source = "s"
[[schedules]]
name = "a"
command = "true"
every = "5m"
start = 2027-04-01T09:00:00Z
data = { day = 2027-01-01, n = [1.5] }
[[rules]]
on = ["failed"]
run = "a"
"""
PIECES = [*(bytes([c]) for c in b"*/-,~#%\\'\"=@ \t\r\n\0\xff09L[]{}."), "٣²".encode(), b"9" * 5000]
VALUES = [
    *(None, True, 0, -1, 10**30, 1.5, float("nan"), "", " ", "a", "~", "~x/y", "5m", "none"),
    *("\0", "\ud800", "9999-12-31", "0001-01-01", "in 2h", "* * * * *", "MON", "failed"),
    *([], [[]], [None], ["a=b"], {}, {"a": {}}, {"a": None}, {"": 1}),
]


def mutated(rng, content):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        content = content[:at] + rng.choice([b"", *PIECES]) + content[at + rng.randint(0, 3) :]
    return content


@pytest.mark.slow
def test_crontabs(ws, tmp_path):
    rng, path, imported = random.Random(1), tmp_path / "crontab", 0
    for _ in range(ROUNDS):
        path.write_bytes(mutated(rng, CRONTAB))
        with ws.dry_run():
            try:
                review = review_crontab(ws, CrontabFile(str(path), rng.random() < 0.5), "UTC")
                imported += len(import_jobs(ws, review.candidates, on=True))
            except SchedulerError:
                continue
            assert not parse_crontab(export_crontab(ws).text.encode()).bad
    assert imported > ROUNDS


def test_percent_is_written_as_it_is_read():
    rng = random.Random(2)
    for _ in range(ROUNDS):
        command = "".join(rng.choices("a%\\", k=4))
        stdin = "".join(rng.choices(["a", " ", "%", "\\a", "\\%", "\n"], k=rng.randrange(4))) + "\n"
        stdin = rng.choice([stdin, None])
        assert split_input(join_input(command, stdin)) == (command, stdin)


@pytest.mark.slow
def test_files_of_schedules(ws, tmp_path):
    rng, path, created = random.Random(3), tmp_path / "file", 0
    for _ in range(ROUNDS):
        schedule = {"name": "a", "command": "true", "every": "5m"}
        rule = {"on": "failed", "mail": "ops"}
        part, keys = rng.choice([(schedule, SCHEDULE_KEYS)] * 3 + [(rule, RULE_FIELDS)])
        part[rng.choice(keys)] = rng.choice(VALUES)
        as_json = json.dumps({"schedules": [schedule], "rules": [rule]}).encode()
        with ws.dry_run():
            for content in (mutated(rng, TOML), as_json):
                path.write_bytes(content)
                try:
                    created += len(apply_files(ws, read_files([str(path)])).created)
                except SchedulerError:
                    continue
                assert not apply_files(ws, read_files([str(path)])).changed
                path.write_bytes(export_file(ws, as_json=False).text.encode())
                with ws.dry_run():
                    assert not apply_files(ws, read_files([str(path)])).created
    assert created > ROUNDS / 10
