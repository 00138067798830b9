"""How a schedule reads: in the cells of its row, and in the detail pane."""

import json
from datetime import datetime
from itertools import islice

from rich.text import Text

from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.fields.spec_fields import masked
from scheduler_tui.model.names import ref_of
from scheduler_tui.model.pause import FOREVER
from scheduler_tui.model.run import FAILURES
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT, Spec
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.forecast import Coming, preview
from scheduler_tui.workspace.reports.listings import Listed
from scheduler_tui.workspace.reports.selections import present_pause, whereabouts
from scheduler_tui.workspace.workspace import Workspace
from screens.base import text
from screens.base.text import NOTHING, dotted, line
from screens.base.theme import ACCENT, BAD, QUIET, WARNING
from screens.widgets.detail import Detail, last_words
from screens.widgets.groups import Row

_MOST_COMING = 9


def name_cell(row: Row) -> Text:
    schedule, spec = row.schedule, row.schedule.spec
    # A flow's own schedule is named flow/environment/name, and the rest is in view already.
    name = schedule.name.removeprefix(f"{spec.flow}/{spec.env}/")
    is_said = schedule.qualifier or spec.env == DEFAULT_ENVIRONMENT
    tags = ["" if is_said else spec.env, row.version]
    tags.append("(muted)" if row.listed.mute and row.listed.mute.schedule_id else "")
    cell = line(ref_of(schedule.qualifier, name), "" if schedule.armed else QUIET)
    return Text.assemble(cell, line("".join(f" {tag}" for tag in tags if tag), QUIET))


def next_cell(listed: Listed, now: datetime) -> Text:
    if listed.next_run is None:
        words = listed.schedule.armed and _untimed(listed.schedule)
        return Text(words) if words else Text(NOTHING, QUIET)
    if (now - listed.next_run).total_seconds() > 2:
        return Text(f"{text.rough_span(now - listed.next_run)} late", WARNING)
    return Text(text.relative(max(listed.next_run, now), now))


def _untimed(schedule: Schedule) -> str:
    when = schedule.spec.when
    if schedule.triggered_at:
        return "waiting"
    if when.after_success:
        return f"{len(schedule.heard or ())} of {len(when.after_success)}"
    return "on file" if when.on_file else "manual" if when.manual else "at boot" * when.at_boot


def status_cell(listed: Listed, now: datetime) -> Text:
    if run := listed.current_run:
        duration = run.duration(now) if run.state == "running" else None
        span = "" if duration is None else f" {text.rough_span(duration)}"
        return Text(run.state.capitalize() + span, text.RUN_MARKS[run.state][1])
    if listed.status == "finished" and listed.schedule.kind != "repeat" and listed.recent:
        return text.state_text(listed.recent[0].state)
    status, streak = text.status_text(listed.status), listed.failures
    if streak and listed.status == "active":
        return Text("Failed" if streak == 1 else f"Failed ×{streak}", BAD)
    if streak:
        # A pause ends by itself, and a maintenance window pauses every row at once.
        status.append(" ✗" + ("" if streak == 1 else str(streak) if streak < 100 else "99+"), BAD)
    return status


def status_in_full(listed: Listed, now: datetime) -> Text:
    """What its row says, and then whatever the row has no room for."""
    brief, status = status_cell(listed, now), text.status_text(listed.status, listed.status_reason)
    if status.plain.startswith(brief.plain):
        return status
    if listed.status == "active" or (listed.status == "finished" and not listed.status_reason):
        return brief
    is_named = brief.plain.startswith(listed.status.capitalize())
    return dotted(brief, listed.status_reason if is_named else status)


def work_words(spec: Spec) -> str:
    if spec.flow:
        return f"flow {spec.flow}" + (f" from {spec.start_step}" if spec.start_step else "")
    return mask_credentials(text.one_line(spec.command or "", 2000))


