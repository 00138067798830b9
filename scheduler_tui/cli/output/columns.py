"""How schedules, runs and changed fields read to people."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.formats.field_words import Wording
from scheduler_tui.model.alerts.mute import Mute
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import SortKey
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.zone_data import zone_rules
from scheduler_tui.workspace.reports.listings import Listed
from scheduler_tui.workspace.reports.selections import whereabouts
from scheduler_tui.workspace.runs.queue import open_task


def schedule_columns(call: Call, sorted_by: SortKey | None = None) -> list[Column[Listed]]:
    """What a listing is sorted by stands in place of the next run, if no other column has it."""
    times: dict[SortKey | None, Column[Listed]] = {
        "last": Column(
            "Started", lambda each: each.last_run and call.time(each.last_run.started_at)
        ),
        "duration": Column(
            "Took", lambda each: None if each.took is None else brief_duration(each.took)
        ),
    }
    return [
        Column("Name", lambda each: each.schedule.ref, least=16),
        Column("Status", lambda each: each.status + failure_note(each), state=True),
        Column("When", lambda each: when_words(call, each), least=16, wraps=True),
        times.get(sorted_by, Column("Next run", lambda each: call.time(each.next_run))),
        Column("Last run", lambda each: each.last_run and each.last_run.state, state=True),
        Column("Muted until", lambda each: each.mute and call.time(each.mute.ends_at)),
        Column("Id", lambda each: each.schedule.id),
        Column("Tags", lambda each: " ".join(each.schedule.spec.tags), least=10, optional=True),
        Column("What", lambda each: work_words(each.schedule.spec), least=24, optional=True),
    ]


def run_columns(call: Call, *, named: bool = True) -> list[Column[Run]]:
    now = call.ws.now()

    def took(run: Run) -> str | None:
        duration = run.duration(now)
        return None if duration is None else brief_duration(duration)

    return [
        Column("Run", lambda run: run.id),
        Column("Schedule", lambda run: run.ref if named else None, least=14),
        Column("State", lambda run: run.state, state=True),
        Column("Planned", lambda run: call.time(run.planned_at, seconds=True)),
        Column("Took", took),
        Column("Note", lambda run: run_note(call, run), least=14, wraps=True),
    ]


def failure_note(listed: Listed) -> str:
    """What follows a status, as ` (failed ×2)`."""
    times = f" ×{listed.failures}" if listed.failures > 1 else ""
    return f" (failed{times})" if listed.failures else ""


def run_note(call: Call, run: Run) -> str:
    """What there is to say of a run besides its state."""
    notes = [
        run.missed_count and counted(run.missed_count, "occurrence"),
        run.error and mask_credentials(run.error),
        run.symptom and not run.symptom.startswith(run.error or "") and run.symptom,
        not run.ended and run.wake_at and f"goes on at {call.time(run.wake_at, seconds=True)}",
        not run.ended and run.version and _question_note(call, run),
        whereabouts(call.ws, run),
        run.held_back and f"waits for {_blocker(call, run)}",
        run.attempt > 1 and f"attempt {run.attempt}",
        run.counts and ", ".join(f"{count:,} {name}" for name, count in run.counts.items()),
    ]
    return "; ".join(str(note) for note in notes if note)


def work_words(spec: Spec) -> str:
    return f"flow {spec.flow}" if spec.flow else mask_credentials(spec.command or "")


def when_words(call: Call, listed: Listed) -> str:
    """Names the schedule's zone unless the times beside it are in that zone too."""
    when = listed.schedule.spec.when
    is_plain = when.zone == call.zone or when.kind == "trigger"
    return listed.when if is_plain else f"{listed.when} ({when.zone})"


def time_from_now(call: Call, instant: datetime) -> str:
    """`2027-03-05 14:00 CET (in 2h)`."""
    ahead = instant - call.ws.now()
    brief = brief_duration(ahead)
    words = f"in {brief}" if ahead.total_seconds() > 0 else f"{brief} ago"
    distance = "now" if abs(ahead.total_seconds()) < 1 else words
    zone = instant.astimezone(zone_rules(call.zone)).tzname()
    return f"{call.time(instant, seconds=bool(instant.second))} {zone} ({distance})"


def mute_words(call: Call, mute: Mute) -> str:
    reason = f" ({mute.reason})" if mute.reason else ""
    return f"until {time_from_now(call, mute.ends_at)}, by {mute.actor}{reason}"


def field_words(call: Call, name: str, value: Any) -> str:
    return wording(call).field(name, value)


def difference_words(
    call: Call, before: Mapping[str, Any] | None, after: Mapping[str, Any] | None
) -> list[str]:
    """A line for each field that differs."""
    return [
        f"{wording(call).label(name)}: {now if was is None else f'{was} → {now}'}"
        for name, was, now in wording(call).differences(before, after)
    ]


def wording(call: Call) -> Wording:
    return Wording(lambda at, seconds: call.time(at, seconds=seconds), "none")


def _question_note(call: Call, run: Run) -> str | None:
    # Not at the top: listing commands' runs does not load the code for flows.
    from scheduler_tui.workspace.runs.approvals import questions_of

    asked = next(questions_of(call.ws, run), None)
    return f"needs `scheduler approve {asked.run.id}` or `reject`: {asked.text}" if asked else None


def _blocker(call: Call, run: Run) -> str:
    if run.reason == "pool":
        # A step may have a pool of its own.
        task = open_task(call.ws, run)
        return f"pool {(task and task.pool) or run.spec.policy.pool}"
    return "a pause to end" if run.reason == "pause" else "the run before it"
