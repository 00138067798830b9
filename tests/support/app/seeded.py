"""A believable store that is the same on every machine: for snapshots and the README's picture."""

from datetime import timedelta
from pathlib import Path

from scheduler_tui.keeper.capture import Capture
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import timing_from_now
from scheduler_tui.model.task import Attempt
from scheduler_tui.model.team.host import Host
from scheduler_tui.planner.admission import new_run_of
from scheduler_tui.planner.ending import end_run
from scheduler_tui.planner.tasks import add_task, move_task
from scheduler_tui.timing.occurrences import last_between
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.schedules.edits import add_schedule, edit_schedule
from scheduler_tui.workspace.schedules.enable import delete_schedule, skip_occurrence, turn_off
from scheduler_tui.workspace.schedules.pauses import pause_schedule
from scheduler_tui.workspace.schedules.reminders import book_reminder

# A Friday, 14:02 in Rome, where the clocks go forward on the Sunday.
NOW = "2027-03-26 13:02:20"
ORIGIN = Origin("/", "/usr/bin:/bin", "C.UTF-8")
HOST = "web-1"

_STATES = {".": "succeeded", "x": "failed", "o": "skipped", ">": "running"}
# Name, when, command, its last runs, the seconds that one takes, and what it prints.
_REPEATS = [
    ("backup", "30 2 * * *", "restic backup /srv", "..........", 252,
     "Files: 312 new, 48 changed\nAdded to the repository: 1.2 GiB\nsnapshot 4f1c saved\n"),
    ("certificates", "0 4 * * 1", "certbot renew --quiet", "....", 9, "nothing to renew\n"),
    ("clean-tmp", "15 * * * *", "find /tmp -mtime +7 -delete", "..........", 2, ""),
    ("disk-check", "*/30 * * * *", "check-disk --over 90", "........xx", 1, "/var is 93% full\n"),
    ("invoices", "0 6 1 * *", "billing send --month last", "..", 95, "sent 214 invoices\n"),
    ("sales-report", "0 9 * * 1-5", "report sales | mail -s Sales team", "......o...", 31,
     "1,204 orders\n"),
    ("sync-orders", "*/2 * * * *", "orders sync --since-last", "....x....>", 41,
     "fetched 38 orders\nwriting batch 2 of 4\n"),
    ("vacuum", "0 3 * * 0", "vacuumdb --all --analyze", "...", 610, "vacuuming shop\n"),
]  # fmt: skip


def add(ws, name, **typed):
    work = {} if "flow" in typed else {"command": "true"}
    typed = {"name": name, "zone": "Europe/Rome", **work, **typed}
    return add_schedule(ws, build_spec(typed, ws.now(), ORIGIN))


def add_run(ws, schedule, at, state="succeeded", seconds=1, output="", **facts):
    """The record of a run that began at `at`, with its attempt, output and events."""
    end = at + timedelta(seconds=seconds)
    with ws.transaction(), planning(ws) as plan:
        run = new_run_of(plan, schedule, "schedule", at)
        if state == "skipped":
            return end_run(plan, run, state, "skipped_by", "skipped by ops", at=at)
        if state == "missed":
            return end_run(plan, run, state, "too_late", at=at)
        task = add_task(plan, run, facts.pop("step", 0), at, None)
        code = {"succeeded": 0, "failed": 1}.get(state)
        process = {"host": HOST, "pid": 4000 + run.id, "started_at": at, "exit_code": code}
        attempt = plan.add_attempt(
            Attempt(
                id=plan.snapshot.ids.take("attempts"), task_id=task.id, run_id=run.id, step=0,
                schedule_id=schedule.id,
                number=1, retries_left=0, boot_id="boot", keeper="keeper", claimed_at=at,
                state=state, finished_at=None if state == "running" else end,
                output_bytes=len(output.encode()), **process,
            )
        )  # fmt: skip
        plan.change_attempt(attempt)
        path = Path(ws.spool.output_path(attempt.id))
        path.parent.mkdir(parents=True, exist_ok=True)
        capture = Capture(str(path), 10 << 20)
        capture.write(output.encode())
        capture.close()
        plan.change_run(run, **process, **facts)
        if state == "waiting":
            wake_at = facts.get("wake_at")
            move_task(plan, task, state, "timer", attempt=1, due_at=wake_at, wake_at=wake_at)
        else:
            move_task(plan, task, "running", "started", attempt=1)
        if state in ("running", "waiting"):
            return plan.run(run.id)
        return end_run(plan, run, state, "exit", f"exit code {code}" if code else None, at=end)


