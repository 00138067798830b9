"""`hook`."""

from typing import Annotated
from urllib.parse import quote

import typer

from scheduler_tui.cli.arguments import OptionalRef, Ref
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, LISTING
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.formats.records import Record, instant
from scheduler_tui.model.fields.values import read_number
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.schedules.hooks import ListedHook, add_hook, list_hooks, remove_hooks

_FIELDS = ("id", "schedule", "schedule_id", "path", "by", "created_at", "refused", "ref")


@command("hook list", LISTING, examples=["scheduler hook list"], default=True)
def list_command(call: Call, ref: OptionalRef = None) -> None:
    """List the hooks. Their tokens cannot be shown again."""
    hooks = list_hooks(call.ws, None if ref is None else find_schedule(call.ws, ref))
    columns: list[Column[ListedHook]] = [
        Column("Id", lambda each: each.hook.id),
        Column("Schedule", lambda each: each.schedule.ref, least=20),
        Column("By", lambda each: each.hook.owner),
        Column("Added", lambda each: call.time(each.hook.created_at)),
        Column("Refused", lambda each: each.refusal or "", least=20),
    ]
    empty = "There are no hooks; `scheduler hook add NAME` makes one."
    call.listing(hooks, _record, columns, empty=empty, header=_FIELDS)


@command("hook add", CHANGE, examples=["scheduler hook add deploy"])
def add_command(call: Call, ref: Ref) -> None:
    """Print a new token that starts this one schedule, through `scheduler serve`.

    Only its hash is stored. The schedule's earlier tokens stay good until they are removed.
    """
    added, token = add_hook(call.ws, ref)

    def words() -> None:
        text.note(f"Added hook {added.hook.id} to {added.schedule.ref}. Its token, shown once:")
        print(token, flush=True)
        text.note(f"Send it as `Authorization: Bearer TOKEN` with POST {_path(added)}", "dim")

    call.report(_record(added) | {"token": token}, words)


@command(
    "hook remove",
    CHANGE,
    examples=["scheduler hook remove deploy", "scheduler hook remove deploy --id 3"],
)
def remove_command(
    call: Call,
    ref: Ref,
    id: Annotated[str | None, typer.Option("--id", metavar="N", help="Only this one.")] = None,
) -> None:
    """Remove a schedule's hooks. Their tokens stop working at once."""
    removed = remove_hooks(call.ws, ref, None if id is None else read_number(id, "id"))
    words = f"Removed {counted(len(removed), 'hook')} of {removed[0].schedule.ref}."
    call.report([_record(each) for each in removed], words)


def _path(listed: ListedHook) -> str:
    schedule = listed.schedule
    parts = filter(None, (schedule.qualifier, schedule.name))
    return "/hooks/" + "/".join(quote(part, safe="") for part in parts)


def _record(listed: ListedHook) -> Record:
    hook, schedule, refusal = listed
    made = instant(hook.created_at)
    values = hook.id, schedule.name, schedule.id, _path(listed), hook.owner, made, refusal
    return dict(zip(_FIELDS, (*values, schedule.ref), strict=True))
