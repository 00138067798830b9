"""What deleting or editing a schedule does to the runs that it already has."""

import pytest

from tests.support.bench import GATED
from tests.support.flows import deploy, flow_of_steps, run_steps

KEEPS = "Run 1 (queued) of job keeps the old settings, unless stopped."


@pytest.fixture
def apply(cli, tmp_path):
    def apply(*lines, flags=""):
        file = tmp_path / "jobs.toml"
        job = '[[schedules]]\nname = "job"\nevery = "1d"\n' if lines else ""
        other = '[[schedules]]\nname = "other"\nevery = "1d"\ncommand = "true"\n'
        file.write_text(other + job + "\n".join(lines))
        return cli(f"apply {flags}", file)

    return apply


def attempts(cli):
    return [(run["state"], run["attempt"]) for run in cli.json("runs")]


@pytest.mark.parametrize("how", ["delete", "undo", "prune"])
def test_a_deletion_between_attempts_ends_the_run_and_its_queue(bench, cli, apply, how):
    apply('command = "false"', "retries = 3", 'overlap = "queue"')
    cli("run job")
    cli("run job")
    bench.settle()
    assert bench.states() == ["retrying", "queued"]
    if how == "prune":
        apply(flags="--prune")
    else:
        cli("delete job" if how == "delete" else "undo")
    bench.settle(hours=1)
    assert attempts(cli) == [("cancelled", 0), ("cancelled", 1)]
    assert cli.json("runs")[1]["error"].startswith("deleted by")


def test_an_attempt_that_fails_after_the_deletion_is_the_last(bench, cli, apply):
    apply(f'command = "{GATED}; false"', "retries = 3", f'cwd = "{bench.folder}"')
    cli("run job")
    bench.step()
    assert "Run 1 (running) of job goes on" in apply(flags="--prune").err
    bench.open_gate()
    bench.settle()
    bench.settle(hours=1)
    assert attempts(cli) == [("failed", 1)]


def test_a_deletion_ends_the_retries_of_a_step(bench, cli):
    run_steps(bench, "run = 'false'\nretries = 3", "run = 'true'")
    cli("delete job")
    bench.settle(hours=1)
    assert attempts(cli) == [("cancelled", 1)]


def test_a_flow_that_has_begun_goes_on_after_a_deletion_without_retries(bench, cli):
    run_steps(bench, "wait_for = '1h'", "run = 'false'\nretries = 3")
    assert "Run 1 is still waiting" in cli("delete job").err
    bench.settle(hours=1)
    assert attempts(cli) == [("failed", 1)]


@pytest.mark.parametrize(
    "line", ["edit job --command new", "edit job --var A=1", "undo", "restore 1"]
)
def test_a_change_names_the_runs_that_keep_the_old_settings(cli, line):
    cli("add job --every 1d --command first")
    assert "old settings" not in cli("edit job --command old").err
    cli("run job")
    assert KEEPS in cli(line).err


def test_a_change_that_no_run_would_notice_names_none(cli):
    cli("add job --every 1d --command old")
    cli("run job")
    assert "old settings" not in cli("edit job --every 2d --description words").err


def test_many_runs_are_counted(cli):
    cli("add job --every 1d --overlap queue --command old")
    for _ in range(7):
        cli("run job")
    assert "5 (queued) and 2 more of job keep the old" in cli("edit job --command new").err


def test_apply_names_them_in_its_plan_too(cli, apply):
    apply('command = "old"')
    cli("run job")
    assert apply('command = "new"', flags="--dry-run --json").json["notes"] == [KEEPS]
    assert KEEPS in apply('command = "new"').err


def test_a_deploy_names_them(ws, cli, tmp_path):
    own = "[[schedules]]\nname = 'job'\nevery = '1d'\ntimeout = '{}'\n"
    deploy(ws, flow_of_steps("run = 'true'") + own.format("1m"), folder=tmp_path)
    cli("run", cli.json("list")[0]["id"])
    (tmp_path / "f.toml").write_text(flow_of_steps("run = 'true'") + own.format("2m"))
    assert "keeps the old settings" in cli("flow deploy", tmp_path / "f.toml").err
