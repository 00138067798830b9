"""`show`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import Ref
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT
from scheduler_tui.cli.output.columns import (
    failure_note,
    field_words,
    mute_words,
    run_note,
    time_from_now,
)
from scheduler_tui.cli.output.outcome import status_words
from scheduler_tui.cli.output.tables import print_details
from scheduler_tui.formats.schedule_details import full_schedule_record
from scheduler_tui.model.fields.spec_fields import masked, to_fields
from scheduler_tui.model.fields.table import FIELDS
from scheduler_tui.model.fields.when_input import WHEN_FIELDS
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.reports.listings import Listed, Lister
from scheduler_tui.workspace.reports.triggers import links_of, waiting_words
from scheduler_tui.workspace.schedules.hooks import list_hooks


@command("show", REPORT, examples=["scheduler show backup", "scheduler show 12 --reveal --json"])
def show(
    call: Call,
    ref: Ref,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Show variables' values and URLs' credentials.")
    ] = False,
) -> None:
    """Show one schedule: its status, its next and last run, and its settings."""
    listed = Lister(call.ws).listed(find_schedule(call.ws, ref))
    record = full_schedule_record(call.ws, listed, reveal=reveal) if call.json else {}
    call.report(record, lambda: print_details(_details(call, listed, reveal)))


def _details(call: Call, listed: Listed, reveal: bool) -> Iterator[tuple[str, object]]:
    links, hooks = links_of(call.ws, listed.schedule), list_hooks(call.ws, listed.schedule)
    schedule, spec = listed.schedule, listed.schedule.spec
    fields = to_fields(spec) if reveal else masked(to_fields(spec))
    yield "Name", schedule.ref
    yield "Description", fields.pop("description", None)
    yield "Status", status_words(listed) + failure_note(listed)
    yield "Muted", listed.mute and mute_words(call, listed.mute)
    yield "Command", fields.pop("command", None)
    yield "Flow", fields.pop("flow", None)
    is_timed = spec.when.kind != "trigger"
    yield "When", f"{listed.when} ({spec.when.zone})" if is_timed else listed.when
    yield "Now", None if is_timed or not schedule.armed else f"it {waiting_words(schedule, links)}"
    yield "Sets off", ", ".join(links.sets_off)
    yield "Cron", "\n".join(spec.when.cron)
    yield "Calendar", "\n".join(spec.when.calendar)
    yield "Hooks", "\n".join(each.words for each in hooks)
    yield "Next run", listed.next_run and time_from_now(call, listed.next_run)
    yield "Skips", (schedule.skips and field_words(call, "skips", sorted(schedule.skips))) or None
    yield "Runs left", schedule.runs_left
    yield "Last run", _last_run(call, listed)
    yield "Overlap", fields.pop("overlap", spec.policy.overlap)
    can_miss = schedule.kind == "repeat" and is_timed
    yield FIELDS["missed"].title, fields.pop("missed", spec.policy.missed if can_miss else None)
    for name, value in fields.items():
        if name not in (*WHEN_FIELDS, "name", "env"):
            label = FIELDS[name].title if name in FIELDS else name.replace("_", " ").capitalize()
            yield label, field_words(call, name, value)
    yield "Environment", schedule.environment
    yield "Owner", schedule.owner
    yield "Booked by", schedule.booked_by and f"run {schedule.booked_by}"
    yield "Source", schedule.source
    yield "Id", f"{schedule.id} ({schedule.uuid})"


def _last_run(call: Call, listed: Listed) -> str:
    run = listed.last_run
    if not (run and run.started_at):
        return "never"
    words = f"{run.state}, {time_from_now(call, run.started_at)}, run {run.id}"
    return "\n".join(filter(None, (words, run_note(call, run))))
