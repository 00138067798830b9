"""Times, rules and holidays that could be taken for something that was not meant."""

import pytest

pytestmark = pytest.mark.databases("sqlite")


@pytest.fixture
def hourly(cli, clock, monkeypatch):
    """It is Monday 1 March at noon, and there is a run for each hour of the two days before."""
    monkeypatch.setenv("TZ", "UTC")
    cli("add job --cron @hourly --zone UTC -- true")
    cli("backfill job --from '2 days ago' --to now")


@pytest.mark.parametrize(
    ("since", "count"),
    [
        ("12h", 12),
        ("90 minutes", 1),
        ("1d", 24),
        ("1w", 48),
        ("1 month", 48),
        ("-3h", 3),
        ("3 hours ago", 3),
        ("09:00", 3),
        ("13:00", 23),
        ("monday", 12),
        ("sunday", 36),
        ("yesterday", 36),
    ],
)
def test_since_looks_back(cli, hourly, since, count):
    result = cli("runs --json", f"--since={since}")
    assert (len(result.json), result.err) == (count, "")


@pytest.mark.parametrize("since", ["in 2h", "+2h", "today 14:00"])
def test_since_a_time_to_come_is_pointed_out(cli, hourly, since):
    result = cli("runs --json --since", since)
    assert result.json == []
    assert "2027-03-01 14:00 UTC, which is still to come" in result.err


def test_why_looks_back(cli, hourly):
    assert cli.json("why job --at 3h")["at"] == "2027-03-01T09:00:00Z"


@pytest.mark.parametrize(
    ("span", "hours"), [("--from 5h --to 2h", (7, 9)), ("--from monday --to monday", (0, 12))]
)
def test_backfill_looks_back(cli, span, hours):
    cli("add job --cron @hourly --zone UTC -- true")
    planned = sorted(run["planned_at"] for run in cli.json(f"backfill job {span}"))
    assert [planned[0], planned[-1]] == [f"2027-03-01T{hour:02}:00:00Z" for hour in hours]


def test_a_flag_that_looks_ahead_still_does(cli):
    assert cli.json("add job --at 12h --zone UTC -- true")["next_run"] == "2027-03-02T00:00:00Z"


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("0 10 * * ? *", "Did you mean '0 10 * * *'?"),
        ("cron(15 12 * * ? 2027)", "Did you mean '15 12 * * *'?"),
        ("0 18 ? * MON-FRI *", "Did you mean '0 18 * * MON-FRI'?"),
        ("0 18 ? * 2-6 *", "Did you mean '0 18 * * 1-5'?"),
        ("0 9 ? * 6#3 *", "Did you mean '0 9 * * 5#3'?"),
        ("0 9 ? * 2/2 *", "Did you mean '0 9 * * 1-6/2'?"),
        ("0/15 * * * ? *", "Did you mean '0/15 * * * *'?"),
        ("rate(5 minutes)", "--every '5 minutes'"),
        ("0 15 10 * * ?", "Did you mean '15 10 * * *'?"),
        ("0 15 10 ? * *", "Did you mean '15 10 * * *'?"),
        ("0 15 10 ? * 6L 2027-2030", "Did you mean '15 10 * * 5L'?"),
        ("0 0 9 ? * 2", "'0 9 * * 1' (if 1 is Sunday, as in Quartz) or '0 9 * * 2' (if 1 is Mon"),
        ("0 30 9 * * 1-5", "Did you mean '30 9 * * 1-5'?"),
        ("0 10 * * * 2027", "Did you mean '0 10 * * *'?"),
        ("0 10 * * * *", "'10 * * * *' (if it starts with seconds) or '0 10 * * *' (if it ends"),
        ("*/10 * * * * *", "--every 10s"),
        ("0/30 * * * * ?", "--every 30s"),
    ],
)
def test_another_dialects_cron_is_refused_with_its_meaning(cli, typed, hint):
    assert hint in cli("add job --command true --cron", typed, code=2).err
    assert cli.json("list") == []


@pytest.mark.parametrize("typed", ["0 9 ? * 0 *", "0 9 15W * ? *", "0 9 * * * date"])
def test_nothing_is_suggested_for_what_has_no_equal(cli, typed):
    assert "Did you mean" not in cli("preview --cron", typed, code=2).err


@pytest.mark.parametrize("command", ["preview", "add job --command true"])
@pytest.mark.parametrize(
    ("country", "words"),
    [("GB", "Easter Monday"), ("uk", "GB-ENG, GB-NIR, GB-SCT or GB-WLS"), ("DE", "DE-BY")],
)
def test_a_country_whose_regions_differ_gets_their_names(cli, command, country, words):
    assert words in cli(f"{command} --daily 09:00 --holidays {country}").err


@pytest.mark.parametrize("code", ["GB-ENG", "DK"])
def test_a_region_or_a_uniform_country_gets_no_advice(cli, code):
    assert cli(f"preview --daily 09:00 --zone UTC --holidays {code}").err == ""
