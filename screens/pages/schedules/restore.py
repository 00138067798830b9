"""Shows what going back to a change would do, before it is done."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from scheduler_tui.model.change import Change
from scheduler_tui.model.fields.spec_fields import to_fields
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.schedules.history import restore, restored_settings
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.page import Dialog
from screens.base.text import block, full_time, one_line
from screens.form.preview import Preview
from screens.pages.frames import STYLES
from screens.pages.schedules.change_lines import difference_facts
from screens.runtime.base_app import BaseApp
from screens.widgets.facts import at_most, fact_lines

_FIELDS_SHOWN = 8


def offer_restore(app: BaseApp, change: Change) -> None:
    seen = find_schedule(app.ws, change.schedule_id or 0)

    def agreed(_: bool) -> None:
        perform(
            app,
            lambda ws: restore(ws, change.id, seen=seen),
            lambda schedule: f"{schedule.ref} is restored. u undoes it.",
        )

    app.ask(RestoreDialog(app.ws, change, seen, app.zone), agreed)


class RestoreDialog(Dialog[bool]):
    CSS_PATH = STYLES
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "agree", "restore"),
        Binding("escape,n", "back", "no"),
    ]

    def __init__(self, ws: Workspace, change: Change, schedule: Schedule, zone: str) -> None:
        super().__init__(f"Restore {one_line(schedule.ref, 50)}")
        spec, off = restored_settings(schedule, change)
        moment = "after" if change.after else "before"
        verb = "Bring it back" if schedule.deleted_at else "Set it"
        question = f"{verb} as it was {moment} change {change.id}, {full_time(change.at, zone)}?"
        now, then = to_fields(schedule.spec) | {"off": schedule.off}, to_fields(spec) | {"off": off}
        lines = at_most(
            fact_lines(difference_facts(now, then, zone)), _FIELDS_SHOWN, "see the change"
        )
        if not lines and not schedule.deleted_at:
            lines = [Text(" Its settings are the same now.")]
        for each in lines:
            each.truncate(71, overflow="ellipsis")
        self._question = Text("\n").join([block(question), *lines])
        self._preview = Preview(ws, spec, schedule, off)

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(self._question)
            yield self._preview

    def action_agree(self) -> None:
        self.finish(True)
