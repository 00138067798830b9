import os
import signal

from scheduler_tui.keeper.journal import Journal
from tests.support.keeper import Rig, eventually, is_running


def test_a_timeout_sends_term(tmp_path):
    with Rig(tmp_path, grace=300) as rig:
        ended = rig.run("exec sleep 300", timeout=0.1)
        assert (ended.signal, ended.timed_out, ended.stopped) == (signal.SIGTERM, True, False)
        rig.keeper.close()
        eventually(lambda: not rig.journal.keeper_alive())


def test_a_job_within_its_timeout_is_left_alone(rig):
    ended = rig.run("sleep 0.1", timeout=1e12)
    assert (ended.exit_code, ended.timed_out) == (0, False)


def test_a_timeout_holds_for_a_job_that_floods_its_output(rig):
    assert rig.run("yes", timeout=0.2).timed_out


def test_a_job_that_ignores_term_is_killed_with_its_children(rig):
    attempt = rig.launch('trap "" TERM; sleep 300 & echo $!; wait')
    child = int(eventually(lambda: rig.printed(attempt)))
    rig.journal.request_stop(attempt)
    ended = rig.exited(attempt)
    assert (ended.signal, ended.stopped, ended.timed_out) == (signal.SIGKILL, True, False)
    eventually(lambda: not is_running(child))


def test_a_later_loop_can_stop_a_job_and_a_child_that_outlives_it(rig):
    attempt = rig.launch("""sh -c 'trap "" TERM; echo $$; exec sleep 300' & wait""")
    child = int(eventually(lambda: rig.printed(attempt)))
    rig.keeper.close()
    Journal(rig.folder / "keepers", rig.keeper.name).request_stop(attempt)
    assert rig.exited(attempt).signal == signal.SIGTERM
    eventually(lambda: not is_running(child))


def test_asking_twice_sends_one_term_and_leaves_time_to_clean_up(tmp_path):
    with Rig(tmp_path, grace=300) as rig:
        attempt = rig.launch(
            "exec 2>&-; trap 'echo term' TERM; echo up; until [ -e go ]; do sleep 0.02; done"
        )
        eventually(lambda: rig.printed(attempt))
        rig.journal.request_stop(attempt)
        eventually(lambda: b"term" in rig.printed(attempt))
        rig.journal.request_stop(attempt)
        rig.run("sleep 0.1; touch go")
        assert rig.exited(attempt).stopped
        assert rig.printed(attempt) == b"up\nterm\n"


def test_a_suspended_job_gets_to_act_on_term(tmp_path):
    with Rig(tmp_path, grace=300) as rig:
        attempt = rig.launch("trap 'exit 7' TERM; echo up; while :; do sleep 0.02; done")
        eventually(lambda: rig.printed(attempt))
        os.killpg(rig.started(attempt).pid, signal.SIGSTOP)
        rig.journal.request_stop(attempt)
        assert rig.exited(attempt).exit_code == 7


def test_a_job_stopped_before_its_start_never_starts(rig):
    rig.journal.request_stop(1)
    ended = rig.run("touch ran")
    assert (ended.stopped, ended.exit_code, ended.signal) == (True, None, None)
    assert rig.run("test ! -e ran").exit_code == 0
    assert 1 not in rig.starts
