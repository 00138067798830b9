"""What a job is given and what is recorded of it, started directly and through the launcher."""

import os
import signal
import stat
import sys
import time

import pytest

from scheduler_tui.keeper import server
from scheduler_tui.keeper.job import Job
from tests.support.keeper import Rig, eventually, is_running, shell_job


@pytest.fixture(params=["direct", "launcher"])
def route(request):
    return {} if request.param == "direct" else {"env_file": os.devnull}


def test_exit_codes_and_signals_are_recorded(rig, route):
    before = time.time()
    ended = rig.run("exit 3", **route)
    assert (ended.exit_code, ended.signal, ended.start_error) == (3, None, None)
    assert before <= rig.starts[ended.attempt].at <= ended.at <= time.time()
    killed = rig.run("kill -9 $$", **route)
    assert (killed.exit_code, killed.signal, killed.stopped) == (None, 9, False)
    unknown = rig.run("no-such-program", **route)
    assert (unknown.exit_code, unknown.start_error) == (127, None)


def test_200_jobs_at_once_start_in_order_and_each_records_its_code(rig):
    rig.keeper.launch([shell_job(rig.folder, n, "sleep 0.2; exit 3") for n in range(200)])
    assert [rig.exited(n).exit_code for n in range(200)] == [3] * 200
    assert list(rig.starts) == list(range(200))


def test_the_environment_is_exactly_the_jobs_own(tmp_path, monkeypatch, route):
    monkeypatch.setenv("LEAK", "1")
    monkeypatch.setenv("PATH", "/nowhere")
    with Rig(tmp_path) as rig:
        env = {"PATH": "/usr/bin:/bin", "WORD": "é \"'$x"}
        lines = rig.output_of("", argv=["env"], env=env, **route).splitlines()
    seen = dict(line.split("=", 1) for line in lines)
    assert seen.pop("SCHEDULER_DATA") != seen.pop("SCHEDULER_OUTPUT")
    assert seen == env


def test_folder_umask_and_process_group(tmp_path, route):
    previous = os.umask(0o077)
    with Rig(tmp_path) as rig:
        os.umask(previous)
        assert rig.output_of("pwd -P; umask", **route).split() == [str(tmp_path), "0022"]
        pid = rig.started(rig.launch("sleep 300", **route)).pid
        assert os.getpgid(pid) == pid
        assert os.getsid(pid) == pid


@pytest.mark.parametrize("name", ["HUP", "INT", "TERM", "PIPE", "XFSZ", "USR1"])
def test_signals_have_their_default_effect(tmp_path, route, name):
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1, signal.SIGCHLD})
    with Rig(tmp_path) as rig:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        ended = rig.run(f"ulimit -c 0; kill -{name} $$", **route)
    assert ended.signal == signal.Signals[f"SIG{name}"]


def test_no_descriptor_is_inherited(rig, route):
    rig.launch("sleep 300", stdin="held")
    script = "import os; print([n for n in range(64) if os.path.exists(f'/dev/fd/{n}')])"
    assert rig.output_of("", argv=[sys.executable, "-c", script], **route) == "[0, 1, 2]\n"


def test_standard_input_is_empty_or_the_given_text(rig, route):
    assert rig.output_of("cat; echo end", **route) == "end\n"
    rig.launch("sleep 300", stdin="unread" * 500_000, **route)
    assert rig.output_of("wc -c", stdin="é" * 1_000_000, **route).strip() == "2000000"


def test_data_goes_in_and_a_result_comes_out_and_both_files_go(rig, route):
    data = '{"a": "é\\n\u2028"}\n\x00\t'
    command = 'ls -l "$SCHEDULER_DATA"; cat "$SCHEDULER_DATA" > "$SCHEDULER_OUTPUT"'
    ended = rig.run(command, data=data, **route)
    assert ended.result == data
    assert rig.printed(ended.attempt).startswith(b"-rw-------")
    assert sorted(os.listdir(rig.home)) == ["journal", "lock", "log", "stop"]


@pytest.mark.parametrize("make", ["true", "mkfifo", "mkdir", "ln -s /etc/passwd"])
def test_only_a_regular_file_is_a_result(rig, make):
    ended = rig.run(f'{make} "$SCHEDULER_OUTPUT"')
    assert (ended.exit_code, ended.result) == (0, None)


def test_a_huge_result_is_cut(rig):
    assert rig.run('yes | head -c 3000000 > "$SCHEDULER_OUTPUT"').result == "y\n" * (1 << 20)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cwd": "/no/such"}, "cannot enter the folder /no/such: No such file or directory"),
        ({"argv": ["/no/shell"]}, "cannot run /no/shell: No such file or directory"),
        ({"argv": ["/etc/passwd"]}, "cannot run /etc/passwd: Permission denied"),
        ({"argv": ["sh"], "env": {"PATH": "/no"}}, "cannot run sh: it is not on the job's PATH"),
        ({"argv": ["/bin/sh", "\0"]}, "null byte"),
        ({"argv": ["/bin/sh", "x" * 3_000_000]}, "Argument list too long"),
    ],
)
def test_a_job_that_cannot_start_says_why_and_harms_no_other(rig, route, changes, words):
    ended = rig.run("true", **changes, **route)
    assert words in ended.start_error
    assert (ended.exit_code, ended.signal) == (None, None)
    assert rig.run("true").exit_code == 0


def test_both_outputs_are_kept_in_order_byte_for_byte(rig):
    ended = rig.run(r"echo a; echo b >/dev/stderr; printf '\377\0\303'; sleep 0.1; printf '\251'")
    assert rig.printed(ended.attempt) == b"a\nb\n\xff\0\xc3\xa9"
    assert ended.output_bytes == 8


def test_a_silent_job_leaves_no_output_file(rig):
    assert rig.run("true").output_bytes == 0
    assert not (rig.folder / "output").exists()


def test_long_output_without_line_ends_is_capped(rig):
    command = "head -c 1000000 /dev/zero; head -c 1000000 /dev/zero >&2; printf end"
    ended = rig.run(command, output_limit=1000)
    assert ended.output_bytes == 2_000_003
    assert rig.printed(ended.attempt) == bytes(497) + b"end"


def test_a_job_that_closes_its_output_runs_to_its_end(rig):
    assert rig.run("exec >&- 2>&-; sleep 0.3; exit 4").exit_code == 4


def test_a_run_ends_with_its_shell_and_what_it_left_behind_can_still_print(rig):
    behind = "until [ -e go ]; do sleep 0.02; done; echo late; echo late; touch lived"
    try:
        assert rig.output_of(f"({behind}) & echo done") == "done\n"
        rig.keeper.close()
        eventually(lambda: not is_running(rig.keeper.pid))
    finally:
        (rig.folder / "go").touch()
    eventually((rig.folder / "lived").exists)
    assert rig.printed(1) == b"done\n"


@pytest.mark.parametrize(
    ("store", "folder", "file"),
    [(0o700, 0o700, 0o600), (0o755, 0o750, 0o640), (0o770, 0o770, 0o660), (0o777, 0o700, 0o600)],
)
def test_files_are_open_to_the_group_only_if_their_folder_is(tmp_path, store, folder, file):
    tmp_path.chmod(store)
    with Rig(tmp_path) as rig:
        rig.run("seq 100", output_limit=10)
        modes = {(p.is_dir(), stat.S_IMODE(p.stat().st_mode)) for p in tmp_path.rglob("*")}
    assert modes == {(True, folder), (False, file)}


def test_the_keeper_fills_in_each_field_that_an_older_loop_leaves_out():
    assert Job._field_defaults == server._LATER_FIELDS
