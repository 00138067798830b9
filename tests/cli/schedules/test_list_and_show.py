import pytest

from scheduler_tui.cli.output.text import width

HOSTILE = "=cmd|[bold]\x1b[2J\x9b\u202e日本語"


@pytest.fixture(autouse=True)
def in_rome(cli):
    cli("config set display_zone Europe/Rome")


def names(records):
    return [record["name"] for record in records]


def test_list_filters(cli, bench, ws):
    bench.add("backup", every="1h", description="Keeps the Archive")
    bench.add("report", every="1d", off=True)
    bench.add("restart", at="tomorrow")
    assert names(cli.json("list --kind Once")) == ["restart"]
    assert names(cli.json("list --status off")) == ["report"]
    assert names(cli.json("list --search archive")) == ["backup"]
    assert names(cli.json("list --env default --limit 2 --owner", ws.actor)) == ["backup", "report"]
    assert "--status:" in cli("list --status asleep", code=2).err
    assert "--limit:" in cli("list --limit -1", code=2).err
    assert "only one" in cli("list --json --csv", code=2).err
    cli("list --env nowhere", code=3)


def test_a_table_stops_at_a_page_and_says_so(cli, bench, ws):
    with ws.transaction():
        for number in range(52):
            bench.add(f"job-{number}", every="1h")
    page = cli("list")
    assert (len(page.out.splitlines()), "--limit 0" in page.err) == (51, True)
    assert len(cli("list --limit 0").out.splitlines()) == 53
    assert len(cli.json("list")) == len(cli("list --csv").rows) == 52


def test_an_empty_listing_has_the_same_csv_header(cli, bench):
    lines = ["list", "runs", "history", "upcoming", "pause --list", "pool list"]
    empty = [cli(f"{line} --csv").out for line in lines]
    bench.add(every="1d", pool="db")
    cli("run job")
    cli("pause --all --for 1h")
    filled = [cli(f"{line} --csv").out.splitlines(keepends=True) for line in lines]
    assert [rows[0] for rows in filled if rows[1:]] == empty


def test_csv_holds_no_formula(cli, bench):
    bench.add(HOSTILE, every="1h", command="-x\n+y", description=" @SUM(1)", data={"a": "é"})
    (row,) = cli("list --csv").rows
    assert (row["name"], row["command"]) == ("'" + HOSTILE, "'-x\n+y")
    assert (row["description"], row["data"], row["flow"]) == ("' @SUM(1)", '{"a": "é"}', "")
    assert cli.json("list")[0]["name"] == HOSTILE


@pytest.mark.parametrize(
    "line",
    ["list", "show 1", "runs", "history", "upcoming", "preview 1", "status", "pool", "off 1"],
)
def test_a_terminal_gets_80_columns_and_no_control_codes(cli, bench, monkeypatch, line):
    monkeypatch.setenv("NO_COLOR", "1")
    name = " ".join([HOSTILE] * 5)
    bench.add(name, cron="0 6 1-7 * 1", zone="America/Argentina/Buenos_Aires", pool=name)
    bench.edit(1, description=f"{HOSTILE}\n" * 9)
    cli("run 1")
    result = cli(line, terminal=True, code=1 if line == "status" else 0)
    assert not set(result.out + result.err) & set("\x1b\x9b\u202e")
    assert result.out
    # A path is one word, and stays whole so that it can be copied.
    assert max(width(each) for each in result.out.splitlines() if " /" not in each) <= 80