def seed(ws, clock):
    """Leaves the clock at `NOW`, and `ops` as the person who uses the app."""
    ws.actor = "ops"
    clock.set("2027-01-04 09:00")
    with ws.transaction():
        repeats = [add(ws, row[0], cron=row[1], command=row[2]) for row in _REPEATS]
        add(ws, "old-export", cron="0 1 * * *", command="export-orders --csv")
    clock.set(NOW)
    now = clock.now
    with ws.transaction():
        for schedule in repeats:
            ws.store.schedules.update(schedule, **timing_from_now(schedule, now))
    for at, schedule, *rest in sorted(_past(repeats, now), key=lambda run: (run[0], run[1].id)):
        clock.now = min(now, at + timedelta(seconds=rest[1]))
        add_run(ws, ws.store.schedules.get(schedule.id), at, *rest)
    clock.now = now - timedelta(seconds=15)
    with ws.transaction():
        edit_schedule(ws, "backup", {"timeout": "1h", "description": "Nightly, off site"}, ORIGIN)
        old = ws.store.schedules.named("old-export")
        ws.store.schedules.update(old, **timing_from_now(old, now))
        delete_schedule(ws, "old-export")
        turn_off(ws, "vacuum")
        pause_schedule(ws, "certificates", now.replace(minute=0, second=0) + timedelta(days=4))
        skip_occurrence(ws, "sales-report")
    clock.now = now
    with ws.transaction():
        _add_single_runs(ws, now)
        ws.store.hosts.add(
            Host(name=HOST, boot_id="boot", mode="daemon", pid=812, seen_at=now,
                 started_at=now - timedelta(days=12))
        )  # fmt: skip


def _past(repeats, now):
    for schedule, (*_, marks, seconds, output) in zip(repeats, _REPEATS, strict=True):
        times = last_between(schedule.spec.when, schedule.created_at, now, len(marks))
        for number, (at, mark) in enumerate(zip(times, marks, strict=True)):
            yield at, schedule, _STATES[mark], seconds * (1 + (number * 7 % 5 - 3) / 20), output


def _add_single_runs(ws, now):
    schedules = ws.store.schedules
    done = add(ws, "reindex", at="now", command="search reindex --all")
    done = schedules.update(done, finished_at=now, fired_through=now, next_at=None, due_at=None)
    add_run(ws, done, now - timedelta(minutes=9), seconds=75, output="indexed 48,210 products\n")
    add(ws, "restart-db", at="2027-03-27 23:00", command="systemctl restart postgresql")
    invoices = schedules.named("invoices")
    (booker,) = ws.store.runs.find(RunFilter(schedule_id=invoices.id), 1)
    for days, customer in ((3, 1042), (10, 1077)):
        book_reminder(ws, booker, {"in": f"{days}d", "command": f"billing remind {customer}"})
    follow_up = add(ws, "follow-up", at="now", command="send-survey")
    schedules.update(follow_up, finished_at=now, fired_through=now, next_at=None, due_at=None)
    wake_at = now + timedelta(hours=20)
    add_run(
        ws, follow_up, now - timedelta(hours=4), "waiting", step=2, wake_at=wake_at,
        variables={"appointmentId": "A-1042", "confirmed": True},
    )  # fmt: skip
