import json
import os
import pwd

import pytest


def environment_of(bench, **typed):
    bench.add(now=True, command="env -0 > env; cp $SCHEDULER_DATA data", **typed)
    bench.settle()
    pairs = (bench.folder / "env").read_text().split("\0")[:-1]
    return dict(pair.split("=", 1) for pair in pairs)


@pytest.mark.smoke
def test_a_job_sees_its_own_environment_and_nothing_of_the_loops(bench, monkeypatch):
    monkeypatch.setenv("LEAK", "1")
    (bench.folder / ".env").write_bytes(b"\xef\xbb\xbfTOKEN=s3cret\r\n")
    seen = environment_of(bench, var=["REGION=eu"], env_file=".env")
    account = pwd.getpwuid(os.geteuid())
    expected = {
        "HOME": account.pw_dir,
        "USER": account.pw_name,
        "LOGNAME": account.pw_name,
        "SHELL": "/bin/sh",
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "REGION": "eu",
        "TOKEN": "s3cret",
        "SCHEDULER_RUN_ID": "1",
        "SCHEDULER_NAME": "job",
        "SCHEDULER_ATTEMPT": "1",
        "SCHEDULER_ENVIRONMENT": "default",
        "SCHEDULER_PLANNED_AT": "2027-03-01T12:00:00Z",
        "SCHEDULER_LAST_SUCCESS_AT": "",
        **bench.ws.reach,
    }
    assert {name: seen[name] for name in expected} == expected
    assert "LEAK" not in seen


def test_data_stays_data(bench):
    data = {
        "text": "'; touch pwned #$(touch pwned)\nline",
        "user": {"id": 7, "new": True},
        "a b": 1,
        "x_y": 1,
        "x": {"y": 2},
        "big": "x" * 130_000,
        "list": [1],
    }
    seen = environment_of(bench, data=data)
    own = {k: v for k, v in seen.items() if k.startswith("DATA_") and "schedule" not in k}
    assert own == {"DATA_text": data["text"], "DATA_user_id": "7", "DATA_user_new": "true"}
    in_file = json.loads((bench.folder / "data").read_text())
    assert (in_file.pop("schedule")["name"], in_file.pop("state"), in_file) == ("job", {}, data)
    assert not (bench.folder / "pwned").exists()


def test_counts_show_and_state_reaches_the_next_run_only_from_a_success(bench):
    report = '{"counts": {"matched": 3, "failed": 1}, "state": {"cursor": %s}}'
    bench.add(
        every="1m",
        command=f'echo "$DATA_state_cursor|$SCHEDULER_LAST_SUCCESS_AT";'
        f" printf '{report}' $SCHEDULER_RUN_ID > $SCHEDULER_OUTPUT; test $SCHEDULER_RUN_ID != 2",
    )
    for _ in range(3):
        bench.settle(minutes=1)
    runs = bench.runs()
    assert [bench.output(run) for run in runs] == ["|\n", *["1|2027-03-01T12:01:00Z\n"] * 2]
    assert runs[1].counts == {"matched": 3, "failed": 1}


@pytest.mark.parametrize("written", ["oops", "[1]", '{"state": 1}', '{"counts": {"failed": "x"}}'])
def test_a_report_that_cannot_be_read_fails_the_run_and_says_why(bench, written):
    bench.add(now=True, command='cat > "$SCHEDULER_OUTPUT"', stdin=written)
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, run.exit_code) == ("failed", 0)
    assert run.error.startswith("SCHEDULER_OUTPUT")


def test_two_hundred_jobs_at_once_each_record_their_exit_code(bench):
    with bench.ws.transaction():
        for number in range(200):
            bench.add(f"job{number}", now=True, command="exit 3")
    bench.settle()
    assert [run.exit_code for run in bench.runs(None)] == [3] * 200


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ({"cwd": "/no/folder"}, "/no/folder"),
        ({"shell": "/no/shell"}, "/no/shell"),
        ({"env_file": "/no/env"}, "/no/env"),
    ],
)
def test_what_is_missing_fails_only_that_run(bench, typed, named):
    bench.add("broken", now=True, **typed)
    bench.add(now=True)
    bench.settle()
    assert bench.states(None) == ["failed", "succeeded"]
    assert named in bench.runs("broken")[0].error


def test_output_past_the_cap_keeps_head_and_tail_and_says_so(bench):
    bench.ws.settings = type(bench.ws.settings)(output_mib=1)
    megabyte = "head -c 1000000 /dev/zero | tr '\\0' x"
    bench.add(now=True, command=f"echo first; {megabyte}; {megabyte} >&2; echo last")
    bench.settle()
    output = bench.output(bench.runs()[0])
    assert output.startswith("first\n")
    assert output.endswith("xlast\n")
    assert "bytes of output were not kept" in output
    # A copy that was made while the job printed keeps whole the piece in which the tail begins.
    assert len(output) < 2**20 + 100 + (2**18 if bench.ws.store.is_server else 0)


def test_the_stores_copy_drops_each_piece_that_lies_between_head_and_tail(bench):
    bench.add(now=True, command="true")
    bench.settle()
    (attempt,) = bench.ws.store.attempts.of_run(bench.runs()[0].id)
    output = bench.ws.store.output
    for piece in [(0, b"head"), (4, b"ab"), (6, b"cde"), (9, b"ft"), (11, b"ail")]:
        output.keep({attempt.id: [piece]}, 8)
    assert output.whole([attempt.id])[attempt.id] == [(0, b"head"), (9, b"ft"), (11, b"ail")]


def test_output_that_found_no_room_is_owned_up_to(bench):
    bench.add(now=True, command="echo hello")
    bench.settle()
    (run,) = bench.runs()
    (attempt,) = bench.ws.store.attempts.of_run(run.id)
    bench.ws.store.attempts.update(attempt, output_bytes=2006)
    assert bench.output(run) == "hello\n--- the last 2,000 bytes of output could not be kept ---\n"


def test_output_that_is_not_there_at_all_may_never_have_been_copied(bench):
    bench.add(now=True, command="true")
    bench.settle()
    (run,) = bench.runs()
    (attempt,) = bench.ws.store.attempts.of_run(run.id)
    bench.ws.store.attempts.update(attempt, output_bytes=6)
    assert "all 6 bytes of output are missing" in bench.output(run)


def test_an_error_is_stored_without_the_credentials_in_it(bench):
    report = '{"counts": {"failed": "https://me:hunter2@example.org"}}'
    bench.add(now=True, command='cat > "$SCHEDULER_OUTPUT"', stdin=report)
    bench.settle()
    (run,) = bench.runs()
    (attempt,) = bench.ws.store.attempts.of_run(run.id)
    assert "https://***@example.org" in run.error
    assert attempt.error == run.error