def data_entries(data: Data) -> list[str]:
    shown = masked({"data": dict(islice(data.items(), 20))})["data"]
    return [
        f"{name}={json.dumps(value, ensure_ascii=False)[:200]}" for name, value in shown.items()
    ]


def schedule_detail(ws: Workspace, row: Row, zone: str) -> Detail:
    listed = row.listed
    schedule, run, now = listed.schedule, listed.last_run, ws.now()
    spec = schedule.spec
    aside = Text()
    if run and run.started_at:
        when = f"pid {run.pid}" if run.executing and run.pid else None
        aside = dotted(text.outcome(run, now), when or text.near_time(run.started_at, now, zone))
    work = Text.assemble(("" if spec.flow else "$ ", ACCENT), line(work_words(spec)))
    settings = dotted(
        _standing(ws, listed, zone),
        line(text.mute_words(listed.mute, now, zone), WARNING) if listed.mute else None,
        listed.when,
        spec.when.zone if spec.when.zone != zone else None,
        (run and whereabouts(ws, run)) or (spec.job.via and f"via {spec.job.via}"),
        f"in {spec.env}" if spec.env != DEFAULT_ENVIRONMENT else None,
        f"booked by run {schedule.booked_by}" if schedule.booked_by else None,
        f"tagged {', '.join(spec.tags)}" if spec.tags else None,
        None if spec.policy.log else "keeps one success",
    )
    title = dotted(line(schedule.ref, "bold"), line(spec.description, QUIET))
    work = dotted(work, row.version, " ".join(data_entries(spec.data)))
    failures = (each for each in (run, *listed.recent) if each and each.state in FAILURES)
    if listed.failures and (failed := next(failures, None)):
        facts = [dotted(_streak(schedule, now, zone), settings), work]
        output = last_words(ws, run) if run else ()
        return Detail(title, aside, facts, (), output, failed.symptom or failed.error)
    unreadable = spec.fault or listed.when == "?"
    coming = () if unreadable else islice(preview(ws, spec, now, schedule), _MOST_COMING)
    return Detail(
        title,
        aside,
        [work, settings],
        [_coming_line(each, zone, spec.when.zone) for each in coming],
        last_words(ws, run) if run else (),
    )


def _streak(schedule: Schedule, now: datetime, zone: str) -> Text:
    count, success = schedule.failure_streak, schedule.last_success_at
    since = (
        f"since its success of {text.near_time(success, now, zone)}"
        if success
        else "and no success yet"
    )
    return Text(f"{counted(count, 'failure')} {since}")


def _standing(ws: Workspace, listed: Listed, zone: str) -> Text | None:
    schedule, now = listed.schedule, ws.now()
    # A one-time schedule is finished as soon as its run begins, and the run tells the rest.
    fired = listed.status == "finished" and schedule.kind != "repeat" and listed.last_run
    if listed.status == "active" or fired:
        return None
    pause = present_pause(ws, schedule) if listed.status == "paused" else None
    if pause and pause.ends_at != FOREVER:
        end = text.near_time(pause.ends_at, now, zone)
        return line(f"{pause.words.capitalize()} until {end}", WARNING)
    return text.status_text(listed.status, listed.status_reason)


def _coming_line(coming: Coming, zone: str, own_zone: str) -> Text:
    """In the display zone, and beside that in the schedule's own if it differs, or else in UTC."""
    at, seconds = coming.at, bool(coming.at.second)
    local = f"{text.day_words(at, zone):<10} {text.clock_words(at, zone, seconds)}"
    other = "UTC" if own_zone == zone else own_zone
    city = other.rpartition("/")[2].replace("_", " ")
    beside = "" if other == zone else f"  {text.clock_words(at, other)} {city}"
    entry = Text.assemble((local, "dim strike" if coming.withheld else ""), (beside, QUIET))
    if coming.withheld:
        entry.append_text(line(f"  {coming.withheld}", QUIET))
    elif coming.clock_change:
        entry.append_text(line("  ◆ clocks change", WARNING))
    return entry
