"""A flag given twice adds up if it names a set. Otherwise the last wins, and that is said."""

import pytest

pytestmark = pytest.mark.databases("sqlite")

REPEATED = "is given more than once; only the last one counts"


@pytest.mark.parametrize(
    ("flags", "cron"),
    [
        ("--daily 09:00 --daily 17:30", ["0 9 * * *", "30 17 * * *"]),
        ("--weekly mon --weekly wed,fri", ["0 9 * * 1,3,5"]),
        ("--monthly 1 --monthly last --time 8am --time 6pm", ["0 8,18 1,L * *"]),
        ("--cron @daily --cron @hourly", ["@daily", "@hourly"]),
    ],
)
def test_times_and_days_add_up(cli, flags, cron):
    result = cli(f"add job --json {flags} -- true")
    assert result.json["cron"] == cron
    assert REPEATED not in result.err


def test_each_schedule_and_url_gets_a_rule(cli):
    for name in "ab":
        cli(f"add {name} --every 1h -- true")
    urls = ["json://127.0.0.1:1/x", "json://127.0.0.1:2/x"]
    made = cli.json(
        "notify add --on failed --schedule a --schedule b --url", urls[0], "--url", urls[1]
    )
    assert [rule["schedule"] for rule in made] == ["a", "a", "b", "b"]
    assert len(cli.json("notify list")) == 4


def test_one_unknown_schedule_adds_no_rule(cli):
    cli("add a --every 1h -- true")
    cli("notify add --on failed --schedule a --schedule nope --mail root", code=3)
    assert cli.json("notify list") == []


def test_addresses_add_up_in_one_rule(cli):
    assert cli.json("notify add --on failed --mail root --mail ops")["mail"] == "root,ops"


@pytest.mark.parametrize(
    ("flags", "named", "field", "value"),
    [
        ("--retries 1 --retries=2", "--retries", "retries", 2),
        ("--zone Asia/Tokyo --zone UTC", "--zone", "zone", "UTC"),
        ("--weekdays --no-weekdays", "--weekdays/--no-weekdays", "weekdays", False),
        ("--set a=secret --set b=1 --set a=2", "--set a", "data", {"a": "2", "b": "1"}),
    ],
)
def test_of_any_other_flag_the_last_wins(cli, flags, named, field, value):
    result = cli(f"add job --every 1h --json {flags} -- true")
    assert result.json[field] == value
    assert f"{named} {REPEATED}" in result.err
    assert result.err.count(REPEATED) == 1
    assert "secret" not in result.err


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("runs -n 1 --limit 2", "--limit"),
        ("history --by a --by b", "--by"),
        ("inbox --search a --search b", "--search"),
        ("--store {0} list --store {0}", "--store"),
        ("--store {0} --store {0} list", "--store"),
    ],
)
def test_every_command_warns(cli, ws, store_location, line, named):
    assert cli(line.format(store_location)).err.count(f"{named} {REPEATED}") == 1


def test_switches_and_a_programs_own_flags_may_repeat(cli):
    result = cli("add job --every 1h --off --off --var A=1 --var B=2 -- ls --zone a --zone b")
    assert REPEATED not in result.err


def test_kinds_and_statuses_of_a_listing_add_up(cli):
    for flags in ("a --in 1h", "b --every 1h --off", "c --every 1h", "d --every 1h"):
        cli(f"add {flags} -- true")
    cli("pause d --for 1h")
    for flags, names in {
        "--kind once --kind repeat": "abcd",
        "--status off --status active": "abc",
        "--status paused,off": "bd",
    }.items():
        assert [each["name"] for each in cli.json(f"list {flags}")] == list(names)


@pytest.mark.databases("sqlite", "postgres")
def test_schedules_and_states_of_the_inbox_add_up(cli, bench):
    for name in "abc":
        bench.add(name, now=True, command="false")
    bench.settle()
    assert len(cli.json("inbox --state failed --state lost")) == 3
    assert cli.json("inbox dismiss --schedule a --schedule c")["succeeded"] == 2
    assert [run["schedule"] for run in cli.json("inbox")] == ["b"]
