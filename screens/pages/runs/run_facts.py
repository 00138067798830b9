"""What is known of a run, in words."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from signal import Signals

from scheduler_tui.model.fields.spec_fields import masked, to_fields
from scheduler_tui.model.reports.usage import memory_words
from scheduler_tui.model.run import COUNT_NAMES, Run
from scheduler_tui.model.task import Attempt
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.reports.timeline import lateness
from screens.base.text import clock_words, dotted, full_time, near_time, relative, state_text
from screens.widgets.facts import Fact, field_facts, wording

_CAUSES = {
    "schedule": "on schedule",
    "manual": "run by hand",
    "backfill": "backfilled",
    "retry": "retried",
    "event": "started by an event",
    "test": "tried out",
    "hook": "started by a hook",
    "flow": "called by a flow",
}
# Less than this is not worth a word in a list.
_NOTABLY_LATE = timedelta(seconds=5)


def late_words(run: Run, least: timedelta = _NOTABLY_LATE) -> str | None:
    late = lateness(run)
    if late is None or late < least:
        return None
    return f"{brief_duration(late)} late" if late else "on time"


def missed_words(run: Run, zone: str) -> str | None:
    if not run.missed_until or (run.missed_count or 0) < 2:
        return None
    return f"{run.missed_count:,} times, until {near_time(run.missed_until, run.planned_at, zone)}"


def counts_words(run: Run) -> str | None:
    counts = run.counts or {}
    return ", ".join(f"{counts[name]:,} {name}" for name in COUNT_NAMES if name in counts) or None


def exit_words(process: Run | Attempt) -> str | None:
    if process.signal:
        names = {each.value: each.name for each in Signals}
        return f"killed by {names.get(process.signal, f'signal {process.signal}')}"
    return None if process.exit_code is None else f"exit {process.exit_code}"


def run_facts(run: Run, now: datetime, zone: str) -> list[Fact]:
    """Those that fit on a line each."""

    def time(at: datetime) -> str:
        full = full_time(at, zone, seconds=True)
        same_day = full[:-8] == full_time(run.planned_at, zone, seconds=True)[:-8]
        return clock_words(at, zone, seconds=True) if same_day else full

    settings = masked(to_fields(run.spec))
    due = run.wake_at if run.state in ("waiting", "retrying") else None
    facts = {
        "command": settings.get("command"),
        "flow": run.spec.flow
        and dotted(run.spec.flow, run.environment, _version_words(run.version)),
        "planned": dotted(
            full_time(run.planned_at, zone, seconds=True),
            missed_words(run, zone),
            _CAUSES[run.cause] + (f", {run.actor}" if run.actor else ""),
        ),
        "started": run.started_at
        and dotted(
            time(run.started_at),
            late_words(run, timedelta()),
            f"ended {time(run.finished_at)}" if run.finished_at else None,
        ),
        _host_label(run): run.host
        and dotted(
            f"{run.pid} on {run.host}" if run.pid else run.host,
            exit_words(run) if run.state != "waiting" else None,
            f"attempt {run.attempt}" if run.attempt > 1 or run.spec.policy.retries else None,
        ),
        "goes on": due and f"{full_time(due, zone, seconds=True)}, {relative(due, now)}",
        "counts": counts_words(run),
        "data": "data" in settings and wording(zone).field("data", settings["data"]),
    }
    return [(label, words) for label, words in facts.items() if words]


def _host_label(run: Run) -> str:
    """A remote job's host is only that of its loop. A flow's steps may each run elsewhere."""
    if run.spec.job.via and not run.spec.flow:
        return "sent from"
    return "process" if run.pid else "host"


def _version_words(number: int | None) -> str | None:
    return None if number is None else f"v{number}" if number > 0 else "test"


def attempt_fact(attempt: Attempt, now: datetime, zone: str) -> Fact:
    began = attempt.started_at or attempt.claimed_at
    words = dotted(
        state_text(attempt.state),
        clock_words(began, zone, seconds=True),
        brief_duration((attempt.finished_at or now) - began),
        attempt.whereabouts or attempt.host,
        attempt.error or exit_words(attempt),
    )
    step = f"step {attempt.step + 1}, " if attempt.step else ""
    return f"{step}attempt {attempt.number}", words


def record_facts(run: Run, attempts: Sequence[Attempt], now: datetime, zone: str) -> list[Fact]:
    """The rest of its record: attempts, variables, and the settings as they were."""
    fields = masked({"variables": run.variables or None, "state": run.next_state})
    fields |= masked(to_fields(run.spec)) | {"owner": run.owner}
    told = ("command", "flow", "data")
    rest = {name: value for name, value in fields.items() if value is not None and name not in told}
    tried = (attempt_fact(each, now, zone) for each in attempts)
    return [*tried, *_usage_facts(run), *field_facts(rest, zone)]


def _usage_facts(run: Run) -> list[Fact]:
    if run.cpu_seconds is None:
        return []
    cpu = brief_duration(timedelta(seconds=run.cpu_seconds))
    return [("used", f"{cpu} of CPU time, and {memory_words(run.peak_memory or 0)} memory")]