def test_colour_only_on_a_terminal(cli, bench, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    bench.add(every="1h")
    assert "\x1b[32mactive\x1b[0m" in cli("list", terminal=True).out
    assert "\x1b" not in cli("list").out


def test_times_for_people_are_in_the_display_zone(cli, bench):
    bench.add(cron="0 15 * * *")
    assert "Daily at 15:00 (UTC)  2027-03-01 16:00" in cli("list").out
    assert "2027-03-01 16:00 CET (in 3h)" in cli("show job").out


def test_preview_marks_clock_changes_in_the_rules_own_zone(cli):
    result = cli("preview --daily 02:30 --zone America/New_York --after 2027-03-13 --json")
    assert [(each["local"], each["clock_change"]) for each in result.json[:2]] == [
        ("2027-03-13T02:30:00-05:00", None),
        ("2027-03-14T03:00:00-04:00", "gap"),
    ]
    assert (len(result.json), result.json[1]["at"]) == (5, "2027-03-14T07:00:00Z")
    assert "clocks change" in result.err


@pytest.mark.parametrize(
    ("flags", "times"),
    [
        ("--cron '0 0 1 1 *' --after 2020-01-01 -n 2", ["2021-01-01T00", "2022-01-01T00"]),
        ("--every 6h --after 2020-01-01 -n 2", ["2020-01-01T06", "2020-01-01T12"]),
        ("--at 2020-05-05", ["2020-05-05T00"]),
        ("--at 2040-05-05", ["2040-05-05T00"]),
        ("--at 2020-05-05 --after 2020-05-05", []),
        ("--every 1d --count 2 --limit 0", ["2027-03-02T12", "2027-03-03T12"]),
        ("--cron @reboot", []),
    ],
)
def test_preview_is_not_bound_to_what_could_be_saved(cli, flags, times):
    assert [each["at"][:13] for each in cli.json(f"preview --zone UTC {flags}")] == times


def test_preview_refusals(cli):
    assert "--limit:" in cli("preview --every 1s --limit 0", code=2).err
    assert "--cron:" in cli("preview --cron '0 0 30 2 *'", code=2).err
    assert "--daily" in cli("preview", code=2).err


def test_preview_of_a_schedule_and_of_an_edit(cli, bench):
    bench.add(cron="0 15 * * *")
    cli("skip job")
    assert "will not run: skipped by" in cli("preview job").out
    assert cli.json("preview job --daily 16:00")[0]["at"] == "2027-03-01T16:00:00Z"
    assert cli.json("show job")["cron"] == ["0 15 * * *"]


def test_preview_by_name_has_the_jitter_of_the_saved_schedule(cli, bench):
    unsaved = cli.json("preview --daily 09:00 --jitter 1h --zone UTC --name job")
    bench.add(daily="09:00", jitter="1h")
    assert cli.json("preview job") == unsaved


def test_upcoming_counts_only_what_will_run(cli, bench):
    bench.add("on", cron="0 15 * * *")
    bench.add("off", cron="0 16 * * *", off=True)
    found = [(each["schedule"], each["counted"]) for each in cli.json("upcoming --days 2")]
    assert found == [("on", True), ("off", False)] * 2
    assert "--days:" in cli("upcoming --days 99999999999", code=2).err


def test_upcoming_folds_frequent_schedules_for_people(cli, bench):
    bench.add("often", cron="0 * * * *")
    bench.add("rare", cron="30 15 * * *")
    assert [" ".join(line.split()) for line in cli("upcoming --days 1").out.splitlines()[1:]] == [
        "Mon 2027-03-01 14:00 often 10 times, through 23:00",
        "Mon 2027-03-01 16:30 rare",
        "Tue 2027-03-02 00:00 often 14 times, through 13:00",
    ]
    assert len(cli.json("upcoming --days 1")) == 25


def test_status_without_a_loop(cli, bench):
    bench.add("skipped", cron="10 * * * *")
    bench.add("soonest", cron="20 * * * *", command="false")
    cli("skip skipped")
    cli("run soonest --wait", code=1)
    status = cli.json("status", code=1)
    assert (status["running"], status["inbox"], status["schedules"]) == (False, 1, 2)
    assert (status["next_schedule"], status["next_run"]) == ("soonest", "2027-03-01T12:20:00Z")
    assert "scheduler daemon --detach" in cli("status", code=1).out


def test_a_schedule_that_nothing_will_start_again_is_not_called_retrying(bench, cli):
    bench.add("by-hand", manual=True, cwd="gone")
    bench.add("timed", every="1m", cwd="gone")
    cli("run by-hand")
    bench.settle(minutes=1)
    assert "active (failed)" in cli("show by-hand").out
    assert [each["name"] for each in cli.json("list --status retrying")] == ["timed"]
