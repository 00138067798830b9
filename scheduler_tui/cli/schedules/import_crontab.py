"""`import crontab`: turns a crontab's jobs into schedules."""

import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.progress_bar import with_progress
from scheduler_tui.cli.output.tables import print_details
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.records import instant, schedule_record
from scheduler_tui.importers.crontab.handover import take_over as take_over_jobs
from scheduler_tui.importers.crontab.handover import take_over_refusal
from scheduler_tui.importers.crontab.places import place_of
from scheduler_tui.importers.crontab.review import Candidate, Review, import_jobs, review_crontab
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.forecast import preview
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.schedules.advice import advice_for

Record = dict[str, Any]


@command(
    "import crontab",
    CHANGE,
    examples=[
        "scheduler import crontab --dry-run",
        "scheduler import crontab --take-over",
        "scheduler import crontab /etc/cron.d/backups",
    ],
    default=True,
)
def import_crontab(
    call: Call,
    file: Annotated[
        str | None,
        typer.Argument(metavar="FILE", help="Your own crontab unless given; - is standard input."),
    ] = None,
    system: Annotated[
        bool, typer.Option("--system", help="A user follows the time fields, as under /etc.")
    ] = False,
    zone: Annotated[
        str | None,
        typer.Option("--zone", metavar="ZONE", help="The zone of its times; else the system's."),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            "--dialect",
            metavar="CRON",
            help="debian, ubuntu, cronie, busybox or supercronic; else the installed cron's.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be imported, and change nothing.")
    ] = False,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Import the rest when some lines cannot be read.")
    ] = False,
    on: Annotated[bool, typer.Option("--on", help="Turn the schedules on.")] = False,
    take_over: Annotated[
        bool,
        typer.Option(
            "--take-over", help="Turn them on, and comment their lines out of the crontab."
        ),
    ] = False,
) -> None:
    """Import a crontab's jobs, turned off.

    Each job keeps its times, shell, folder, variables and input. Importing again adds nothing.
    """
    if on and take_over:
        raise BadInput("cannot go with --take-over, which turns them on itself", field="on")
    ws = call.ws
    review = review_crontab(ws, place_of(file, system=system), zone, dialect)
    if not skip_bad:
        review.require_readable()
    if take_over and (refusal := take_over_refusal(ws, review)):
        raise refusal
    backup = None
    if take_over and not dry_run:
        done, backup = take_over_jobs(ws, review, review.candidates, wait_for_cron)
        records = _records(call, done, dry_run)
    else:
        with (
            closing(with_progress(review.candidates, "Importing")) as candidates,
            ws.dry_run() if dry_run else ws.transaction(),
        ):
            done = import_jobs(ws, candidates, on=on or take_over)
            records = _records(call, done, dry_run) if dry_run else []
        records = records or _records(call, done, dry_run)
    call.report(records, lambda: _print_jobs(call, records))
    for bad in review.bad:
        text.warn(f"skipped {bad}")
    for warning in review.warnings:
        text.warn(warning)
    if done and call.for_people:
        text.note(f"Note: Read as {review.dialect.label} reads it; --dialect names another cron.")
    if done:
        for difference in review.differences:
            text.note(f"Note: {difference}")
    if call.for_people:
        text.say(_summary(review, [each for each, _ in done], dry_run, on or take_over, backup))
    if on and done:
        text.warn(
            "if cron still has these lines, each job now runs twice; --take-over avoids that."
        )
    if (on or take_over) and done and not dry_run:
        call.warn_if_no_loop()


def wait_for_cron(seconds: float) -> None:
    text.note(f"Waiting {seconds:.0f}s, until cron has started this minute's jobs.", "dim")
    time.sleep(seconds)


def _records(call: Call, done: list[tuple[Candidate, Schedule]], dry_run: bool) -> list[Record]:
    lister, records = Lister(call.ws), []
    for candidate, schedule in done:
        coming = next(preview(call.ws, schedule.spec), None)
        record = schedule_record(lister.listed(schedule)) | {
            "line": candidate.line,
            "next_run_when_on": instant(coming.at if coming else None),
            "differences": candidate.differences,
            "advice": advice_for(call.ws, schedule.spec),
        }
        unsaved = dry_run and candidate.existing is None
        records.append(record | {"id": None, "uuid": None} if unsaved else record)
    return records


def _print_jobs(call: Call, records: list[Record]) -> None:
    for record in records:
        coming = record["next_run_when_on"]
        text.say(f"{record['name']}  (line {record['line']}, {record['status']})", "bold")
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


def _summary(
    review: Review, done: list[Candidate], dry_run: bool, on: bool, backup: Path | None
) -> str:
    added = sum(candidate.existing is None for candidate in done)
    known = len(review.candidates) - added + review.taken_over
    if not (added or known):
        return f"There are no jobs in {review.place.label}."
    words = f"{'Would import' if dry_run else 'Imported'} {counted(added, 'job')}"
    words += f", turned {'on' if on else 'off'}." if added else "."
    if on and (parked := sum(candidate.parked for candidate in done)):
        words += f" Left off, with a date that never comes: {parked}."
    if known:
        words += f" {counted(known, 'job')} had been imported before"
        words += f"; {len(done) - added} turned on." if len(done) > added else "."
    if backup:
        words += (
            f" Cron stops running them from the next minute. The crontab as it was is in {backup};"
            " `scheduler export --hand-back` undoes this."
        )
    elif added and not (on or dry_run):
        is_live = review.place.cron_reads_it and not review.place.why_passed_over(review.dialect)
        step = "import again with --take-over" if is_live else "`scheduler on`"
        words += f" When they look right, {step}."
    return words
