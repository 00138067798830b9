"""A job with a lease does not outlive it, whatever becomes of the loop or the keeper."""

import os
import signal

import psutil

from scheduler_tui.keeper.leases import lease_clock
from scheduler_tui.keeper.sessions import groups_in, kill
from tests.support.keeper import eventually, is_running

# Its first process gives way to TERM. Another, in a group of its own, does not.
STUBBORN = "set -m; (trap '' TERM; touch ready; exec sleep 120) & wait"


def lease(seconds, grace=0.2):
    return lease_clock() + seconds, grace


def start_stubborn(rig, seconds, grace=0.2):
    attempt = rig.launch("", argv=["bash", "-c", STUBBORN], lease=lease(seconds, grace))
    session = rig.started(attempt).pid
    eventually((rig.folder / "ready").exists)
    return attempt, session


def is_gone(session):
    return not groups_in([session])[session]


def guards(rig):
    children = psutil.Process(rig.keeper.pid).children()
    jobs = {each.pid for each in rig.look().starts.values()}
    return [each.pid for each in children if each.pid not in jobs and is_running(each.pid)]


def test_it_is_asked_to_end_and_then_killed_with_no_loop(rig):
    # The guard's KILL must not overtake the keeper's TERM on a busy machine.
    attempt, session = start_stubborn(rig, 1.5, grace=5)
    rig.keeper.close()
    ended = rig.exited(attempt)
    assert (ended.cut_off, ended.stopped, ended.signal) == (True, False, signal.SIGTERM)
    eventually(lambda: is_gone(session) and not rig.journal.keeper_alive())


def test_a_renewal_keeps_it_going(rig):
    same = lease(1.5)
    kept, left = (rig.launch("exec sleep 120", lease=same) for _ in range(2))
    rig.started(left)
    rig.journal.renew(kept, lease_clock() + 120)
    assert rig.exited(left).cut_off
    eventually(lambda: lease_clock() > sum(same) + 0.3)
    assert is_running(rig.started(kept).pid)


def test_a_renewal_that_comes_too_late_does_not(rig):
    command = "trap 'touch asked' TERM; while :; do sleep 0.02; done"
    attempt = rig.launch(command, lease=lease(1, grace=0.5))
    eventually((rig.folder / "asked").exists)
    os.kill(rig.keeper.pid, signal.SIGSTOP)
    rig.journal.renew(attempt, lease_clock() + 120)
    os.kill(rig.keeper.pid, signal.SIGCONT)
    ended = rig.exited(attempt)
    assert (ended.cut_off, ended.signal) == (True, signal.SIGKILL)


def test_one_that_is_launched_after_its_lease_never_starts(rig):
    ended = rig.run("touch started", lease=lease(0))
    assert (ended.cut_off, ended.exit_code, ended.signal) == (True, None, None)
    assert ended.attempt not in rig.starts


def test_it_dies_with_its_keeper_and_other_jobs_do_not(rig):
    plain = rig.started(rig.launch("exec sleep 120")).pid
    assert guards(rig) == []
    _, session = start_stubborn(rig, 120)
    (guard,) = guards(rig)
    os.kill(rig.keeper.pid, signal.SIGKILL)
    eventually(lambda: is_gone(session) and not is_running(guard))
    assert is_running(plain)


def test_it_is_killed_while_its_keeper_is_frozen(rig):
    attempt, session = start_stubborn(rig, 1.5)
    os.kill(rig.keeper.pid, signal.SIGSTOP)
    eventually(lambda: is_gone(session))
    os.kill(rig.keeper.pid, signal.SIGCONT)
    assert rig.exited(attempt).cut_off


def test_a_guard_that_is_killed_is_replaced(rig):
    _, session = start_stubborn(rig, 120)
    (first,) = guards(rig)
    os.kill(first, signal.SIGKILL)
    eventually(lambda: set(guards(rig)) - {first})
    # Once this has run, the keeper has told the new one of the job.
    rig.run("true")
    os.kill(rig.keeper.pid, signal.SIGKILL)
    eventually(lambda: is_gone(session))


def test_what_a_job_leaves_behind_after_its_own_end_is_left_alone(rig):
    ended = rig.run("sleep 120 >/dev/null 2>&1 &", lease=lease(120))
    session, (guard,) = rig.starts[ended.attempt].pid, guards(rig)
    rig.keeper.close()
    eventually(lambda: not is_running(guard))
    assert (ended.exit_code, ended.cut_off, is_gone(session)) == (0, False, False)
    kill([session])


def test_a_program_that_is_missing_fails_as_it_would_without_one(rig):
    (rig.folder / "tool").write_text("#!/no/such/shell\n")
    (rig.folder / "tool").chmod(0o755)
    plain, leased = (rig.run("", argv=["./tool"], lease=each) for each in (None, lease(120)))
    assert leased.start_error == plain.start_error is not None
