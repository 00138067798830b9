"""Driving the loop for a while only: `tick`, and waiting for one run where no loop is running.

The lock is taken for each step and given back, so that the waiting holds up no other loop.
"""

import select
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from scheduler_tui.engine.daemon.maintenance import start_sender
from scheduler_tui.engine.daemon.pruner import Pruner
from scheduler_tui.engine.daemon.wait import is_left_to_hosts, needs_a_host, where_it_starts
from scheduler_tui.engine.loop import Loop
from scheduler_tui.engine.peers import require_may_serve, require_may_start_jobs
from scheduler_tui.engine.triggers.requests import answer_requests
from scheduler_tui.engine.zone_updates import ZoneUpdates
from scheduler_tui.errors import NotFound, SchedulerError, WriteRefused
from scheduler_tui.model.plans.passes import Scope
from scheduler_tui.model.run import UNDER_WAY, Run, RunFilter
from scheduler_tui.model.task import Task
from scheduler_tui.workspace.access import is_shared
from scheduler_tui.workspace.flows.progress import outermost_run
from scheduler_tui.workspace.loops import is_drained, loop_is_running
from scheduler_tui.workspace.runs.queue import ahead_of
from scheduler_tui.workspace.workspace import Workspace

_POLL = 0.05


def tick(ws: Workspace, host: str, labels: tuple[str, ...] = ()) -> list[Run]:
    """Processes all that is due now, and returns those runs once they have ended or paused."""
    require_may_serve(ws)
    loop = Loop(ws, host, "tick", labels)
    targets = loop.heartbeat.targets
    if ws.store.triggers.watching(targets):
        from scheduler_tui.engine.triggers.watcher import look_once

        look_once(ws, host, targets)
    # Before the horizon, so that this tick waits for their runs.
    while ws.store.requests.unanswered(1):
        answer_requests(ws)
    store, horizon = ws.store, ws.now()
    # One transaction, or another loop could claim a run between the two looks.
    with ws.transaction():
        earlier = store.runs.latest_id()
        ours = {task.root_id or task.run_id for task in store.tasks.ready(horizon, targets)}
        queued = store.runs.each(RunFilter(states=("queued",)))
        ours |= {outermost_run(ws, run).id for run in queued}

    def is_ours(run: Run) -> bool:
        run = outermost_run(ws, run)
        # B after A, by a rule or by its own settings, belongs to the tick that ran A.
        follows = run.cause == "event" or bool(run.spec.when.after_success)
        new = run.id > earlier and (run.planned_at <= horizon or follows)
        return new or run.id in ours

    def can_go_on(run: Run) -> bool:
        """Not if it, or all that it is queued behind, waits for a pause or for another host."""
        tasks = [] if run.id in store.set_aside.runs else store.tasks.open_of(run.id)
        return any(can_start(run, task) for task in tasks)

    def can_start(run: Run, task: Task) -> bool:
        # A flow that it called is a run of its own, and is judged as one.
        if task.state not in ("queued", "running") or task.reason == "flow":
            return False
        if task.reason == "pause" or task.target not in (None, *targets):
            return False
        if task.state == "queued" and run.stays_on != host and is_drained(ws, host):
            return False
        ahead = store.runs.several([id for id in ahead_of(ws, task) if id != run.id])
        # Nor if an earlier tick left it behind a job, or each minute would add a waiting tick.
        ahead_here = (each for each in ahead if run.id > earlier or is_ours(each))
        return not ahead or any(each.executing or can_go_on(each) for each in ahead_here)

    def is_done() -> bool:
        scope = Scope(host=host, targets=targets, fire_through=horizon)
        if (due := store.outlook(scope).next_due(horizon)) and due <= horizon:
            return False
        return not any(is_ours(run) and can_go_on(run) for run in store.runs.each(UNDER_WAY))

    _drive(loop, is_done, fire_through=horizon)
    new = store.runs.each(RunFilter(after_id=earlier))
    taken_up = (run for run in map(store.runs.get, ours) if run and run.state != "queued")
    runs = [*taken_up, *filter(is_ours, new)]
    if store.deliveries.next_due():
        from scheduler_tui.engine.daemon.delivery import send_pending

        send_pending(ws)
    Pruner(loop.ws, loop.folder).do_all()
    return sorted(runs, key=lambda run: run.id, reverse=True)


