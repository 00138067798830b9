"""What an enforced store tells the people who run it, each of whom sees a different part."""

import shutil
from pathlib import Path

import pytest

from tests.support.enforced import MEMBERS
from tests.support.storage.postgres import OWNER

SHOP = Path(__file__).parents[2] / "examples" / "shop"


@pytest.fixture
def shop(team, tmp_path):
    """One folder, applied by each environment's own member."""
    folder = shutil.copytree(SHOP, tmp_path / "shop")
    team.admit("auditor", "--role viewer")
    for name, member in MEMBERS.items():
        team(OWNER, f"env edit {name} --var SHOP_DB={name}")
        team(member, f"apply {folder} --env {name} --prune")
    return folder


def doctor(team, role):
    return {each["name"]: each["status"] for each in team.json(role, "doctor", code=None)}


def test_a_flow_that_each_member_numbered_is_no_drift(team, shop):
    for name in MEMBERS:
        assert "No drift" in team("auditor", f"apply {shop} --env {name} --check").out
        assert "0 flows deployed" in team(OWNER, f"apply {shop} --env {name}").out


def test_drift_in_folders_asks_for_the_checkout_only_if_none_was_given(team, shop, tmp_path):
    clone = shutil.copytree(shop, tmp_path / "clone" / "shop")
    check = f"apply {clone} --env staging --check"
    assert "--checkout" in team("auditor", check, code=1).err
    assert "--checkout" not in team("auditor", f"{check} --checkout /srv/shop", code=1).err


def test_a_viewer_is_told_what_to_use_for_a_dry_run(team, shop):
    flow = f"flow deploy {shop}/reports/sales.toml --env staging --dry-run"
    assert "apply --check" in team("auditor", f"apply {shop} --env staging --dry-run", code=4).err
    assert "flow check" in team("auditor", flow, code=4).err
    team("auditor", f"flow check {shop}/reports/sales.toml --env staging")
    team("dev", flow)


def test_a_member_who_names_no_environment_is_told_their_own(team):
    assert "only in staging" in team("dev", "add etl --manual --command true", code=4).err


def test_history_does_not_call_every_environment_none(team):
    team(OWNER, "user edit dev --all-envs")
    assert "environments: staging → no limit" in team(OWNER, "history -n 1").out


def test_a_runner_is_not_sent_to_a_command_that_it_lacks(team):
    team.add("staging", "etl")
    team.admit("ci", "--role runner --schedule etl")
    assert "scheduler list" not in team("ci", "logs dump", code=3).err


def test_hosts_show_what_they_serve_and_whether_they_are_refused(plain):
    plain.work_until(lambda: True, "staging", OWNER)
    assert [each["serves"] for each in plain.json(OWNER, "host list")] == [None, None]
    plain.enforce()
    hosts = {each["name"]: each for each in plain.json(OWNER, "host list")}
    assert (hosts["staging"]["serves"], hosts["staging"]["trouble"]) == (["staging"], None)
    assert hosts[OWNER]["serves"] == []
    assert "owner is an admin" in hosts[OWNER]["trouble"]


def test_another_environments_host_does_not_hide_why_a_run_waits(team):
    team.work_until(lambda: True)
    assert "the work of production" in team(OWNER, "host drain production").err
    team.add("production", "etl --every 1d")
    team("ops", "run etl")
    for role in (OWNER, "ops"):
        assert "run 1 is queued: it is due, but production is drained" in team(role, "why etl").out
    team.add("staging", "pinned --now --host production")
    team.work_to("staging", "pinned", "queued")
    assert "no loop on production serves staging" in team(OWNER, "why pinned").out
    assert "the work of default" in team(OWNER, "add stray --now --command true").err
    assert "no running loop serves default" in team(OWNER, "why stray").out


def test_only_a_loops_login_looks_for_its_files_and_its_service(team):
    team.work_until(lambda: True)
    assert "env file" not in team.add("production", "etl --env-file /no/such.env").err
    for role in (OWNER, "ops"):
        found = doctor(team, role)
        assert (found["schedules"], found["service"]) == ("ok", "ok")
    found = doctor(team, "production_loop")
    assert (found["schedules"], found["service"]) == ("failed", "warning")
