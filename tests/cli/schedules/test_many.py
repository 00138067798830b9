"""Tags, sorting, patterns, and one edit of several schedules."""

import pytest

from scheduler_tui.cli.demo.night import stage_night


@pytest.fixture
def four(cli):
    for name, more in {
        "etl-a": "--daily 03:00 --tag DB,nightly",
        "etl-b": "--daily 01:00 --tag db-2 --timeout 1h",
        "etl-[c]": "--daily 02:00 --tag nightly",
        "web": "--daily 04:00",
    }.items():
        cli(f"add {name} {more} -- true")


def names(cli, line=""):
    return [each["name"] for each in cli.json(f"list {line}")]


def test_tags_are_added_dropped_and_found_whole(cli, four):
    assert names(cli, "--tag db") == ["etl-a"]
    assert names(cli, "--tag 'DB*'") == ["etl-a", "etl-b"]
    assert names(cli, "--tag nightly --tag db") == ["etl-a"]
    assert cli.json("edit etl-a --tag eu --untag db")["tags"] == ["eu", "nightly"]
    assert cli.json("edit etl-a --tags none")["tags"] == []
    assert "--tag: 'a!' cannot be a tag" in cli("edit web --tag a!", code=2).err


def test_sorting_goes_by_the_next_run_that_is_shown(cli, four):
    cli("off etl-a")
    assert names(cli, "--sort next") == ["etl-b", "etl-[c]", "web", "etl-a"]
    cli("skip etl-b")
    assert names(cli, "--sort next") == ["etl-[c]", "web", "etl-b", "etl-a"]
    cli("pause --all --until 03:00")
    assert names(cli, "--sort next --reverse --limit 3") == ["etl-[c]", "etl-b", "web"]


def test_failing_schedules_and_the_worst_first(cli, four, clock):
    cli("edit etl-b web --command false")
    for name in ("web", "web", "etl-b"):
        clock.advance(seconds=1)
        cli(f"run {name} --wait", code=1)
    assert names(cli, "--status failing --sort failures") == ["web", "etl-b"]
    assert names(cli, "--status failing,active") == names(cli)
    assert names(cli, "--sort last")[:2] == ["etl-b", "web"]
    assert set(names(cli, "--sort duration")[:2]) == {"etl-b", "web"}


def test_a_pattern_is_one_undo_and_a_name_means_itself(cli, four):
    assert len(cli.json("off 'etl-*'")) == 3
    assert len(cli.json("undo")) == 3
    assert names(cli, "--status off") == []
    assert [each["name"] for each in cli.json("pause tag:db --for 1h")] == ["etl-a"]
    cli("add etl-c --daily 9 -- true")
    cli("delete 'etl-[c]'")
    cli("delete 'etl-[c]'", code=4)
    assert "etl-c" in names(cli)
    for pattern in ("x*", "tag:", "tag:x"):
        assert "no schedule matches" in cli("off web", pattern, code=3).err
    assert "not a pattern" in cli("show 'w*'", code=3).err


def test_looking_back_takes_patterns_too(cli, ws, bench):
    stage_night(ws, str(bench.folder))
    cli("edit 'search-*' --tag index")
    indexers = {f"search-index-incremental-update-{each}" for each in ("revenue", "stock")}
    for line in ("runs 'search-*'", "search space tag:index", "inbox --schedule 'search-*'"):
        assert {each["schedule"] for each in cli.json(line)} == indexers
    assert "update-stock" in cli("runs 'search-*'").out
    assert [each["problem"] for each in cli.json("health 'billing-*'")] == ["never_succeeded"]
    assert "no schedule matches" in cli("inbox dismiss --schedule 'x*'", code=3).err


def test_an_edit_of_several_is_shown_first_and_undone_at_once(cli, four):
    before = cli.json("list")
    said = cli("edit 'etl-*' --timeout 1h --dry-run").out
    assert said == "Would change 2 of 3 schedules:\n  timeout: none → 1h\n    etl-[c] and etl-a\n"
    refused = cli("edit 'etl-*' --timeout 2h", stdin="n\n", terminal=True, code=1)
    assert "1h → 2h" in refused.err
    assert cli.json("list") == before
    changed = cli.json("edit etl-b web --timeout 2h --off")
    assert changed[0]["before"] == {"timeout": "1h", "off": False}
    assert names(cli, "--status off") == ["etl-b", "web"]
    cli("undo")
    assert cli.json("list") == before
    cli("undo")
    assert names(cli, "--status off") == ["etl-b", "web"]


def test_an_edit_of_several_is_all_or_none(cli, four):
    cli("add z-once --in 1h -- true")
    before = cli.json("list")
    assert "(for z-once)" in cli("edit '*' --daily 05:00", code=2).err
    cli("edit etl-a web --name same", code=2)
    assert "belongs to no option" in cli("edit web --cron 0 9 * * *", code=2).err
    assert cli.json("list") == before


def test_a_narrow_table_keeps_names_apart_and_says_once_what_is_alike(cli):
    for table in ("orders", "refunds", "users"):
        name = f"acme-production-warehouse-load-{table}-from-the-primary-replica-nightly"
        cli(f"add {name} --daily 02:30 -- true")
    *rows, alike = cli("list", terminal=True).out.splitlines()[1:5]
    assert all(
        table in row for table, row in zip(("orders", "refunds", "users"), rows, strict=True)
    )
    assert alike.count("In every row: ") == alike.count("when Daily at 02:30") == 1
    assert cli("list").out.count("Daily at 02:30") == 3
