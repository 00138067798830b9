"""`apply` and `apply --check` on an enforced store, with one checkout for both environments."""

import json
from functools import partial

import pytest

from tests.support.enforced import MEMBERS
from tests.support.samples.checkouts import FLOW, OWN, RULE, Checkout, entry
from tests.support.storage.postgres import OWNER

psycopg = pytest.importorskip("psycopg")

FOLLOWER = '[[schedules]]\nname = "next"\nafter_success = ["etl"]\ncommand = "true"\n'


@pytest.fixture
def checkout(team):
    """`checkout(role)` is the same folder for each. Both members have applied it."""

    def of(role):
        return Checkout(partial(team, role), team.folder / "checkout")

    of(OWNER).write("f.toml", FLOW + OWN)
    of(OWNER).write("jobs.toml", entry("etl") + entry("uses", 'flow = "f"') + FOLLOWER + RULE)
    for name, member in MEMBERS.items():
        of(member).apply(f"--env {name}")
    return of


def test_whoever_checks_finds_no_drift_though_a_flow_has_two_numbers(team, checkout):
    team.admit("reader", "--role viewer --env staging")
    team.admit("auditor", "--role viewer")
    assert len(team.json(OWNER, "flow versions f")) == 2
    assert checkout("reader").drift() == {}
    for name in MEMBERS:
        assert checkout("auditor").drift(f"--env {name}") == {}
    team("dev", "off etl")
    assert checkout("reader").drift() == {"etl": {"off": (True, False)}}


def test_pruning_one_environment_leaves_the_other(team, checkout):
    before = team.json("ops", "export"), team.json("ops", "flow list")
    checkout("dev").write("jobs.toml", entry("etl"))
    (checkout("dev").folder / "f.toml").unlink()
    checkout("dev").apply("--env staging --prune")
    assert [each["name"] for each in team.json("dev", "list")] == ["etl"]
    assert team.json("dev", "notify list") == team.json("dev", "flow list") == []
    assert (team.json("ops", "export"), team.json("ops", "flow list")) == before


@pytest.mark.parametrize("subject", ["schedule {theirs}", "schedule 999", "rule 1 "])
def test_a_member_cannot_say_which_files_declare_what_is_not_theirs(team, checkout, subject):
    """An admin's `apply` would believe it, and neither prune that nor show it as drift."""
    own, theirs = (team.json(member, "show next")["id"] for member in MEMBERS.values())
    files = [team.json("ops", "show next")["source"], "apply:other.toml"]
    with pytest.raises(psycopg.Error, match="which files declare"):
        team.sql(
            "dev",
            "INSERT INTO changes (schedule_id, subject, action, actor, at, after)"
            " VALUES (%s, %s, 'declared_in', '', 0, %s)",
            *(own, subject.format(theirs=theirs), json.dumps({"files": files})),
        )


def test_two_files_may_declare_one_schedule(team, checkout):
    other = team.folder / "other.toml"
    other.write_text(entry("etl") + RULE)
    team("dev", f"apply {other} --env staging")
    other.write_text(entry("more"))
    assert "but stays" in team("dev", f"apply {other} --env staging --prune").err
