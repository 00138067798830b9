import random
import re

import pytest

from scheduler_tui.model.output.line_diff import hunks


def patched(old, diff):
    new, at = [], 0
    for line in diff:
        if head := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(head[1]) - (not head[2])
            new, at = new + old[at:start], start
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[at:]


@pytest.mark.parametrize("kinds", [2, 30, 5000])
def test_a_diff_turns_the_old_into_the_new(kinds):
    dice = random.Random(kinds)
    for size in (0, 1, 2, 10, 50, 500) * 5:
        old = [str(dice.randrange(kinds)) for _ in range(size)]
        new = list(old)
        for _ in range(dice.randrange(6)):
            at = dice.randint(0, len(new))
            new[at : at + dice.randrange(9)] = map(str, dice.choices(range(kinds), k=at % 7))
        diff = list(hunks(old, new))
        assert patched(old, diff) == new
        assert bool(diff) == (old != new)


def test_a_long_log_shows_only_what_changed():
    old = [f"row {n}" for n in range(60_000)]
    new = [line if n % 10 else "failed" for n, line in enumerate(old)]
    assert sum(line[0] in "+-" for line in hunks(old, new)) == 12_000


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2027-03-05T02:30:01.120Z", "2027-03-06T02:30:09.007Z"),
        ("Feb 28 02:30:01", "Mar  1 02:30:02"),
        ("Sun Feb 28 02:30:01 UTC 2027", "Mon Mar  1 02:30:02 UTC 2027"),
        ("[28/Feb/2027:02:30:01 +0000]", "[01/Mar/2027:02:31:00 +0000]"),
    ],
)
def test_times_can_be_ignored_but_not_other_numbers(old, new):
    sides = [f"{old} start", f"{old} 3 rows"], [f"{new} start", f"{new} 4 rows"]
    assert list(hunks(*sides, ignore_times=True))[1:] == [
        f" {new} start",
        f"-{old} 3 rows",
        f"+{new} 4 rows",
    ]
