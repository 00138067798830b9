"""Cases worked out by other implementations of the same rules, one JSON object a line."""

import json
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from scheduler_tui.timing.cron.expressions import clean_cron
from scheduler_tui.timing.intervals import clean_step
from scheduler_tui.timing.occurrences import (
    count_between,
    last_between,
    next_occurrence,
    occurrences,
)
from scheduler_tui.timing.when import When


def cases(name):
    lines = (Path(__file__).parent / "cases" / name).read_text().splitlines()
    return [json.loads(line) for line in lines]


def check(when, case):
    after = datetime.fromisoformat(case["after"])
    expected = [datetime.fromisoformat(text) for text in case["next"]]
    assert list(islice(occurrences(when, after), len(expected))) == expected
    assert [next_occurrence(when, at) for at in [after, *expected[:-1]]] == expected
    assert count_between(when, after, expected[-1]) == len(expected)
    assert last_between(when, after, expected[-1], 3) == expected[-3:]


@pytest.mark.parametrize("case", cases("cron.jsonl"), ids=lambda c: f"{c['cron']} {c['zone']}")
def test_cron(case):
    check(When("cron", case["zone"], cron=(clean_cron(case["cron"]),)), case)


@pytest.mark.parametrize("case", cases("steps.jsonl"), ids=lambda c: f"{c['step']} {c['zone']}")
def test_step(case):
    start = datetime.fromisoformat(case["start"]).replace(tzinfo=ZoneInfo(case["zone"]))
    step = clean_step(case["step"])
    check(When("every", case["zone"], every=step, start=start.astimezone(UTC)), case)
