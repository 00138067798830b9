import pytest


@pytest.fixture(autouse=True)
def two(cli, bench):
    cli("config set display_zone UTC")
    bench.add("a", cron="0 * * * *")
    bench.add("b", cron="30 * * * *")


def column(cli, name):
    return [each[name] for each in cli.json("list")]


def test_off_and_on(cli):
    assert [each["status"] for each in cli.json("off a b a")] == ["off", "off"]
    assert "b is on. Next run: 2027-03-01 12:30 UTC (in 30m)." in cli("on b").out
    assert column(cli, "status") == ["off", "active"]


@pytest.mark.parametrize("verb", ["off", "delete", "pause --for 1h"])
def test_one_unknown_name_changes_nothing(cli, verb):
    assert "no schedule 'zzz'" in cli(f"{verb} a zzz", code=3).err
    assert column(cli, "status") == ["active", "active"]


@pytest.mark.parametrize("verb", ["off", "delete", "pause --for 1h"])
def test_one_refusal_undoes_the_rest(cli, verb):
    cli("delete b")
    assert "b is deleted" in cli(f"{verb} a b", code=4).err
    assert column(cli, "status") == ["active"]


def test_delete_asks_only_on_a_terminal(cli):
    refused = cli("delete a b", terminal=True, stdin="\n", code=1)
    assert "Delete a and b? [y/N]" in refused.err
    assert column(cli, "name") == ["a", "b"]
    cli("delete a", terminal=True, stdin="Y\n")
    assert cli("delete b --yes", terminal=True).err == ""
    assert [each["name"] for each in cli.json("list --status deleted")] == ["a", "b"]


def test_off_mentions_a_run_that_goes_on(cli):
    run = cli.json("run a")
    assert f"scheduler stop {run['id']}" in cli("off a").err


def test_pause_until_and_end_early(cli):
    (paused,) = cli.json("pause a --until 15:30")
    assert (paused["status"], paused["next_run"]) == ("paused", "2027-03-01T16:00:00Z")
    assert cli.json("on a")[0]["next_run"] == "2027-03-01T13:00:00Z"


def test_maintenance_windows(cli):
    later = cli.json("pause --all --from 'saturday 22:00' --until 02:00 --catch-up --env default")
    assert (later["from"], later["until"]) == ("2027-03-06T22:00:00Z", "2027-03-07T02:00:00Z")
    current = cli.json("pause --all --for 2h --reason upgrade")
    assert column(cli, "status") == ["paused", "paused"]
    assert cli.json("pause --list") == [current, later] == cli.json("status", code=1)["windows"]
    assert "upgrade" in cli("pause --list").out
    assert cli.json("on --all") == [current]
    assert column(cli, "status") == ["active", "active"]
    cli("pause --end", later["id"])
    assert cli.json("pause --list") == []
    cli("pause --end", later["id"], code=3)


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("pause a", 2, "--until:"),
        ("pause --until 15:00", 2, "--all"),
        ("pause a --all --until 15:00", 2, "--all"),
        ("pause a --until 2027-01-01", 2, "must be in the future"),
        ("pause a --env default --for 1h", 2, "--env:"),
        ("pause --all --env nowhere --for 1h", 3, "--env:"),
        ("pause a --list", 2, "--list:"),
        ("on", 2, "--all"),
        ("skip a --at 13:10", 2, "the next is 2027-03-01T14:00"),
        ("skip a --undo", 4, "no skipped run"),
    ],
)
def test_refusals(cli, line, code, words):
    assert words in cli(line, code=code).err
    assert len(cli.json("history")) == 2


def test_skip_and_take_it_back(cli):
    skipped = cli.json("skip a")
    assert skipped["occurrence"] == "2027-03-01T13:00:00Z"
    assert skipped["next_run"] == "2027-03-01T14:00:00Z"
    cli("skip a --at 15:00")
    assert "2027-03-01 13:00, 2027-03-01 15:00" in cli("show a").out
    assert cli.json("skip a --undo")["next_run"] == "2027-03-01T13:00:00Z"


def test_history_shows_differences_and_notes(cli, ws):
    cli("edit a --timeout 5m --change-ref OPS-7 --reason 'it hung'")
    change, created = cli.json("history a")
    assert (change["action"], change["by"], change["change_ref"]) == ("edit", ws.actor, "OPS-7")
    assert (created["before"], change["after"]["timeout"]) == (None, "5m")
    assert cli("history a -n 1").out.splitlines() == [
        f"{change['id']}  2027-03-01 12:00  edit a, by {ws.actor}",
        "    timeout: none → 5m",
        "    change-ref: OPS-7",
        "    reason: it hung",
    ]
    assert cli.json("history --search hung") == [change]
    assert cli.json("history --by nobody-else") == []


def test_restore(cli):
    cli("edit a --timeout 5m")
    cli("delete a")
    deleted, _, created = (each["id"] for each in cli.json("history a"))
    back = cli.json("restore", deleted)
    assert (back["status"], back["timeout"]) == ("active", "5m")
    assert cli.json("restore", created, "--as", "c")["timeout"] is None
    assert "timeout: 5m → none" in cli("restore", created).out


def test_undo_twice_puts_the_change_back(cli):
    cli("edit a --timeout 5m")
    assert cli.json("undo")["timeout"] is None
    assert cli.json("undo")["timeout"] == "5m"
    assert cli.json("undo", cli.json("history b")[0]["id"])["status"] == "deleted"


def test_undo_of_a_change_that_is_about_no_schedule(cli):
    cli("pool set db 2")
    assert "pool db" in cli("undo", cli.json("history")[0]["id"], code=2).err
