import pytest

from scheduler_tui.model.alerts.rule import DeliveryFilter


@pytest.fixture
def jobs(cli):
    cli("env add prod")
    cli("add dump --daily 01:00 --env prod --tag db -- false")
    cli("add index --daily 01:00 --tag db --tag web -- false")
    cli("add other --daily 01:00 -- false")


def messages(ws):
    found = ws.store.deliveries.find(DeliveryFilter())
    return sorted((each.rule_id, each.event["schedule"]) for each in found)


def fail_all(cli, bench):
    for name in ("dump", "index", "other"):
        cli("run", name)
    bench.settle()


def test_rules_for_an_environment_or_a_tag(cli, bench, jobs, tmp_path):
    cli("notify add --on failed --env prod --mail a")
    cli("notify add --on failed --tag DB --tag web --mail b")
    cli("notify add --on failed --tag db --env default --mail c")
    cli("notify add --on failed --env prod --command true")
    cli("notify add --on failed --of-env prod --command true")
    fail_all(cli, bench)
    assert messages(bench.ws) == [(1, "dump"), (2, "dump"), (2, "index"), (3, "index")]
    own = [(run.name, run.environment) for run in bench.runs(None) if run.cause == "event"]
    assert sorted(own) == [*[("rule 4", "prod")] * 3, ("rule 5", "default")]
    (tmp_path / "all.toml").write_text(cli("export").out)
    assert len(cli.json("apply", tmp_path / "all.toml")["rules"]["unchanged"]) == 5
    cli("notify add --on failed --env nowhere --mail a", code=3)
    cli("notify add --on failed --tag db --schedule dump --mail a", code=2)
    cli("notify add --on host_silent --tag db --mail a", code=2)


def test_an_edit_changes_only_what_is_given(cli, ws, jobs):
    cli("notify add --on failures --env prod --if-output --url json://me:s3cret@localhost/x")
    edited = cli("notify edit 1 --after-failures 3 --no-if-output")
    assert "after-failures: none → 3" in edited.out
    assert ws.store.rules.get(1).target == "json://me:s3cret@localhost/x"
    rule = cli.json("notify edit 1 --command true")
    assert (rule["url"], rule["of_env"], rule["env"]) == (None, "prod", "default")
    rule = cli.json("notify edit 1 --schedule dump --after-failures '' --mail root")
    assert (rule["schedule"], rule["of_env"], rule["after_failures"]) == ("dump", None, None)
    assert cli.json("notify edit 1 --tag db")["schedule"] is None
    assert "Nothing to change" in cli("notify edit 1 --tag db").out
    history = cli("history --search edit_rule --json")
    assert len(history.json) == 4
    assert "s3cret" not in history.out + edited.out
    cli("notify add --on failures --mail root")
    assert "rule 2 does that already" in cli("notify edit 1 --tag ''", code=4).err
    for bad in ("", "--mail ''", "--on nonsense", "--url nonsense", "--mail a --command b"):
        cli(f"notify edit 1 {bad}", code=2)


def test_a_mute_shows_until_it_ends(cli, clock, jobs):
    cli("notify mute dump index --for 2h --reason 'disk swap'")
    assert "disk swap" in cli("show dump").out
    assert "dump" in cli("notify list").err
    assert [bool(each["muted_until"]) for each in cli.json("list")] == [True, True, False]
    assert len(cli.json("status", code=1)["mutes"]) == 2
    assert [each["schedule"] for each in cli.json("notify unmute index")] == ["index"]
    clock.advance(minutes=90)
    cli("notify mute --until 'in 1 hour'")
    assert [each["schedule"] for each in cli.json("notify mute --list")] == [None, "dump"]
    assert [each["action"] for each in cli.json("history --since 1h")] == ["mute"]
    clock.advance(hours=1)
    assert cli.json("notify mute --list") == []
    for bad in ("", "--until 2001-01-01", "--for 0s", "--for 1h --until 09:00", "dump --list"):
        cli(f"notify mute {bad}", code=2)
