"""What every `import` command does with its reviews: the dry run, the take-over and the report."""

import math
import shlex
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.progress_bar import with_progress
from scheduler_tui.cli.output.tables import print_details
from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.formats.records import instant, schedule_record
from scheduler_tui.importers.crontab.dialects import DIALECTS
from scheduler_tui.importers.handover import take_over, take_over_refusal
from scheduler_tui.importers.review import Candidate, Review, import_jobs
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.forecast import preview
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.schedules.advice import advice_for

Record = dict[str, Any]
Zone = Annotated[
    str | None,
    typer.Option("--zone", metavar="ZONE", help="The zone of its times (default: this machine's)."),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would be imported, and change nothing.")
]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Import the rest when some jobs cannot be read.")
]
On = Annotated[bool, typer.Option("--on", help="Turn the schedules on.")]
TakeOver = Annotated[
    bool, typer.Option("--take-over", help="Turn them on here, and off where they ran before.")
]


@dataclass(frozen=True)
class Choices:
    dry_run: bool
    skip_bad: bool
    on: bool
    take_over: bool

    def __post_init__(self) -> None:
        if self.on and self.take_over:
            raise BadInput("cannot go with --take-over, which turns them on itself", field="on")

    @property
    def turns_on(self) -> bool:
        return self.on or self.take_over


@dataclass
class _Outcome:
    review: Review
    done: list[tuple[Candidate, Schedule]]
    backup: Path | None = None


def import_reviews(call: Call, reviews: Sequence[Review], choices: Choices) -> None:
    """An import is all or none. A take-over is so for each place, one after another."""
    ws, dry_run = call.ws, choices.dry_run
    for review in reviews:
        if not choices.skip_bad:
            review.require_readable()
        if choices.take_over and (refusal := take_over_refusal(ws, review)):
            raise refusal
    outcomes, records, failures = [], [], []
    if choices.take_over and not dry_run:
        for review in reviews:
            try:
                moved = take_over(ws, review, review.candidates, wait_for_cron)
                outcomes.append(_Outcome(review, *moved))
            except SchedulerError as error:
                if len(reviews) == 1:
                    raise
                failures.append(f"{review.place.label} was not taken over: {error}")
    else:
        with ws.dry_run() if dry_run else ws.transaction():
            for review in reviews:
                with closing(with_progress(review.candidates, "Importing")) as candidates:
                    done = import_jobs(ws, candidates, on=choices.turns_on)
                outcomes.append(_Outcome(review, done))
            records = _records(call, outcomes, dry_run) if dry_run else []
    records = records or _records(call, outcomes, dry_run)
    call.report(records, lambda: _print_jobs(call, records))
    _print_notes(call, outcomes)
    if call.for_people and (outcomes or not failures):
        text.say(_summary(outcomes, choices))
    if choices.on and records:
        runners = sorted({each.review.place.runner for each in outcomes if each.done})
        text.warn(
            f"if {' or '.join(runners)} still has these jobs, each job now runs twice;"
            " --take-over avoids that."
        )
    if choices.turns_on and records and not dry_run:
        call.warn_if_no_loop()
    if failures:
        raise SchedulerError("\n".join(failures))


def wait_for_cron(seconds: float) -> None:
    text.note(f"Waiting {math.ceil(seconds)}s, until this minute's jobs have started.", "dim")
    time.sleep(seconds)


def _print_notes(call: Call, outcomes: list[_Outcome]) -> None:
    notes = []
    for outcome in outcomes:
        review = outcome.review
        for bad in review.bad:
            text.warn(f"skipped {review.place.label}: {bad}" if outcomes[1:] else f"skipped {bad}")
        for warning in review.warnings:
            text.warn(warning)
        if outcome.done and review.dialect and call.for_people:
            cron = DIALECTS[review.dialect].label
            notes.append(f"Read as {cron} reads it; --dialect names another cron.")
        notes += review.differences if outcome.done else []
    for note in dict.fromkeys(notes):
        text.note(f"Note: {note}")


def _records(call: Call, outcomes: list[_Outcome], dry_run: bool) -> list[Record]:
    lister, records = Lister(call.ws), []
    found = ((each.review.place, *pair) for each in outcomes for pair in each.done)
    for place, candidate, schedule in found:
        coming = next(preview(call.ws, schedule.spec), None)
        record = schedule_record(lister.listed(schedule)) | {
            "from": place.label,
            "line": candidate.line or None,
            "next_run_when_on": instant(coming.at if coming else None),
            "differences": candidate.differences,
            "advice": advice_for(call.ws, schedule.spec),
        }
        unsaved = dry_run and candidate.existing is None
        records.append(record | {"id": None, "uuid": None} if unsaved else record)
    return records


def _print_jobs(call: Call, records: list[Record]) -> None:
    is_mixed = len({record["from"] for record in records}) > 1
    for record in records:
        coming = record["next_run_when_on"]
        line = f"{record['from']}, " if is_mixed else ""
        line += f"line {record['line']}, " if record["line"] else ""
        text.say(f"{record['name']}  ({line}{record['status']})", "bold")
        print_details(
            [
                ("  When", f"{record['when']}, {record['zone']}"),
                ("  Next", coming and f"{call.time(datetime.fromisoformat(coming))} {call.zone}"),
                ("  Runs", record["command"]),
                ("  Input", record["stdin"] and text.one_line(record["stdin"])),
                ("  User", record["user"]),
                *(("  Differs", words) for words in record["differences"]),
                *(("  Advice", words) for words in record["advice"]),
            ]
        )
        text.say()


def _summary(outcomes: list[_Outcome], choices: Choices) -> str:
    dry_run, on = choices.dry_run, choices.turns_on
    reviews = [each.review for each in outcomes]
    done = [candidate for each in outcomes for candidate, _ in each.done]
    added = sum(candidate.existing is None for candidate in done)
    known = sum(len(each.candidates) + each.taken_over for each in reviews) - added
    if not (added or known):
        where = f"in {reviews[0].place.label}" if len(reviews) == 1 else "to import"
        return f"There are no jobs {where}."
    words = f"{'Would import' if dry_run else 'Imported'} {counted(added, 'job')}"
    words += f", turned {'on' if on else 'off'}." if added else "."
    if on and (parked := sum(candidate.parked for candidate in done)):
        is_dateless = all(
            (each.spec.when.kind, each.spec.when.cron) == ("cron", ())
            for each in done
            if each.parked
        )
        why = "with a date that never comes" if is_dateless else "since they did not run before"
        words += f" Left off, {why}: {parked}."
    if known:
        words += f" {counted(known, 'job')} had been imported before"
        words += f"; {len(done) - added} turned on." if len(done) > added else "."
    moved = [(each.review.place, each.backup) for each in outcomes if each.backup]
    if len(moved) == 1:
        place, backup = moved[0]
        undo = shlex.join(["scheduler", "export", "--hand-back", *place.naming])
        kept = "The crontab as it was" if place.runner == "cron" else "What it had"
        runner = "Cron" if place.runner == "cron" else place.runner
        words += (
            f" {runner} stops running them from the next minute. {kept} is in {backup};"
            f" `{undo}` undoes this."
        )
    elif moved:
        words += (
            f" From the next minute they run only here. What was changed is backed up in"
            f" {moved[0][1].parent}; `scheduler export --hand-back --all` undoes this."
        )
    elif added and not (on or dry_run):
        is_live = any(each.refusal is None for each in reviews)
        step = "import again with --take-over" if is_live else "`scheduler on`"
        words += f" When they look right, {step}."
    return words
