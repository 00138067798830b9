"""`scan`."""

from datetime import datetime

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING
from scheduler_tui.cli.imports.options import Root
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.tables import Column, print_details, print_table
from scheduler_tui.formats.records import Record, instant
from scheduler_tui.importers.machine.job import Job
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.machine.scan import Scan, scan_machine
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.wall_clock import wall_time

_FIELDS = (
    *("kind", "name", "file", "user", "command", "when", "next_run", "problems"),
    *("line", "will_run", "note"),
)


@command("scan", LISTING, examples=["scheduler scan", "scheduler scan --root /mnt/old --json"])
def scan(call: Call, root: Root = None) -> None:
    """List the jobs of cron, anacron, at and systemd timers, and their problems.

    It changes nothing, runs no job and needs no store. Only root can see every user's jobs.
    """
    found = scan_machine(Machine(root), call.clock())
    if call.for_people and found.jobs:
        _print(found, found.jobs[: call.limit(len(found.jobs))])
    else:
        empty = "Cron, anacron, at and systemd have no jobs here."
        call.listing(found.jobs, _record, (), empty=empty, header=_FIELDS)
    for each in found.unreadable:
        text.warn(f"could not read {each}")
    if found.needs_root:
        text.note("Run it as root to see those too.", "dim")


def _record(job: Job) -> Record:
    record = {name: getattr(job, name) for name in _FIELDS}
    record |= {"command": mask_credentials(job.command), "next_run": instant(job.next_run)}
    for name in ("name", "file", "user", "command"):
        # A file may be in any encoding.
        record[name] = record[name].encode(errors="replace").decode()
    return record | {"line": job.line or None}


def _print(found: Scan, jobs: list[Job]) -> None:
    zone = found.machine.zone

    def moment(at: datetime) -> str:
        return wall_time(at, zone).isoformat(" ", "minutes")

    columns: list[Column[Job]] = [
        Column("Kind", lambda job: job.kind),
        Column("Name", lambda job: job.name, least=16),
        Column("User", lambda job: job.user, least=8),
        Column("Next", lambda job: moment(job.next_run) if job.next_run else job.outlook),
        Column("When", lambda job: job.when, least=18),
        Column("Command", lambda job: mask_credentials(job.command), least=24, optional=True),
    ]
    print_table(jobs, columns)
    troubled = [job for job in jobs if job.problems]
    for job in troubled:
        text.say(f"\n{text.one_line(job.name)}  ({text.one_line(job.where)})", "bold")
        print_details(("  !", each) for each in job.problems)
    coming = sum(job.will_run for job in found.jobs)
    text.say(
        f"\n{counted(len(found.jobs), 'job')}, of which {coming:,} will run;"
        f" {sum(bool(job.problems) for job in found.jobs):,} with problems. Times are in {zone}."
    )
    text.note("`scheduler import all --dry-run` shows them as schedules.", "dim")
