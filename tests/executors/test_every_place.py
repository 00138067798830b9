"""What holds for a job wherever it runs."""

import json
import shutil

import pytest

from scheduler_tui.keeper.processes import all_pids, is_alive
from scheduler_tui.workspace.runs.output import OutputReader
from tests.support.far import jobs
from tests.support.far.jobs import FAMILY, WAITING
from tests.support.far.relays import arguments_of, kill_relay
from tests.support.keeper import eventually

pytestmark = pytest.mark.databases("sqlite")
ODD = 'it\'s "$(touch hacked)" `id` $HOME $(A) \\n \\ ; | & é 東京\n\tnext\n'


def test_it_gets_its_data_variables_and_input_as_text_and_reports_back(bench, far):
    command = (
        'printf %s "$ODD" > var; printf %s "$DATA_odd" > datum; cat > input; pwd; umask;'
        ' cp "$SCHEDULER_DATA" data;'
        ' echo "$SCHEDULER_NAME $SCHEDULER_ATTEMPT $(echo é)" > /dev/stderr;'
        """ echo '{"counts": {"processed": 3}, "state": {"n": "é"}}' > "$SCHEDULER_OUTPUT";"""
        " printf end"
    )
    run = jobs.run(bench, far, command, var={"ODD": ODD}, data={"odd": ODD}, stdin=ODD + "x")
    assert (run.state, run.exit_code, run.counts) == ("succeeded", 0, {"processed": 3})
    assert bench.output(run) == f"{bench.folder}\n0022\njob 1 é\nend"
    got = [(bench.folder / name).read_text() for name in ("var", "datum", "input")]
    assert got == [ODD, ODD, ODD + "x"]
    assert json.loads((bench.folder / "data").read_text())["odd"] == ODD
    assert not (bench.folder / "hacked").exists()
    assert bench.schedule().state == {"n": "é"}
    (attempt,) = jobs.attempts(bench)
    assert attempt.place
    assert attempt.started_at <= attempt.finished_at
    jobs.until_forgotten(bench, far)


def test_a_script_runs_under_its_own_interpreter(bench, far):
    run = jobs.run(bench, far, "#!/bin/bash\necho ${BASH_VERSION:+bash}; exit 3")
    assert (run.state, run.exit_code, bench.output(run)) == ("failed", 3, "bash\n")


def test_a_folder_that_is_not_there_is_named(bench, far):
    run = jobs.run(bench, far, "true", cwd="/no/such folder")
    assert (run.state, run.reason) == ("failed", "could_not_start")
    assert "/no/such folder" in run.error


def test_four_retries_are_five_attempts_each_with_its_own_result_and_none_left(bench, far):
    command = "echo try $SCHEDULER_ATTEMPT; exit $((10 + SCHEDULER_ATTEMPT))"
    jobs.add(bench, far, command, retries=4, retry_delay="1s")
    for _ in range(5):
        bench.settle(minutes=1)
    attempts = jobs.attempts(bench)
    assert [each.exit_code for each in attempts] == [11, 12, 13, 14, 15]
    assert len({each.via["handle"] for each in attempts}) == 5
    assert all(f"try {number}\n" in bench.output(bench.runs()[0]) for number in range(1, 6))
    assert bench.states() == ["failed"]
    jobs.until_forgotten(bench, far)


def restart_loop(bench):
    bench.restart_loop()


def restart_relay(bench):
    assert kill_relay(bench.loop.folder)


def restart_machine(bench):
    restart_relay(bench)
    bench.restart_loop()
    bench.loop.heartbeat.boot_id = "a later boot"


def replace_disk(bench):
    """As for a container whose store is a server."""
    restart_machine(bench)
    for folder in (bench.loop.folder.relay, bench.loop.folder.keepers):
        shutil.rmtree(folder)


