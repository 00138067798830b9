"""The values that `--json` and `--csv` print. Their fields are promised: add, never rename."""

from datetime import datetime
from typing import Any

from scheduler_tui.model.alerts.event import Event
from scheduler_tui.model.change import Change
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.fields.spec_fields import FIELD_NAMES, default_field, masked, to_fields
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.run import Run
from scheduler_tui.model.starts.run_key import key_of
from scheduler_tui.model.team.host import Host
from scheduler_tui.timing.text.instants import format_instant, format_local
from scheduler_tui.workspace.alerts.mutes import ListedMute
from scheduler_tui.workspace.reports.forecast import Coming
from scheduler_tui.workspace.reports.listings import Listed

Record = dict[str, Any]

_DEFAULT_SETTINGS = {name: default_field(name) for name in FIELD_NAMES}


# The columns of CSV listings, in their promised order. A field that is not named here comes last.
_OF_SCHEDULES = (
    *("id", "uuid", "name", "kind", "status", "status_reason", "environment", "when", "next_run"),
    *("last_run", "last_run_id", "last_run_state", "owner", "created_at", "source", "booked_by"),
    *("description", "command", "flow", "pin", "start_step", "data", "data_expires", "channel"),
    *("destructive", "zone", "at", "cron", "every", "anchor", "start", "until", "count"),
    *("weekdays", "holidays", "jitter", "missed", "max_late", "overlap", "pool", "timeout"),
    *("retries", "retry_delay", "expect", "log", "cwd", "shell", "path", "lang", "var"),
    *("env_file", "stdin", "user", "host", "muted_until", "ref"),
)
SCHEDULE_FIELDS = (
    *_OF_SCHEDULES,
    *(name for name in FIELD_NAMES if name not in (*_OF_SCHEDULES, "env")),
)
RUN_FIELDS = (
    *(
        "id",
        "schedule",
        "state",
        "planned_at",
        "started_at",
        "finished_at",
        "exit_code",
        "signal",
        "attempt",
        "host",
        "pid",
    ),
    *(
        "error",
        "counts",
        "missed_count",
        "missed_until",
        "parent_run",
        "wake_at",
        "schedule_id",
        "environment",
    ),
    *("cause", "by", "flow", "version", "key", "symptom", "group", "reason"),
    *("cpu_seconds", "peak_memory", "ref"),
)
OCCURRENCE_FIELDS = ("at", "local", "clock_change", "note", "withheld")
CHANGE_FIELDS = (
    "id",
    "schedule",
    "action",
    "by",
    "at",
    "before",
    "after",
    "change_ref",
    "reason",
    "schedule_id",
    "ref",
)
MUTE_FIELDS = ("schedule", "schedule_id", "until", "by", "reason", "ref")
WINDOW_FIELDS = ("id", "environment", "from", "until", "catch_up", "by", "reason")


def instant(value: datetime | None) -> str | None:
    return format_instant(value) if value else None


def schedule_record(listed: Listed, *, reveal: bool = False) -> Record:
    schedule, last = listed.schedule, listed.last_run
    fields = to_fields(schedule.spec)
    settings = _DEFAULT_SETTINGS | (fields if reveal else masked(fields))
    del settings["name"], settings["env"]
    return {
        "id": schedule.id,
        "uuid": schedule.uuid,
        "name": schedule.name,
        "ref": schedule.ref,
        "kind": schedule.kind,
        "status": listed.status,
        "status_reason": listed.status_reason,
        "environment": schedule.environment,
        "when": listed.when,
        "next_run": instant(listed.next_run),
        "last_run": instant(last.started_at if last else None),
        "last_run_id": last and last.id,
        "last_run_state": last and last.state,
        "owner": schedule.owner,
        "created_at": instant(schedule.created_at),
        "source": schedule.source,
        "booked_by": schedule.booked_by,
        **settings,
        "muted_until": instant(listed.mute.ends_at if listed.mute else None),
    }


def run_record(run: Run) -> Record:
    return {
        "id": run.id,
        "schedule": run.name,
        "state": run.state,
        "planned_at": instant(run.planned_at),
        "started_at": instant(run.started_at),
        "finished_at": instant(run.finished_at),
        "exit_code": run.exit_code,
        "signal": run.signal,
        "attempt": run.attempt,
        "host": run.host,
        "pid": run.pid,
        "error": run.error and mask_credentials(run.error),
        "counts": run.counts,
        "missed_count": run.missed_count,
        "missed_until": instant(run.missed_until),
        "parent_run": run.parent_run,
        "wake_at": instant(run.wake_at),
        "schedule_id": run.schedule_id,
        "environment": run.environment,
        "cause": run.cause,
        "by": run.actor,
        "flow": run.spec.flow,
        "version": run.version,
        "key": key_of(run),
        "symptom": run.symptom,
        "group": run.symptom_key,
        "reason": run.reason,
        "cpu_seconds": run.cpu_seconds,
        "peak_memory": run.peak_memory,
        "ref": run.ref if run.schedule_id else None,
    }


def occurrence_record(coming: Coming, zone: str) -> Record:
    """`zone` is the schedule's own."""
    return {
        "at": instant(coming.at),
        "local": format_local(coming.at, zone),
        "clock_change": coming.clock_change,
        "note": coming.note or None,
        "withheld": coming.withheld,
    }


def change_record(change: Change) -> Record:
    return {
        "id": change.id,
        "schedule": change.subject,
        "action": change.action,
        "by": change.actor,
        "at": instant(change.at),
        "before": change.before and masked(change.before),
        "after": change.after and masked(change.after),
        "change_ref": change.change_ref,
        "reason": change.reason,
        "schedule_id": change.schedule_id,
        "ref": change.ref if change.schedule_id else None,
    }


def event_record(event: Event) -> Record:
    return {
        "id": event.id,
        "kind": event.kind,
        "at": instant(event.at),
        "schedule": event.subject,
        "run": event.run_id,
        "message": event.message,
        "ref": event.ref if event.schedule_id else None,
    }


def mute_record(listed: ListedMute) -> Record:
    mute, schedule = listed
    values = (schedule and schedule.name, mute.schedule_id, instant(mute.ends_at))
    more = (mute.actor, mute.reason, schedule and schedule.ref)
    return dict(zip(MUTE_FIELDS, (*values, *more), strict=True))


def window_record(window: Pause) -> Record:
    return {
        "id": window.id,
        "environment": window.environment,
        "from": instant(window.starts_at),
        "until": instant(window.ends_at),
        "catch_up": window.catch_up,
        "by": window.actor,
        "reason": window.reason,
    }


def loop_record(host: Host, trouble: str | None) -> Record:
    return {
        "host": host.name,
        "mode": host.mode,
        "pid": host.pid,
        "labels": list(host.labels),
        "started_at": instant(host.started_at),
        "seen_at": instant(host.seen_at),
        "trouble": trouble,
        "version": host.version,
    }
