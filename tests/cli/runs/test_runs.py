import signal

import pytest

from tests.support.bench import GATED
from tests.support.keeper import eventually

NOISY = r"printf 'a\033[31mb\033]0;title\007\377\000\tc\r\nend'"


def test_run_waits_with_no_loop_and_streams_the_output(cli, bench):
    bench.add(every="1h", command='echo "$DATA_region"; echo oops >&2', off=True)
    result = cli("run job --set region=eu --wait")
    assert result.out == "eu\noops\n"
    assert "Run 1 of job succeeded" in result.err
    assert cli.json("show job")["data"] == {}


def test_a_failed_run_exits_1_and_json_is_all_that_is_printed(cli, bench):
    bench.add(every="1h", command="echo noise; exit 3")
    run = cli.json("run job --wait", code=1)
    assert (run["schedule"], run["state"], run["exit_code"]) == ("job", "failed", 3)
    assert cli.json("runs") == [run]
    assert cli.json("logs job") == run | {"output": "noise\n"}


def test_last_run_is_the_latest_that_started(cli, bench, clock):
    bench.add(every="1h")
    done = cli.json("run job --wait")
    clock.advance(minutes=5)
    queued = cli("run job")
    assert ("is queued" in queued.out, "no loop is running" in queued.err) == (True, True)
    assert "was skipped: run 2 was still going" in cli("run job --wait", code=1).err
    shown = cli.json("show job")
    assert (shown["last_run"], shown["last_run_id"]) == (done["started_at"], done["id"])
    assert shown["last_run_state"] == "succeeded"


def test_logs_are_raw_in_a_pipe_and_safe_on_a_terminal(cli, bench):
    bench.add(every="1h", command=NOISY)
    assert "has not run yet" in cli("logs job", code=3).err
    cli("run job --wait")
    assert cli("logs 1").raw == b"a\x1b[31mb\x1b]0;title\x07\xff\x00\tc\r\nend"
    assert cli("logs job --follow", terminal=True).out == "ab\ufffd\\x00    c\nend\n"


def test_tick_runs_what_is_due_and_is_otherwise_silent(cli, bench, clock):
    bench.add("good", every="1h")
    bench.add("bad", every="1h", command="false")
    quiet = cli("tick")
    assert quiet.out + quiet.err == ""
    clock.advance(hours=1)
    cli("tick --limit many", code=2)
    ran = {run["schedule"]: run["state"] for run in cli.json("tick")}
    assert ran == {"good": "succeeded", "bad": "failed"}
    assert [run["schedule"] for run in cli.json("runs --state failed,timed-out")] == ["bad"]
    assert [run["state"] for run in cli.json("runs good --since '1 hour ago'")] == ["succeeded"]
    assert len(cli.json("runs --search GOOD --env default")) == 1


def test_tick_takes_runs_for_its_labels(cli, bench):
    bench.add(now=True, host="gpu")
    cli("tick")
    assert bench.states() == ["queued"]
    cli("tick --host big --label gpu")
    assert [(run.state, run.host) for run in bench.runs()] == [("succeeded", "big")]


def test_retry_uses_the_mended_command(cli, bench):
    bench.add(every="1h", command="false")
    failed = cli.json("run job --wait", code=1)
    cli("edit job --command 'echo mended'")
    assert cli("retry --wait", failed["id"]).out == "mended\n"
    again = cli.json("runs")[0]
    assert (again["parent_run"], again["planned_at"]) == (failed["id"], failed["planned_at"])
    assert "has not failed" in cli("retry", again["id"], code=4).err


def test_resume_cuts_the_delay_before_another_attempt(cli, bench):
    bench.add(now=True, command="test $SCHEDULER_ATTEMPT = 2", retries=1, retry_delay="1h")
    bench.step_until(lambda: bench.states() == ["retrying"])
    bench.restart_loop()
    assert cli.json("resume 1 --wait")["attempt"] == 2
    assert "is not waiting" in cli("resume 1", code=4).err


def test_stop_works_with_no_loop_and_asks_on_a_terminal(cli, bench):
    bench.add(now=True, command=GATED)
    bench.step_until(lambda: bench.runs() and bench.runs()[0].pid)
    bench.restart_loop()
    assert "Stop run 1 of job?" in cli("stop 1", terminal=True, stdin="n\n", code=1).err
    assert bench.runs()[0].stop_reason is None
    assert cli.json("stop 1")["state"] == "cancelled"
    assert "already ended" in cli("stop 1", code=4).err


def test_backfill(cli, bench):
    bench.add(cron="0 9 * * *", command="echo $SCHEDULER_PLANNED_AT")
    made = cli.json("backfill job --from 2027-02-25 --to friday")
    assert [run["planned_at"][:10] for run in made] == ["2027-02-26", "2027-02-25"]
    cli("tick")
    assert cli("logs", made[-1]["id"]).out == "2027-02-25T09:00:00Z\n"
    assert "--to:" in cli("backfill job --from 2027-02-25 --to 2027-02-01", code=2).err


def test_a_larger_pool_lets_waiting_runs_start(cli, bench):
    for name in "abc":
        bench.add(name, now=True, command=GATED, pool="db")
    bench.step_until(lambda: bench.states(None).count("running") == 1)
    assert cli.json("pool") == [
        {"name": "db", "slots": 1, "in_use": 1, "waiting": 2, "schedules": 0}
    ]
    assert "waits for pool db" in cli("runs").out
    assert cli.json("pool set db 2 --reason more")["waiting"] == 1
    bench.step_until(lambda: bench.states(None).count("running") == 2)
    cli("pool set db 2")
    change, earlier = cli.json("history -n 2")
    assert (change["schedule"], change["after"]) == ("pool db", {"slots": 2})
    assert earlier["action"] == "create"
    assert "slots:" in cli("pool set db 0", code=2).err


@pytest.mark.databases("sqlite")
def test_ctrl_c_leaves_the_run_going_and_logs_can_follow_it(cli, bench):
    bench.add(every="1h", command=f"echo started; {GATED}; echo done")
    with cli.start("run job --wait") as waiting:
        assert waiting.stdout.readline() == b"started\n"
        waiting.send_signal(signal.SIGINT)
        said = waiting.stderr.read().decode()
    assert (waiting.returncode, said.strip()) == (130, "Run 1 goes on; `scheduler stop 1` ends it.")
    with cli.start("logs job --follow") as following:
        assert following.stdout.readline() == b"started\n"
        bench.open_gate()
        assert following.stdout.read() == b"done\n"
    assert following.returncode == 0
    eventually(lambda: bench.states() == ["succeeded"])
