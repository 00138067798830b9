"""`apply --check`."""

import pytest

from tests.support.cli import Cli
from tests.support.samples.checkouts import FLOW, OWN, RULE, Checkout, entry

on_sqlite = pytest.mark.databases("sqlite")
OWN_NAME = "f/staging/own"


def test_all_is_missing_until_it_is_applied(whole, stored):
    before, drift = stored(), whole.drift()
    assert (len(drift), set(drift.values()), stored()) == (6, {"missing"}, before)
    whole.apply()
    assert whole.drift() == {}
    assert len(whole.drift("--env production")) == 6


@pytest.mark.parametrize(
    ("line", "drift"),
    [
        ("off a", {"a": {"off": (True, False)}}),
        (f"off {OWN_NAME}", {OWN_NAME: {"off": (True, False)}}),
        ("edit a --retries 2 --var K=v", {"a": {"retries": (2, 0), "var": ({"K": "***"}, {})}}),
        ("delete b", {"b": "missing"}),
        ("add extra --env staging --in 1h -- true", {"extra": "by_hand"}),
        ("notify add --on overdue --env staging --mail me", {"rule 3": "by_hand"}),
        ("flow remove f --env staging", {"f": "missing", OWN_NAME: "missing"}),
        ("add extra --env production --every 1h -- true", {}),
        ("notify add --on overdue --mail me", {}),
        ("pause a --until +2h", {}),
        ("run a", {}),
    ],
)
def test_what_a_person_did(whole, cli, stored, line, drift):
    whole.apply()
    cli(line)
    before = stored()
    assert (whole.drift(), stored()) == (drift, before)


@on_sqlite
def test_it_is_shown_with_who_did_it(whole, cli, ws):
    whole.apply()
    cli("edit a --timeout 1h --var TOKEN=sesame-open")
    cli("off a")
    cli("notify remove 1")
    result = cli("apply --check --env staging", whole.folder, code=1)
    for words in ('timeout: "1h" → none', "off: true → false", f"off by {ws.actor}", '"ops"'):
        assert words in result.out
    assert ("sesame" in result.out, "scheduler on" in result.err) == (False, True)


def test_what_the_files_changed_is_drift_until_it_is_applied(whole, cli, tmp_path):
    whole.apply()
    whole.write("a.toml", entry("new") + RULE)
    whole.write("more/f.toml", FLOW.replace("true", "false") + OWN + "retries = 1")
    assert whole.drift() == {
        "f": {"version": (1, 2), "step one: run": ("true", "false")},
        OWN_NAME: {"retries": (0, 1)},
        "new": "missing",
        "a": "dropped",
        "rule 2": "dropped",
    }
    whole.apply("--env staging --prune")
    assert whole.drift() == {}
    cli("flow rollback f --env staging")
    cli("flow deploy --env staging", whole.write("../g.toml", FLOW.replace('"f"', '"g"')))
    drift = whole.drift()
    assert (drift["f"]["version"], drift["g"]) == ((1, 2), "by_hand")


@on_sqlite
def test_time_and_other_files_make_no_drift(files, cli, bench, tmp_path):
    once = '[[schedules]]\nname = "{}"\ncommand = "true"\n{}\n'.format
    files.write("a.toml", once("a", 'in = "1m"') + once("b", 'every = "7m"\nuntil = "in 1 month"'))
    files.write("off.toml", entry("c", "command = 'true'\noff = true"))
    files.apply()
    other = Checkout(cli, tmp_path / "other")
    other.write("x.toml", entry("theirs") + RULE)
    other.apply()
    cli("add done --env staging --now -- true")
    bench.settle(minutes=30)
    assert files.drift() == {}


@pytest.mark.databases("postgres")
def test_a_viewer_checks_a_protected_environment_beside_a_writer(
    whole, cli, ws, postgres, store_location, clock
):
    whole.apply()
    viewer = Cli(postgres.as_role(store_location, "audit"), clock)
    cli("team init")
    cli("user add audit --role viewer")
    cli("off a")
    cli("env edit staging --protected")
    with ws.transaction():
        assert whole.drift(cli=viewer) == {"a": {"off": (True, False)}}


@on_sqlite
def test_it_makes_no_store_and_knows_no_other_environment(whole, cli, tmp_path):
    assert "did you mean staging" in whole.apply("--check --env stagin", code=3)
    whole.apply(f"--check --store {tmp_path / 'typo.db'}", code=5)