def wait_for_run(
    ws: Workspace,
    host: str,
    run_id: int,
    on_poll: Callable[[Run], object] = lambda run: None,
    warn: Callable[[str], object] = lambda words: None,
) -> Run:
    """Until it ends, or `on_poll` returns something true. Fires no schedule.

    `warn` hears, once, what becomes of a run on a shared store that no loop can take.
    """
    require_may_start_jobs(ws)
    known = ws.store.hosts.named(host)
    loop = Loop(ws, host, "tick", known.labels if known else ())
    # The runs that this loop may start.
    needed: set[int] = set()
    warned = False

    def current() -> Run:
        if run := ws.store.runs.get(run_id):
            return run
        raise NotFound(f"run {run_id} succeeded, and its schedule keeps only its latest success")

    def need(ids: Iterable[int]) -> None:
        found = filter(None, map(ws.store.runs.get, set(ids) - needed))
        needed.update([run.id for run in found if not needs_a_host(ws, run)])

    def is_done() -> bool:
        run = current()
        if refused := needed & ws.store.set_aside.runs:
            raise WriteRefused(ws.store.location, f"see `scheduler events` for run {min(refused)}")
        need(_ahead_of(ws, run, set()))
        return bool(on_poll(run)) or run.ended

    def left_to_others() -> bool:
        nonlocal warned
        if loop.running or not (is_shared(ws) or is_drained(ws, host)):
            return False
        run = current()
        if not warned and (words := where_it_starts(ws, host, run)):
            warned = True
            warn(words)
        return is_left_to_hosts(ws, run)

    need([run_id])
    _drive(loop, is_done, only=needed, stands_by=left_to_others)
    if not loop_is_running(ws):
        start_sender(ws)
    return current()


def _ahead_of(ws: Workspace, run: Run, seen: set[int]) -> Iterator[int]:
    """What has to run first. The run that holds a schedule's turn may itself wait for a pool."""
    seen.add(run.id)
    for task in ws.store.tasks.open_of(run.id):
        called = [task.given["run"]] if task.reason == "flow" and task.given else []
        for other in ws.store.runs.several([*ahead_of(ws, task), *called]):
            if other.id not in seen:
                yield outermost_run(ws, other).id
                yield from _ahead_of(ws, other, seen)


def _drive(
    loop: Loop,
    is_done: Callable[[], bool],
    fire_through: datetime | None = None,
    only: Collection[int] | None = None,
    stands_by: Callable[[], bool] = lambda: False,
) -> None:
    folder = loop.folder
    generation = loop.ws.store.generation()
    zones = ZoneUpdates(loop.ws, folder)

    def with_lock(action: Callable[[], None]) -> bool:
        if folder.daemon_lock.is_held() or not folder.loop_lock.acquire():
            return False
        try:
            action()
        finally:
            folder.loop_lock.release()
        return True

    def step() -> None:
        # Anything that another loop did meanwhile shows as a commit from elsewhere.
        nonlocal generation
        if generation != (generation := loop.ws.store.generation()):
            loop.forget()
        if only is None:
            zones.follow()
        loop.look_again()
        loop.step(fire_through=fire_through, only=only)

    try:
        while True:
            if stands_by() or not with_lock(step):
                loop.let_keeper_go()
            if is_done():
                return
            if not (loop.next_due and loop.next_due <= loop.ws.now() and loop.keeper):
                select.select([loop.keeper] if loop.keeper else [], [], [], _POLL)
    finally:
        loop.let_keeper_go()
        with suppress(SchedulerError):
            with_lock(loop.close)
