"""What `--json` prints of one schedule in full, whether it is shown or has just been saved."""

from scheduler_tui.formats.records import Record, schedule_record
from scheduler_tui.model.schedule import awaited
from scheduler_tui.workspace.reports.listings import Listed
from scheduler_tui.workspace.reports.triggers import links_of
from scheduler_tui.workspace.schedules.hooks import list_hooks
from scheduler_tui.workspace.workspace import Workspace


def full_schedule_record(ws: Workspace, listed: Listed, *, reveal: bool = False) -> Record:
    links = links_of(ws, listed.schedule)
    return schedule_record(listed, reveal=reveal) | {
        "hooks": [each.hook.id for each in list_hooks(ws, listed.schedule)],
        "waits_for": awaited(listed.schedule),
        "files_waiting": links.files_waiting,
        "sets_off": links.sets_off,
    }
