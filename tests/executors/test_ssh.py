"""What is particular to ssh, and what the relay does alike for every far side."""

import fcntl
import os
import shutil
import signal
import subprocess

import pytest

from scheduler_tui.engine.daemon.doctor import examine
from scheduler_tui.engine.daemon.grace import see_jobs_out
from scheduler_tui.engine.monitoring.monitor import Monitor
from scheduler_tui.executors.relay.desk import JOB, Desk
from scheduler_tui.keeper.output import read_tail
from scheduler_tui.keeper.processes import all_pids, is_alive
from scheduler_tui.workspace.reports.stalls.search import find_stalls
from scheduler_tui.workspace.runs.actions import try_out
from tests.support.far import jobs
from tests.support.far.jobs import FAMILY, WAITING
from tests.support.far.relays import arguments_of, kill_relay
from tests.support.flows import run_steps
from tests.support.keeper import eventually

pytestmark = pytest.mark.databases("sqlite")


def with_settings(sshd, folder, **changes):
    (folder / "config").write_text(sshd.settings(**changes))
    return {"config": str(folder / "config")}


def watcher_of(bench):
    script = f"{jobs.attempts(bench)[-1].via['handle']}/watcher"
    pids = [pid for pid in all_pids() if script in arguments_of(pid)]
    return min(pids)


@pytest.mark.databases("sqlite", "postgres")
def test_it_starts_in_the_logins_home_with_nothing_of_this_machine(bench, sshd):
    bench.add(now=True, command='pwd; echo "$HOME [$SCHEDULER_STORE]"', **sshd.fields())
    bench.settle()
    (run,) = bench.runs()
    assert bench.output(run) == f"{sshd.home}\n{sshd.home} []\n"
    assert jobs.attempts(bench)[0].place == "far"
    assert run.cpu_seconds is not None
    jobs.until_forgotten(bench, sshd)


def test_an_unknown_or_changed_host_key_is_never_accepted(bench, sshd, tmp_path):
    unknown, changed = tmp_path / "none", tmp_path / "other"
    changed.write_text(f"far {(sshd.folder / 'key.pub').read_text()}")
    for known in (unknown, changed):
        options = with_settings(sshd, tmp_path, UserKnownHostsFile=known)
        jobs.add(bench, sshd, "touch ran", name=known.name, options=options)
        bench.settle()
        (run,) = bench.runs(known.name)
        assert (run.state, run.reason) == ("failed", "could_not_start")
        assert "its host key is unknown or has changed" in run.error
    assert not unknown.exists()
    assert not (bench.folder / "ran").exists()


def test_a_refused_key_fails_at_once_in_sshs_words(bench, sshd, tmp_path):
    options = with_settings(sshd, tmp_path, IdentityFile=sshd.folder / "host_key")
    assert "Permission denied (publickey)" in jobs.run(bench, sshd, "true", options=options).error


