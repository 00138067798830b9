"""Every change, of one schedule or of all: who made it, and how to go back to it."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.reports.selections import select_changes
from scheduler_tui.workspace.schedules.history import spec_after
from screens.base.lines import Drawing
from screens.base.navigation import open_form, open_schedule
from screens.base.text import dotted, full_time, line, near_time
from screens.base.theme import QUIET
from screens.pages.frames import FactSheet, ListPage
from screens.pages.schedules.change_lines import (
    action_text,
    change_facts,
    difference_facts,
    gist,
    note_facts,
)
from screens.pages.schedules.restore import offer_restore
from screens.runtime.actions_taken import SCHEDULES, Scope
from screens.widgets.facts import at_most, fact_lines, ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column, stored_rows

_COLUMNS = (
    Column("WHEN", 12),
    Column("WHO", 7, grow=1, most=14),
    Column("DID", 8, grow=1, most=12),
    Column("TO", 14, grow=3, most=28),
    Column("CHANGE", 22, grow=6),
    Column("REFERENCE", 14, drop=1),
)
_NO_CHANGE = "Nothing has been changed yet. Every edit shows here, and you can go back to any."


class HistoryPage(ListPage[Change]):
    CHANGING = ("restore", "use_as_new")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "restore", "restore", tooltip="go back to this change"),
        Binding("c", "use_as_new", "use as new", tooltip="use as a new schedule"),
        Binding("D", "deleted", "deleted", tooltip="only deleted schedules"),
        Binding("s", "schedule", "schedule", tooltip="open its schedule"),
    ]

    def __init__(self, schedule_id: int | None = None) -> None:
        hint = "name, person, action, change ref or reason"
        super().__init__("History", RowList(_COLUMNS, self._cells, filter_hint=hint))
        self._schedule_id = schedule_id
        self.scope = Scope(SCHEDULES, schedule_id)
        self._deleted_only = False

    def reload(self) -> None:
        where = ChangeFilter(
            schedule_id=self._schedule_id,
            with_answers=True,
            search=self.rows.filter,
            still_deleted=self._deleted_only,
        )
        self.rows.empty = "No schedule is deleted." if self._deleted_only else _NO_CHANGE
        self.rows.show(stored_rows(select_changes(self.ws, where)))
        count = len(self.rows.rows)
        if self._deleted_only:
            self.entitle("Deleted schedules", str(count), Text("D shows all changes", QUIET))
        else:
            of = self._schedule_id and find_schedule(self.ws, self._schedule_id).ref
            self.entitle(f"History of {of}" if of else "History", counted(count, "change"))
        self.show_details()

    def details(self, item: Change) -> Drawing:
        title = dotted(line(item.ref, "bold", 30), action_text(item))
        note = dotted(line(item.actor, limit=20), full_time(item.at, self.zone, seconds=True))
        lines = fact_lines(
            [*note_facts(item), *difference_facts(item.before, item.after, self.zone)]
        )
        return lambda width, height: [
            ruled(width, title, note),
            *at_most(lines, height - 1, "Enter shows all"),
        ]

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.app.push_screen(FactSheet("Change", change_facts(event.item, self.zone)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        change = self.rows.current
        if action in ("restore", "use_as_new") and not (change and change.alters_schedule):
            return False
        if action == "schedule" and not (change and change.schedule_id):
            return False
        if action in ("deleted", "schedule") and self._schedule_id:
            return False
        return super().check_action(action, parameters)

    def action_restore(self) -> None:
        if change := self.rows.current:
            offer_restore(self.app, change)

    def action_use_as_new(self) -> None:
        if change := self.rows.current:
            open_form(self.app, "new", spec=spec_after(change))

    def action_schedule(self) -> None:
        if (change := self.rows.current) and change.schedule_id:
            open_schedule(self.app, change.schedule_id)

    def action_deleted(self) -> None:
        self._deleted_only = not self._deleted_only
        self.reload()

    def _cells(self, change: Change) -> list[Cell]:
        return [
            near_time(change.at, self.app.now(), self.zone),
            change.actor,
            action_text(change),
            change.ref,
            line(gist(change, self.zone), QUIET),
            change.change_ref or "",
        ]
