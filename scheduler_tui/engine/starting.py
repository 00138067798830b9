"""Claims runs that are ready. A claim is committed before its process is started."""

from collections.abc import Sequence
from dataclasses import dataclass

from scheduler_tui.engine.holds import hold_if_refused
from scheduler_tui.engine.isolating import each_isolated, is_written
from scheduler_tui.engine.jobs import Work, command_work, job_for
from scheduler_tui.keeper.job import Job
from scheduler_tui.model.pause import Pause, pause_at, pauses_of
from scheduler_tui.model.reasons import COULD_NOT_START
from scheduler_tui.model.run import BY_PAUSE, Attempt, Run
from scheduler_tui.model.schedule import Schedule, delay_of
from scheduler_tui.model.slot import pool_key
from scheduler_tui.timing.durations import brief_duration, format_duration
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.access import refusal
from scheduler_tui.workspace.ending import end_run
from scheduler_tui.workspace.lookup import read_schedules_of, schedule_of
from scheduler_tui.workspace.slots import release_slots, take_slots
from scheduler_tui.workspace.workspace import Workspace


@dataclass(frozen=True)
class Claimant:
    host: str
    boot_id: str
    keeper: str


@dataclass(frozen=True)
class Claim:
    attempt: Attempt
    job: Job


def claim_each(ws: Workspace, ready: Sequence[Run], claimant: Claimant) -> list[Claim]:
    pauses = ws.store.pauses.ending_after(ws.now()) if ready else []
    read_schedules_of(ws, ready)
    # A run that ends here can set off a rule, which can replace a later one of these.
    stale = False

    def attempt(run: Run) -> Claim | None:
        nonlocal stale
        was_stale, stale = stale, True
        current = ws.store.runs.get(run.id) if was_stale else run
        claimed = claim(ws, current, claimant, pauses) if current and current.due_at else None
        stale = was_stale or claimed is None
        return claimed

    def fail(run: Run, error: Exception) -> None:
        reason = f"{COULD_NOT_START}: {error}"
        if not is_written(ws, lambda: end_run(ws, run, "failed", reason, could_not_start=True)):
            ws.store.runs.set_aside.add(run.id)
        hold_if_refused(ws, run, error)

    return list(filter(None, each_isolated(ws, ready, attempt, fail)))


def claim(ws: Workspace, run: Run, claimant: Claimant, pauses: Sequence[Pause]) -> Claim | None:
    """None if the run needs no process just now: it has then ended, or waits for something."""
    if _put_off(ws, run, pauses) or _ended_unstarted(ws, run):
        return None
    if key := take_slots(ws, run):
        ws.store.runs.update(run, blocked=key, due_at=None)
        return None
    schedule = schedule_of(ws, run)
    if not run.spec.flow:
        return _begin_attempt(ws, run, schedule, claimant, command_work(run, schedule))
    # A loop that runs only commands never loads flows.
    from scheduler_tui.engine.flows.stepping import next_work

    if reached := next_work(ws, run, schedule, claimant.host):
        return _begin_attempt(ws, reached[0], schedule, claimant, reached[1])
    return None


def _put_off(ws: Workspace, run: Run, pauses: Sequence[Pause]) -> bool:
    """A pause holds back neither a flow between two steps nor what a person just asked for."""
    if not pauses or run.state == "running" or (run.actor and run.state != "waiting"):
        return False
    pause = pause_at(pauses_of(pauses, run.schedule_id, run.environment), ws.now())
    if pause:
        ws.store.runs.update(run, blocked=BY_PAUSE, due_at=pause.ends_at)
        # It may have been handed a slot that other schedules need meanwhile.
        if pool := run.spec.policy.pool:
            release_slots(ws, run, pool_key(pool))
    return pause is not None


def _ended_unstarted(ws: Workspace, run: Run) -> bool:
    now, spec = ws.now(), run.spec
    if spec.fault:
        end_run(ws, run, "failed", spec.fault, could_not_start=True)
    elif run.started_at:
        return False
    elif reason := _too_late(ws, run):
        end_run(ws, run, "missed", reason, missed_count=1, missed_until=run.planned_at)
    elif spec.data_expires and spec.data_expires <= now:
        end_run(ws, run, "failed", f"its data expired at {format_instant(spec.data_expires)}")
    elif reason := refusal(ws, run.owner, "member", run.environment):
        end_run(ws, run, "failed", f"its owner is not allowed: {reason}", could_not_start=True)
    else:
        return False
    return True


def _too_late(ws: Workspace, run: Run) -> str | None:
    max_late = run.spec.policy.max_late
    if max_late is None or run.cause != "schedule":
        return None
    late = ws.now() - run.planned_at - delay_of(run.spec)
    if late <= max_late:
        return None
    return f"it was {brief_duration(late)} late, past its max late of {format_duration(max_late)}"


def _begin_attempt(
    ws: Workspace, run: Run, schedule: Schedule | None, claimant: Claimant, work: Work
) -> Claim:
    now, number = ws.now(), run.attempt + 1
    attempt = ws.store.attempts.add(
        Attempt(
            run_id=run.id,
            step=run.step,
            number=number,
            retries_left=max(0, work.retries + 1 - number),
            timeout=work.timeout,
            host=claimant.host,
            boot_id=claimant.boot_id,
            keeper=claimant.keeper,
            claimed_at=now,
        )
    )
    run = ws.store.runs.update(
        run,
        state="running",
        started_at=run.started_at or now,
        due_at=None,
        blocked=None,
        wake_at=None,
        attempt=number,
        executing=attempt.id,
        host=claimant.host,
        pid=None,
    )
    return Claim(attempt, job_for(ws, run, schedule, attempt, work))
