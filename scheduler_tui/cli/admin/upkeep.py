"""`prune` and `backup`."""

from pathlib import Path
from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM, REPORT
from scheduler_tui.cli.workspace import sql_store
from scheduler_tui.errors import BadInput, NotAllowed
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.workspace.access import sees_all
from scheduler_tui.workspace.settings import read_setting
from scheduler_tui.workspace.upkeep.keep_days import days_kept
from scheduler_tui.workspace.upkeep.retention import prune
from storage.backup import back_up

_NOUNS = {
    "runs": "run",
    "events": "event",
    "deliveries": "message",
    "pauses": "pause",
    "flow_versions": "tested file",
    "schedules": "one-off schedule",
}


@command(
    "prune",
    CHANGE,
    CONFIRM,
    examples=["scheduler prune --dry-run", "scheduler prune --keep-days 7"],
)
def prune_store(
    call: Call,
    keep_days: Annotated[
        str | None,
        typer.Option(
            "--keep-days", metavar="N", help="Keep this many days (default: the keep_days setting)."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count what would go, and remove nothing.")
    ] = False,
) -> None:
    """Remove old runs with their output, and old events.

    Loops do this by themselves. A finished one-off or reminder goes with its runs. Any
    other schedule's last 10 runs stay, and so do those in the inbox, those that something pending
    refers to, and all history.
    """
    days = usual = days_kept(call.ws)
    if keep_days is not None:
        days = read_setting("keep_days", keep_days)
    age = f"older than {counted(days, 'day')}"
    if days < usual and not dry_run:
        call.confirm(f"Remove runs and events {age}, for good?")
    removed = {str(table): count for table, count in prune(call.ws, days, dry_run=dry_run).items()}
    what = [counted(count, _NOUNS[table]) for table, count in removed.items() if count]
    words = f"{'Would remove' if dry_run else 'Removed'} {listed(what or ['nothing'])} {age}."
    call.report({**removed, "keep_days": days, "dry_run": dry_run}, words)


@command("backup", REPORT, examples=["scheduler backup scheduler-backup.db --force"])
def backup(
    call: Call,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Where to write the copy.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Copy the store to one file, while loops go on working.

    The copy fires nothing until `scheduler store review` has been through it.
    """
    if file.strip() in ("", "-"):
        raise BadInput("give a file's name", field="file")
    if not sees_all(call.ws):
        raise NotAllowed("you see only a part of this store, which is no backup; ask an admin")
    path = Path(file).expanduser().absolute()
    back_up(sql_store(call.ws).database, path, call.ws.now(), replace=force)
    size = path.stat().st_size
    call.report({"path": str(path), "bytes": size}, f"Wrote {path} ({size // 1024:,} KiB).")
