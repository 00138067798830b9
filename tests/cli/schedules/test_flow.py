import json
import subprocess
import sys

import pytest

from scheduler_tui.model.schedule import ScheduleFilter
from tests.support.flows import flow_of_steps

HEAD = 'operation = "notify"\n[inputs.who]\nrequired = true'
STEPS = (
    'name = "greet"\nrun = ["echo", "hello {who}, test: {is_test}"]\nsave_as = "said"',
    'wait_for = "1d"',
    'remind = { in = "1h", data = { who = "{who}" } }',
)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "f.toml"
    path.write_text(flow_of_steps(*STEPS, head=HEAD))
    return path


def test_a_flows_life(cli, file):
    assert "it would be version 1" in cli("flow check", file).out
    assert cli.json("flow list") == []
    assert cli.json("flow deploy --message first", file)["version"] == 1
    file.write_text(flow_of_steps(*STEPS[:2], head=HEAD))
    assert "Deployed f version 2 to default (it was 1)." in cli("flow deploy", file).out
    assert cli.json("flow rollback f")["version"] == 1
    assert [
        (each["version"], each["message"], each["environments"])
        for each in cli.json("flow versions f")
    ] == [
        (2, "", []),
        (1, "first", ["default"]),
    ]
    assert [each["kind"] for each in cli.json("flow show f")["steps"]] == [
        "run",
        "wait_for",
        "remind",
    ]
    assert "text, required" in cli("flow show f").out
    assert cli("flow show f --version 2 --source").out == file.read_text()
    assert cli("flow list --csv").rows[0]["operation"] == "notify"

    cli("add greeter --flow f --every 1h --set who=team")
    cli("add other --command true --every 1h")
    assert [each["name"] for each in cli.json("list --operation Notify")] == ["greeter"]
    assert cli.json("list --operation none-such") == []
    assert "1 schedule cannot start: greeter" in cli("flow remove f --yes").err
    cli("flow show f", code=3)
    actions = [each["action"] for each in cli.json("history") if each["schedule"] == "flow f"]
    assert actions == ["remove", "rollback", "deploy", "deploy"]


def test_a_bad_file_exits_2_and_a_missing_one_3(cli, file):
    file.write_text(flow_of_steps('rnu = "x"', 'wait_for = "x"'))
    error = cli("flow deploy", file, code=2).err
    assert f"{file}: step 1: rnu: " in error
    assert f"{file}: step 2: wait_for: " in error
    cli("flow check", file.with_name("none.toml"), code=3)


def test_a_version_takes_after_its_commit(cli, file):
    git = ["git", "-C", file.parent, "-c", "user.name=Deploy Bot", "-c", "user.email=bot@localhost"]
    for words in (
        ["init"],
        ["add", file],
        ["commit", "-m", "Greet", "--date=2026-05-04T03:02:01Z"],
    ):
        subprocess.run(
            [*git, "-c", "commit.gpgsign=false", *words], check=True, capture_output=True
        )
    cli("flow deploy", file)
    file.write_text(flow_of_steps(*STEPS[:1]))
    cli("flow deploy", file)
    edited, committed = (
        (each["message"], each["author"], each["at"]) for each in cli.json("flow versions f")
    )
    assert committed == ("Greet", "Deploy Bot", "2026-05-04T03:02:01Z")
    assert (edited[0], edited[2]) == ("", "2027-03-01T12:00:00Z")


def test_flow_test_skips_waits_and_books_nothing(cli, ws, file):
    assert "flow f needs who" in cli("flow test", file, code=2).err
    out = cli("flow test --set who=team", file).out
    assert "hello team, test: true" in out
    assert "would wait until 2027-03-02T12:00:00Z" in out
    assert 'would book f in default for 2027-03-01T13:00:00Z, with {"who": "team"}' in out
    assert (ws.store.schedules.count(ScheduleFilter()), cli.json("flow list")) == (0, [])
    file.write_text(flow_of_steps('run = "exit 3"'))
    failed = cli.json("flow test", file, code=1)
    assert [step["state"] for step in failed["steps"]] == ["failed"]
    cli("retry", failed["id"], code=4)
    assert cli.json("flow deploy", file)["version"] == 1


def test_a_runs_steps_and_variables_are_reported(cli, file):
    cli("flow deploy", file)
    cli("add greeter --flow f --now --set who=team")
    cli("tick")
    (run,) = cli.json("runs")
    assert (run["state"], run["wake_at"]) == ("waiting", "2027-03-02T12:00:00Z")
    assert [step["state"] for step in run["steps"]] == ["succeeded", "waiting", "pending"]
    assert run["variables"]["said"]["output"] == "hello team, test: false"
    assert "waiting: until " in cli("flow steps", run["id"]).out


def test_running_a_held_schedule_prompts_for_its_missing_inputs(cli, file):
    file.write_text(flow_of_steps(STEPS[0], head=HEAD) + '[[schedules]]\nname = "s"\ncron = ""')
    assert "f/default/s is held: Cron is not set" in cli("flow deploy", file).err
    assert "--set who=" in cli("run f/default/s", code=2).err
    assert "hello team" in cli("run f/default/s --wait", stdin="team\n", terminal=True).out


def test_a_rule_starts_a_flow_with_the_event(cli, file):
    step = 'run = ["echo", "{event.schedule} {event.kind} {schedule.kind}"]'
    file.write_text(flow_of_steps(step, head='[inputs.event]\ntype = "object"\nrequired = true'))
    cli("flow deploy", file)
    cli("add broken --command false --now")
    cli("notify add --on failed --schedule broken --flow f")
    cli("tick", code=None)
    assert cli("logs", cli.json("runs")[0]["id"]).out == "broken failed once\n"


def test_environments(cli):
    assert cli.json("env add live --protected --var token=hunter2")["var"] == {"token": "***"}
    cli("env add live", code=4)
    cli("env add a/b", code=2)
    cli("env off nowhere", code=3)
    assert "--change-ref" in cli("env off live", code=2).err
    cli("add job --command true --every 1h --env live --change-ref C-1")
    assert cli.json("env off live --change-ref C-2")["off"]
    assert cli.json("show job")["status_reason"] == "environment live is off"
    cli("env edit live --no-protected --var b=2 --change-ref C-3")
    cli("env on live")
    assert cli.json("show job")["status"] == "active"
    assert "hunter2" not in cli("env").out + cli("history").out + cli("history --json").out
    assert cli.json("env list --reveal")[1]["var"] == {"token": "hunter2", "b": "2"}


def test_the_schema_is_printed(cli):
    assert json.loads(cli("flow schema").out)["title"] == "Flow"


def test_a_commands_schedule_loads_no_flow_code():
    script = (
        "import sys; from scheduler_tui.cli.dispatch import run\n"
        "for line in ('add a --now --command true', 'list', 'show a', 'runs --json'):\n"
        "    assert run(line.split()) == 0\n"
        "assert not [name for name in sys.modules if '.model.flows.' in name]\n"
        "assert run(['tick']) == 0 and 'httpx' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
