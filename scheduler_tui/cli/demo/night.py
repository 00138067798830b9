"""The demo's bad night: a server's jobs, some 200 failures of six causes, and ailing schedules."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from scheduler_tui.cli.demo import night_output as printed
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.timing.occurrences import last_between
from scheduler_tui.workspace.runs.staging import stage_run
from scheduler_tui.workspace.schedules.edits import add_schedule
from scheduler_tui.workspace.workspace import Workspace


class _Job(NamedTuple):
    name: str
    cron: str
    # Its past runs, oldest first: `.` succeeded, `x` failed and `o` was skipped for an overlap.
    past: str
    failure: str = ""
    exit_code: int = 1
    # What its successes took, in turn.
    seconds: Sequence[int] = (41, 38, 44)
    timeout: str | None = None


_REGIONS = ("eu-west", "eu-north", "us-east", "ap-south")
# Every job is this script, so all goes well from now on, as if the causes had been mended.
_SCRIPT = '#!/bin/sh\necho "starting $1"; sleep 0.2; echo done\n'


def _jobs() -> Iterator[_Job]:
    for number, region in enumerate(_REGIONS):
        for shift, shop in enumerate(("retail", "wholesale", "outlet")):
            minute = 7 * number + 2 * shift
            name = f"orders-export-to-warehouse-{region}-{shop}"
            yield _Job(name, f"{minute},{minute + 30} * * * *", "....xxxxxxxx", printed.EXPORT)
        name = f"postgres-logical-backup-production-{region}"
        yield _Job(name, f"{10 + number} * * * *", "....xxxx", printed.DUMP)
    for kind in ("revenue", "stock"):
        name = f"analytics-refresh-materialized-views-{kind}"
        yield _Job(name, "*/20 * * * *", "...." + "x" * 12, printed.VIEWS, 2)
        name = f"search-index-incremental-update-{kind}"
        yield _Job(name, "*/30 * * * *", "..." + "x" * 9 + "..", printed.INDEX)
    yield _Job(
        "media-mirror-originals-from-origin",
        "*/30 * * * *",
        "..." + "x" * 12 + ".",
        printed.MIRROR,
        11,
    )
    yield _Job(
        "pricing-fetch-exchange-rates",
        "*/10 * * * *",
        "..." + "x" * 18 + "." * 6,
        printed.RATES,
        22,
    )
    yield _Job("backups-copy-to-offsite-vault", "40 */2 * * *", "......xxxx", printed.OFFSITE, 255)
    yield _Job("billing-reconcile-ledger-with-bank", "25 * * * *", "x" * 7, printed.LEDGER, 127)
    yield _Job(
        "orders-release-expired-reservations",
        "*/30 * * * *",
        "..x...x.x....x..x..",
        printed.DEADLOCK,
    )
    yield _Job(
        "analytics-rebuild-customer-segments",
        "0 3 * * *",
        "." * 6,
        seconds=(3100, 3290, 3410),
        timeout="1h",
    )
    yield _Job("media-generate-missing-thumbnails", "*/15 * * * *", ".o" * 6, seconds=(1010, 1130))
    slower = (230, 241, 236, 250, 262, 301, 355, 420, 510, 604, 730, 845)
    yield _Job("postgres-vacuum-analyze-production", "30 4 * * *", "." * 12, seconds=slower)


def stage_night(ws: Workspace, folder: str) -> None:
    script = Path(folder, "job")
    script.write_text(_SCRIPT, encoding="ascii")
    with ws.transaction() as now:
        past = []
        for job in _jobs():
            typed = {"name": job.name, "cron": job.cron, "command": f"sh job {job.name}"}
            typed |= {"zone": ws.settings.shown_zone} | (
                {"timeout": job.timeout} if job.timeout else {}
            )
            schedule = add_schedule(ws, build_spec(typed, now, Origin(folder)))
            latest = now - timedelta(seconds=max(job.seconds))
            times = last_between(
                schedule.spec.when, now - timedelta(days=30), latest, len(job.past)
            )
            past += [(at, schedule.id, number, job) for number, at in enumerate(times)]
        for count, (at, schedule_id, number, job) in enumerate(sorted(past)):
            mark = job.past[number]
            seconds = job.seconds[number % len(job.seconds)] if mark == "." else 1 + count % 4
            output = job.failure if mark == "x" else printed.WELL
            stage_run(
                ws,
                schedule_id,
                at,
                None if mark == "o" else timedelta(seconds=seconds),
                job.exit_code if mark == "x" else 0,
                output.format(at=f"{at:%F %T}", n=48_000 + 37 * count),
            )
