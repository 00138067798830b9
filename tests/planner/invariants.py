"""What holds in a store after every commit, whatever hosts and people have done."""

from collections import Counter, defaultdict

from scheduler_tui.model.run import UNFINISHED, RunFilter
from scheduler_tui.model.slot import overlap_key, pool_key, pool_of
from scheduler_tui.model.task import leading_task

# Where a task cannot be after one commit, which may hold several moves. None is a task just made.
_NEVER = {
    None: {"retrying", "timed_out"},
    "queued": {"retrying", "timed_out"},
    "running": {"waiting"},
    "retrying": {"queued", "waiting", "succeeded", "missed"},
    "waiting": {"queued", "running", "retrying", "timed_out", "lost", "skipped", "missed"},
}


class Rows:
    """All of a store's queue, at one moment."""

    def __init__(self, store):
        self.runs = {run.id: run for run in store.runs.find(RunFilter())}
        self.tasks = {task.id: task for task in store.tasks.select("")}
        self.attempts = {attempt.id: attempt for attempt in store.attempts.select("")}
        self.sizes = defaultdict(lambda: 1)
        self.sizes.update((pool_key(pool.name), pool.slots) for pool in store.pools.all())
        self.holders = defaultdict(list)
        for key, run_id in store.database.query("SELECT name, run_id FROM slots"):
            self.holders[key].append(run_id)
        self.open_tasks = [task for task in self.tasks.values() if task.finished_at is None]
        self.open_attempts = [each for each in self.attempts.values() if not each.finished_at]


def check_moves(before, rows):
    for run in before.runs.values():
        if run.ended:
            # A retry takes it off the inbox.
            assert vars(rows.runs[run.id]) | {"in_inbox": 0} == vars(run) | {"in_inbox": 0}
    for task in rows.tasks.values():
        was = before.tasks.get(task.id)
        if was and was.finished_at:
            assert task == was
        else:
            assert task.state not in _NEVER[was and was.state], (was, task)
            assert task.attempt <= (was.attempt if was else 0) + 1


def check_tasks(rows):
    unfinished = [run.id for run in rows.runs.values() if not run.ended]
    assert {task.run_id for task in rows.open_tasks} == set(unfinished)
    assert all(run.ended != (run.state in UNFINISHED) for run in rows.runs.values())
    for run in map(rows.runs.get, unfinished):
        task = leading_task([each for each in rows.open_tasks if each.run_id == run.id])
        between_steps = task.state == "queued" and run.started_at
        assert (run.state, run.reason) == ("running" if between_steps else task.state, task.reason)
    for task in rows.open_tasks:
        if task.reason not in ("approval", "items", "flow"):
            assert bool(task.due_at or task.waits_for) != (task.state == "running"), task
    running = [task.id for task in rows.open_tasks if task.reason == "started"]
    assert sorted(attempt.task_id for attempt in rows.open_attempts) == sorted(running)


def check_nothing_twice(rows):
    steps = Counter((task.run_id, task.step, task.item) for task in rows.tasks.values())
    ended_well = (each for each in rows.attempts.values() if each.state == "succeeded")
    successes = Counter((each.run_id, each.step, each.item) for each in ended_well)
    fired = (run for run in rows.runs.values() if run.cause == "schedule")
    occurrences = Counter((run.schedule_id, run.planned_at) for run in fired)
    for counts in (steps, successes, occurrences):
        assert max(counts.values(), default=1) == 1, counts.most_common(1)


def check_slots(before, rows, now):
    for key, holders in rows.holders.items():
        # A pool that was made smaller stops no run, but takes no more in.
        assert len(holders) <= rows.sizes[key] or set(holders) <= set(before.holders.get(key, ()))
        for run in map(rows.runs.get, holders):
            assert not run.ended, run
            assert not (pool_of(key) and run.state in ("waiting", "retrying")), run
    for task in rows.open_tasks:
        run = rows.runs[task.run_id]
        keys = list(filter(None, (overlap_key(run), task.pool and pool_key(task.pool))))
        held = [key for key in keys if run.id in rows.holders.get(key, ())]
        if task.reason == "started":
            assert held == keys, task
        # Once its wait is over, it may be handed its turn.
        if run.state == "waiting" and (run.wake_at is None or run.wake_at > now):
            assert not held, task
        if task.reason == "overlap":
            assert rows.holders.get(task.waits_for) not in (None, [run.id]), task