def test_the_loops_agent_and_a_jump_host_are_used(bench, sshd, tmp_path, monkeypatch):
    monkeypatch.setenv("SSH_AUTH_SOCK", str(socket := sshd.folder / "agent"))
    with subprocess.Popen(["ssh-agent", "-Da", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            eventually(socket.exists)
            subprocess.run(["ssh-add", "-q", sshd.folder / "key"], check=True)
            keys = {
                "IdentityFile": "none",
                "IdentitiesOnly": "no",
                "IdentityAgent": "SSH_AUTH_SOCK",
            }
            options = with_settings(sshd, tmp_path, **keys) | {"jump": "gate"}
            before = sshd.wire.connections
            run = jobs.run(bench, sshd, 'echo "[$SSH_AUTH_SOCK]"', options=options)
        finally:
            agent.terminate()
    assert (run.state, bench.output(run)) == ("succeeded", "[]\n")
    assert sshd.wire.connections - before == 2


@pytest.mark.parametrize("via", ["ssh://[::1]", "ssh://[fe80::1%lo]"])
def test_ssh_takes_ipv6_hosts_as_they_are_typed(bench, sshd, via):
    """The rig's configuration leads each of them to its own server."""
    run = jobs.run(bench, sshd, "true", via=via, options={"jump": f"[::1]:{sshd.wire.port},gate"})
    assert (run.state, jobs.attempts(bench)[0].place) == ("succeeded", via[7:-1])


def test_a_jump_host_that_was_stored_unchecked_is_never_read_by_a_shell(
    bench, sshd, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("scheduler_tui.model.fields.via._check_jump", lambda _: None)
    run = jobs.run(bench, sshd, "true", options={"jump": "gate$(cd;touch${IFS}read)"})
    assert not (tmp_path / "read").exists()
    assert "jump must be like" in run.error


def test_a_host_that_is_down_is_waited_for_and_the_run_says_so(bench, sshd, cli):
    jobs.add(bench, sshd, "echo ran")
    with sshd.wire.down():
        jobs.until_waiting(bench, "cannot reach ssh://far")
        assert "cannot reach ssh://far" in cli("why job").out
        assert "cannot reach" in cli.json("logs job")["waits"]
    bench.settle()
    assert (bench.states(), len(jobs.attempts(bench))) == (["succeeded"], 1)
    assert cli.json("logs job").items() >= {"place": "far", "waits": None}.items()


def test_past_its_patience_it_fails_unstarted_and_may_be_retried(bench, sshd):
    with sshd.wire.down():
        jobs.run(bench, sshd, "echo ran", options={"patience": "1s"}, retries=1)
    assert bench.states() == ["retrying"]
    assert "could not start: cannot reach" in jobs.attempts(bench)[0].error
    bench.settle(minutes=1)
    assert bench.states() == ["succeeded"]


def test_a_trial_and_the_doctor_tell_of_a_host_that_is_down(bench, sshd):
    def findings():
        return [(each.status, each.message) for each in examine(bench.ws) if each.name == "via"]

    assert findings() == []
    bench.add(every="1h", **sshd.fields())
    assert findings() == [("ok", "ssh://far would take jobs")]
    with sshd.wire.down():
        ((status, message),) = findings()
        trial = try_out(bench.ws, bench.schedule().spec)
        bench.settle()
    assert (status, message.startswith("ssh://far, for job: it cannot be")) == ("failed", True)
    assert bench.ws.store.runs.get(trial.id).reason == "unreachable"


def test_a_stop_while_the_link_is_down_says_so_and_takes_effect_once_it_is_back(bench, sshd):
    jobs.add(bench, sshd, FAMILY)
    bench.step_until(lambda: len(jobs.lines(bench, "pids")) == 2)
    with sshd.wire.down():
        jobs.stop(bench)
        jobs.until_waiting(bench, "its stop is unconfirmed")
    bench.settle()
    assert bench.states() == ["cancelled"]
    assert "unconfirmed" not in bench.runs()[0].error
    assert not any(is_alive(int(pid)) for pid in jobs.lines(bench, "pids"))


def test_an_unconfirmed_stop_is_taken_up_by_the_next_relay(bench, sshd):
    jobs.add(bench, sshd, FAMILY, options={"patience": "1s"})
    bench.step_until(lambda: len(jobs.lines(bench, "pids")) == 2)
    with sshd.wire.down():
        jobs.stop(bench)
        bench.settle()
        assert "unconfirmed" in bench.runs()[0].error
        assert kill_relay(bench.loop.folder)
    jobs.until_forgotten(bench, sshd)
    assert not any(is_alive(int(pid)) for pid in jobs.lines(bench, "pids"))


def test_a_timeout_while_the_link_is_down_is_unconfirmed_until_it_is_back(bench, sshd):
    jobs.add(bench, sshd, FAMILY, timeout="2s")
    bench.step_until(lambda: jobs.attempts(bench) and jobs.attempts(bench)[0].started_at)
    with sshd.wire.down():
        jobs.until_waiting(bench, "its timeout is unconfirmed")
        eventually(lambda: not any(is_alive(int(pid)) for pid in jobs.lines(bench, "pids")))
    bench.settle()
    assert bench.runs()[0].error == "it ran past its timeout of 2s"


def test_a_loop_that_dies_before_it_hands_over_leaves_one_start(bench, sshd, monkeypatch):
    jobs.add(bench, sshd, "echo $SCHEDULER_ATTEMPT >> starts")
    with monkeypatch.context() as patch:
        patch.setattr(Monitor, "send_elsewhere", lambda *_: None)
        bench.step()
    bench.restart_loop()
    bench.settle()
    assert (bench.states(), jobs.lines(bench, "starts")) == (["succeeded"], ["1"])
    assert len(bench.events("recovered")) == 1


@pytest.mark.parametrize("has_folder", [True, False])
def test_a_relay_that_dies_as_it_starts_one_runs_it_again_only_on_proof(bench, sshd, has_folder):
    jobs.add(bench, sshd, "echo $SCHEDULER_ATTEMPT >> starts")
    with sshd.wire.down():
        jobs.until_waiting(bench, "cannot reach")
        kill_relay(bench.loop.folder)
    handle = jobs.attempts(bench)[0].via["handle"]
    Desk(bench.loop.folder.relay).remove(handle, JOB)
    if has_folder:
        (sshd.home / ".local/state/scheduler-jobs" / handle).mkdir(parents=True)
    bench.settle()
    wanted = (["succeeded"], ["1"]) if has_folder else (["lost"], [])
    assert (bench.states(), jobs.lines(bench, "starts")) == wanted


def test_a_job_whose_watcher_is_killed_is_lost_and_not_started_again(bench, sshd):
    jobs.add(bench, sshd, WAITING, retries=3)
    jobs.until_printed(bench)
    os.kill(watcher_of(bench), signal.SIGKILL)
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, jobs.lines(bench, "starts")) == ("lost", ["1"])
    assert "far restarted, or the shell that watched it there was killed" in run.error


def test_a_job_that_the_far_sides_shutdown_ends_says_so(bench, sshd):
    jobs.add(bench, sshd, "trap 'exit 0' TERM; echo before; sleep 600 & wait")
    jobs.until_printed(bench)
    os.kill(watcher_of(bench), signal.SIGTERM)
    bench.settle()
    assert (bench.runs()[0].state, bench.runs()[0].reason) == ("failed", "interrupted")


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_teammates_job_waits_for_a_loop_with_their_keys(bench, sshd, is_stopped):
    jobs.add(bench, sshd, WAITING)
    jobs.until_printed(bench)
    kill_relay(folder := bench.loop.folder)
    bench.restart_loop()
    theirs = folder.relay.rename(folder.path / "relay-54321")
    jobs.until_waiting(bench, "only a loop of theirs can follow it")
    if is_stopped:
        jobs.stop(bench)
        bench.settle()
        assert "unconfirmed: a teammate's loop" in bench.runs()[0].error
    assert not kill_relay(folder)
    bench.restart_loop()
    shutil.rmtree(folder.relay)
    theirs.rename(folder.relay)
    if not is_stopped:
        bench.open_gate()
    bench.settle()
    jobs.until_forgotten(bench, sshd)
    assert bench.runs()[0].exit_code == (None if is_stopped else 7)
    assert jobs.lines(bench, "starts") == ["1"]


def test_this_machines_shutdown_leaves_it_running(bench, sshd):
    jobs.add(bench, sshd, WAITING)
    jobs.until_printed(bench)
    see_jobs_out(bench.loop, bench.step, 0)
    bench.restart_loop()
    bench.open_gate()
    bench.settle()
    assert bench.runs()[0].exit_code == 7


def test_a_process_that_it_leaves_behind_holds_nothing_up_and_lives_on(bench, sshd):
    command = "(while [ ! -e gate ]; do sleep 0.05; done; echo late; touch lived) & echo done"
    run = jobs.run(bench, sshd, command)
    assert (run.state, bench.output(run)) == ("succeeded", "done\n")
    bench.open_gate()
    eventually((bench.folder / "lived").exists)


def test_of_a_flood_the_head_and_the_tail_are_kept_and_masked(bench, sshd):
    command = 'echo first; yes "$A_TOKEN and more" | head -c 60000000; echo; echo "last $A_TOKEN"'
    run = jobs.run(bench, sshd, command, var={"A_TOKEN": "flood-secret"})
    output = bench.output(run)
    assert output.startswith("first\n*** and more\n")
    assert read_tail(bench.ws.spool.output_path(jobs.attempts(bench)[0].id), 9) == b"last ***\n"
    assert len(output) < (bench.ws.settings.output_mib + 1) << 20
    assert "secret" not in output


def test_a_failing_env_command_keeps_it_from_starting(bench, sshd):
    run = jobs.run(bench, sshd, "touch ran", env_command="echo sealed >&2; exit 2")
    assert (run.reason, (bench.folder / "ran").exists()) == ("env_command", False)
    assert "sealed" in run.error


@pytest.mark.databases("sqlite", "postgres")
def test_one_step_covers_many_servers_and_hands_on_their_output(bench, sshd):
    options = f'via_option = {{config = "{sshd.config}"}}'
    run = run_steps(
        bench,
        f'for_each = ["a", "b", "c"]\nvia = "ssh://{{item}}"\n{options}\n'
        'run = "echo $DATA_item $(pwd)"\nsave_as = "got"',
        'run = ["echo", "{got.2.output}"]',
    )
    assert run.state == "succeeded"
    assert [each.place for each in jobs.attempts(bench)] == ["a", "b", "c", None]
    assert bench.output(run).endswith(f"c {sshd.home}\n")


def test_many_jobs_share_one_connection_and_take_no_room_from_local_ones(bench, sshd):
    before = sshd.wire.connections
    for number in range(6):
        jobs.add(
            bench, sshd, "echo x >> starts; while [ ! -e gate ]; do sleep 0.1; done", f"j{number}"
        )
    bench.step_until(lambda: len(jobs.lines(bench, "starts")) == 6)
    assert bench.loop.room == bench.ws.settings.max_running
    bench.open_gate()
    bench.settle()
    assert (bench.states(None), sshd.wire.connections - before) == (["succeeded"] * 6, 1)


@pytest.mark.parametrize("shell", ["bash", "busybox", "mksh"])
def test_other_shells_serve_as_well(bench, sshd, shell, tmp_path):
    if not (program := shutil.which(shell)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{shell} is not installed")
    # With only these programs, and so without setsid, unless the shell brings its own.
    (bin_ := tmp_path / "bin").mkdir()
    (bin_ / "sh").symlink_to(program)
    utilities = ("awk", "cat", "date", "dd", "ls", "mkdir", "mkfifo", "printf", "rm", "sleep")
    for name in (*utilities, "timeout"):
        (bin_ / name).symlink_to(shutil.which(name))
    config = with_settings(sshd, tmp_path, SetEnv=f"FAR_PATH={bin_}")
    odd = "a\\n'b' é\n"
    command = f'printf %s "$DATA_x"; {FAMILY}'
    jobs.add(bench, sshd, command, options=config, data={"x": odd})
    bench.step_until(lambda: len(jobs.lines(bench, "pids")) == 2)
    assert os.path.samefile(f"/proc/{watcher_of(bench)}/exe", program)
    jobs.stop(bench)
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, bench.output(run)[: len(odd)]) == ("cancelled", odd)
    assert not any(is_alive(int(pid)) for pid in jobs.lines(bench, "pids"))


def test_a_proxys_own_complaint_is_passed_on(bench, sshd, tmp_path):
    options = with_settings(sshd, tmp_path, ProxyCommand="sh -c 'echo the gate is shut >&2'")
    run = jobs.run(bench, sshd, "true", options=options | {"patience": "1s"})
    assert run.error.endswith("the gate is shut")


@pytest.mark.databases("sqlite", "postgres")
def test_a_long_job_is_no_stall_until_its_far_side_stops_answering(bench, sshd):
    def stalls_after(**span):
        bench.clock.advance(**span)
        bench.step()
        return [(each.cause, each.needs_action) for each in find_stalls(bench.ws).found]

    jobs.add(bench, sshd, WAITING)
    jobs.until_printed(bench)
    with bench.loop.folder.loop_lock.path.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert stalls_after(minutes=5) == []
        with sshd.wire.down():
            jobs.until_waiting(bench, "cannot reach")
            assert stalls_after(minutes=5) == [("far_side", False)]
            assert stalls_after(minutes=10) == [("far_side", True)]