@pytest.mark.parametrize("restart", [restart_loop, restart_relay, restart_machine, replace_disk])
def test_after_a_restart_it_is_found_again_with_one_start_and_all_its_output(bench, far, restart):
    (bench.folder / "vault").write_text("TOKEN=first-secret\n")
    command = f'echo "a $TOKEN"; trap \'echo "z $TOKEN"\' EXIT; {WAITING}'
    jobs.add(bench, far, command, env_command="cat vault")
    jobs.until_printed(bench)
    follower = OutputReader(bench.ws, bench.runs()[0].id)
    followed = b"".join(follower.read())
    restart(bench)
    # The secret that the job has is the one to mask, whatever the vault says by now.
    (bench.folder / "vault").write_text("TOKEN=second-secret\n")
    bench.open_gate()
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, run.exit_code, jobs.lines(bench, "starts")) == ("failed", 7, ["1"])
    assert bench.output(run) == "a ***\nbefore\nafter\nz ***\n"
    assert (followed + b"".join(follower.read())).decode() == bench.output(run)
    jobs.until_forgotten(bench, far)


def test_secrets_are_in_no_argument_list_and_not_left_here(bench, far):
    (bench.folder / "vault").write_text("FROM_VAULT=vault-secret\n")
    secrets = {"var": {"DB_PASSWORD": "typed-secret"}, "env_command": "cat vault"}
    jobs.add(bench, far, f'echo "$DB_PASSWORD $FROM_VAULT"; {WAITING}', **secrets)
    listed = set()

    def has_printed():
        is_running = bench.runs() and "before" in bench.output(bench.runs()[0])
        listed.update(word for pid in all_pids() for word in arguments_of(pid))
        return is_running

    bench.step_until(has_printed)
    assert any("starts" in word for word in listed)
    assert not [word for word in listed if "typed-secret" in word or "vault-secret" in word]
    assert bench.output(bench.runs()[0]) == "*** ***\nbefore\n"
    kept = (path.read_bytes() for path in bench.ws.spool.path.rglob("*") if path.is_file())
    assert not any(b"-secret" in content for content in kept)


def family(bench):
    bench.step_until(lambda: len(jobs.lines(bench, "pids")) == 2)
    return [int(pid) for pid in jobs.lines(bench, "pids")]


def test_a_stop_ends_it_and_its_children(bench, far):
    jobs.add(bench, far, FAMILY)
    pids = family(bench)
    jobs.stop(bench)
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, run.reason) == ("cancelled", "stopped")
    assert "unconfirmed" not in run.error
    assert not any(map(is_alive, pids))
    jobs.until_forgotten(bench, far)


def test_the_far_side_ends_it_at_its_timeout_with_nobody_watching(bench, far):
    jobs.add(bench, far, FAMILY, timeout="2s")
    pids = family(bench)
    kill_relay(bench.loop.folder)
    eventually(lambda: not any(map(is_alive, pids)))
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, run.error) == ("timed_out", "it ran past its timeout of 2s")


def test_a_silent_link_is_noticed_and_the_job_goes_on(bench, far):
    jobs.add(bench, far, WAITING, options={"silence": "3s"})
    jobs.until_printed(bench)
    with far.silent():
        jobs.until_waiting(bench, "cannot reach")
        assert bench.states() == ["running"]
    bench.open_gate()
    bench.settle()
    (run,) = bench.runs()
    assert (run.exit_code, bench.output(run)) == (7, "before\nafter\n")
    assert (jobs.lines(bench, "starts"), jobs.attempts(bench)[0].waits) == (["1"], None)


def test_a_stop_over_a_silent_link_is_unconfirmed_and_carried_out_later(bench, far):
    jobs.add(bench, far, FAMILY, options={"silence": "3s", "patience": "1s"})
    pids = family(bench)
    bench.step_until(lambda: jobs.attempts(bench)[0].started_at)
    with far.silent():
        jobs.stop(bench)
        bench.settle()
        (run,) = bench.runs()
        assert run.state == "cancelled"
        assert "unconfirmed: cannot reach" in run.error
    jobs.until_forgotten(bench, far)
    assert not any(map(is_alive, pids))
