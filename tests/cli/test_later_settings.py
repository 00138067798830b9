"""A later version has stored settings that this one lacks. Nothing runs without them."""

import json

import pytest


@pytest.fixture
def store_later(ws, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def store(table, column, change):
        database = ws.store.database
        for id, text in database.query(f'SELECT id, "{column}" FROM {table}'):
            change(fields := json.loads(text))
            sql = f'UPDATE {table} SET "{column}" = ? WHERE id = ?'
            database.query(sql, (json.dumps(fields), id))

    return store


def sandboxed(fields):
    fields["sandbox"] = "strict"


@pytest.mark.parametrize("later", [{"sandbox": "strict"}, {"overlap": "merge"}])
def test_the_schedule_is_held_and_an_edit_keeps_the_setting(cli, ws, clock, store_later, later):
    cli("add job --every 1m --command true")
    store_later("schedules", "spec", lambda fields: fields.update(later))
    ((name, value),) = later.items()
    clock.advance(minutes=1)
    assert cli.json("tick") == []
    assert f"lacks ({name})" in cli("run job", code=4).err
    assert f"lacks ({name})" in cli("doctor", code=1).out
    for line in ("edit job --description new", "off job", "on job", "duplicate job copy"):
        cli(line)
    for (text,) in ws.store.database.query("SELECT spec FROM schedules"):
        assert later.items() | {("command", "true")} <= json.loads(text).items()
    assert [each["status"] for each in cli.json("list")] == ["held", "held"]
    assert value in cli("show job").out
    assert "job is left out" in cli("export").err


def test_restoring_a_change_brings_the_setting_back(cli, store_later):
    cli("add job --every 1m --command true")
    (change,) = cli.json("history job")
    store_later("changes", "after", sandboxed)
    cli("restore", change["id"])
    assert cli.json("show job")["status"] == "held"


def test_a_rules_command_does_not_run(cli, store_later, tmp_path):
    cli("notify add --on succeeded --command 'touch ran'")
    store_later("rules", "spec", sandboxed)
    cli("add job --now --command true")
    cli("tick")
    (failed,) = cli.json("inbox")
    assert "lacks (sandbox)" in failed["error"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "part",
    [lambda flow: flow, lambda flow: flow["steps"][0], lambda flow: flow["inputs"]["n"]],
    ids=["flow", "step", "input"],
)
def test_a_flow_does_not_start(cli, store_later, tmp_path, part):
    flow = 'name = "f"\n[inputs.n]\ndefault = "1"\n[[steps]]\nrun = "touch ran"\n'
    (tmp_path / "f.toml").write_text(flow)
    cli("flow deploy f.toml")
    cli("add job --now --flow f")
    store_later("flow_versions", "document", lambda flow: sandboxed(part(flow)))
    (run,) = cli.json("tick")
    assert (run["state"], "lacks (sandbox)" in run["error"]) == ("failed", True)
    assert not (tmp_path / "ran").exists()
    (tmp_path / "f.toml").write_text(flow + "retries = 1\n")
    assert "lacks (sandbox)" in cli("flow deploy f.toml", code=2).err
    assert [flow["name"] for flow in cli.json("flow list")] == ["f"]
