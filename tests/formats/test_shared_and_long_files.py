"""Files that declare the same schedule or rule, and exports that are long or old."""

import pytest

from scheduler_tui.model.limits import KIB, MIB

X = """[[schedules]]
name = "x"
command = "true"
cron = "@daily"
[[rules]]
on = "failed"
mail = "ops"
"""
NOTHING = "schedules = []"


@pytest.fixture
def apply(cli, tmp_path):
    def run(name, text, flags="--prune"):
        (tmp_path / name).write_text(text)
        return cli.json(f"apply {flags}", tmp_path / name)

    return run


def stored(cli):
    return len(cli.json("list")), len(cli.json("notify list"))


@pytest.mark.parametrize("order", ["AB", "BA", "ABA", "BAB"])
def test_what_two_files_declare_stays_until_both_drop_it(apply, cli, order):
    for name in order:
        apply(name, X)
    assert cli.json("show x")["source"] == f"apply:{order[-1]}"
    planned = apply("A", NOTHING, "--prune --dry-run")
    plan = apply("A", NOTHING)
    assert plan == planned | {"dry_run": False}
    assert [note.count("belongs to B") for note in plan["notes"]] == [1, 1]
    assert (plan["pruned"], stored(cli)) == ([], (1, 1))
    assert apply("A", NOTHING)["notes"] == []
    assert (apply("B", NOTHING)["pruned"], stored(cli)) == (["x"], (0, 0))


def test_the_plan_says_that_a_schedule_changes_hands(apply, cli):
    apply("A", X)
    plan = apply("B", X)
    assert (plan["unchanged"], "now belongs to this one" in plan["notes"][0]) == (["x"], True)
    history = cli("history").out
    apply("A", X)
    apply("B", X)
    assert cli("history").out == history


def test_a_new_rule_is_not_taken_for_a_shared_one_that_was_removed(apply, cli):
    apply("A", X)
    apply("B", X)
    cli("notify remove 1")
    apply("A", X.replace("ops", "other"))
    assert len(apply("A", NOTHING)["rules"]["pruned"]) == 1


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize("format", ["toml", "json"])
@pytest.mark.slow
def test_an_export_past_the_limit_of_other_files_is_applied(cli, bench, tmp_path, format):
    for number in range(12):
        bench.add(f"job-{number}", cron="@daily", data={"a": "x" * (MIB - KIB)})
    exported = cli(f"export --format {format}").raw
    assert len(exported) > 11 * MIB
    other = f"--store {tmp_path / 'other.db'}"
    assert len(cli.json(f"apply - {other}", stdin=exported)["created"]) == 12
    assert cli(f"export --format {format} {other}").raw == exported


@pytest.mark.databases("sqlite")
def test_an_old_export_is_applied_without_what_is_over(cli, bench, clock, tmp_path):
    bench.add("once", **{"in": "1h"})
    bench.add("ended", cron="@hourly", until="in 3 hours")
    bench.add("kept", cron="@daily")
    cli("notify add --on failed --schedule once --mail ops")
    exported = cli("export").raw
    clock.advance(days=1)
    line = f"apply - --store {tmp_path / 'other.db'}"
    assert "--skip-past" in cli(line, stdin=exported, code=2).err
    plan = cli.json(line, "--skip-past", stdin=exported)
    assert (plan["created"], len(plan["notes"])) == (["kept"], 3)
