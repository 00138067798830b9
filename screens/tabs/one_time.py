"""One-off and Scheduled: single runs that a person asked for, and those that a run booked."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.workspace.lookup import find_run
from scheduler_tui.workspace.reports.selections import select_schedules
from screens.base import navigation, text
from screens.base.theme import QUIET
from screens.tabs.schedules import SchedulesTab
from screens.widgets.groups import Group, Row
from screens.widgets.row_line import Cell
from screens.widgets.rows import Column
from screens.widgets.schedule_text import name_cell, next_cell, status_cell, work_words


class OneTimeTab(SchedulesTab):
    HEADINGS: ClassVar[tuple[str, str]] = ("To come", "Started")

    def __init__(
        self, name: Column, origin: Column, made_by: Callable[[Row], str], empty: Callable[[], Text]
    ) -> None:
        columns = (
            name,
            Column("WHAT", 16, grow=3, drop=2),
            origin,
            Column("WHEN", 12, drop=1),
            Column("", 8),
            Column("STATUS", 11),
        )
        super().__init__(columns, self._cells, self._by_progress, empty)
        self._made_by = made_by

    def _by_progress(self, where: ScheduleFilter) -> list[Group]:
        to_come, started = self.HEADINGS
        parts = {
            to_come: replace(where, finished=False, soonest_first=True),
            started: replace(where, finished=True, newest_first=True),
        }
        return [
            Group(title, part, select_schedules(self.ws, part).count())
            for title, part in parts.items()
        ]

    def _cells(self, row: Row) -> list[Cell]:
        listed, now = row.listed, self.app.now()
        began = listed.last_run.started_at if listed.last_run and row.schedule.finished_at else None
        at = began or listed.next_run or row.schedule.spec.when.at
        return [
            name_cell(row),
            work_words(row.schedule.spec),
            self._made_by(row),
            text.near_time(at, now, self.zone) if at else "",
            Text(text.relative(began, now), QUIET) if began else next_cell(listed, now),
            status_cell(listed, now),
        ]


class OneOffTab(OneTimeTab):
    WHERE = ScheduleFilter(kinds=("once",))

    def __init__(self) -> None:
        name, owner = Column("NAME", 16, grow=2, most=36), Column("OWNER", 12, drop=3)
        super().__init__(name, owner, lambda row: row.schedule.owner, self._nothing_yet)

    def _nothing_yet(self) -> Text:
        return self.empty_words(
            "No one-off runs yet.",
            "A one-off runs once: now, or at a time that you choose. You can edit or delete it"
            " until it starts, and then its result shows here.",
            ("n", "makes one"),
        )


class ScheduledTab(OneTimeTab):
    WHERE = ScheduleFilter(kinds=("reminder",))
    HEADINGS = ("Reminders to come", "Reminders that have started")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "booking_run", "booked by", tooltip="the run that booked it")
    ]

    def __init__(self) -> None:
        # A reminder's name mostly repeats that of the run that booked it.
        name = Column("NAME", 24, grow=1, most=40, drop=3)
        booker = Column("BOOKED BY", 16, grow=1, most=30)
        super().__init__(name, booker, self._booker, self._nothing_yet)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.rows.current) and super().check_action(action, parameters)

    def action_booking_run(self) -> None:
        navigation.open_run(self.app, find_run(self.ws, self.target().booked_by or 0).id)

    def _booker(self, row: Row) -> str:
        return f"{row.booker.ref} #{row.booker.id}" if row.booker else text.NOTHING

    def _nothing_yet(self) -> Text:
        return self.empty_words(
            "No job has booked a reminder.",
            "A reminder is a later run that a job books for itself, with"
            " `scheduler remind` or a flow's remind step. What you schedule is under Repeats and"
            " One-off, and Next 7 days shows it all.",
        )
