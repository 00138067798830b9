"""The week's list and its keys, over the load of the cursor's day."""

import asyncio
from collections.abc import Hashable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scheduler_tui.errors import BadInput
from scheduler_tui.model.reports.outside import OutsideJob
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.week import Entry, Week
from scheduler_tui.workspace.reports.week_load import Load
from scheduler_tui.workspace.schedules.enable import skip_occurrence
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.lines import Pane
from screens.base.live import Live
from screens.base.navigation import open_run, open_schedule, open_why
from screens.base.text import near_time
from screens.tabs.week.agenda import Agenda, AgendaRow, Fold
from screens.tabs.week.cells import COLUMNS, day_heading, entry_cells, entry_summary, load_lines
from screens.tabs.week.survey import Survey
from screens.widgets.query import HINT
from screens.widgets.row_list import RowList
from screens.widgets.rows import Heading, PagedRows

_EMPTY = "Nothing is due in the next seven days. Press n to make a schedule."
# In seconds: the work done before anything is drawn, and then between keys.
_AT_ONCE, _BETWEEN_KEYS = 0.03, 0.005


class WeekTab(Live):
    DEFAULT_CSS = "WeekTab { height: 1fr; }"
    BLANK = True
    CHANGING = ("skip",)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "skip", "skip", tooltip="skip or unskip this run"),
        Binding("z", "fold", "unfold", tooltip="fold or unfold its runs"),
        Binding("W", "quiet", "quiet times", tooltip="find a maintenance window"),
        Binding(
            "c", "outside", "cron too", tooltip="with or without the jobs of cron, at and timers"
        ),
        Binding("right_square_bracket", "day(1)", "next day"),
        Binding("left_square_bracket", "day(-1)", "previous day", show=False),
        Binding("w", "why", "why", tooltip="whether it runs, and why", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.rows: RowList[AgendaRow] = RowList(
            COLUMNS,
            self._cells,
            key=lambda row: row.key,
            empty=_EMPTY,
            filter_hint=HINT,
            marks_for="s",
        )
        self._pane = Pane()
        # Set here, since the app's own styles would override a default.
        self._pane.set_styles("height: 25vh; min-height: 5; max-height: 8;")
        self._open_folds: set[Fold] = set()
        self._survey: Survey | None = None
        self._outdated = False
        # None while only our own are shown.
        self._outside: list[OutsideJob] | None = None
        # What is in view: it stays until a newer reading has something better.
        self._agenda: Agenda | None = None
        self._load: Load | None = None
        self._counted = False

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._pane

    def reload(self) -> None:
        survey = self._survey
        self._outdated = True
        if survey is None or survey.failed or not survey.answers(self.zone, self.rows.filter):
            self._agenda, self._load, self._counted = None, None, False
            self._read_afresh()
        elif survey.rested or not survey.take_in_changes():
            self._read_afresh()
        else:
            self._carry_on(survey)

    def tick(self) -> None:
        survey = self._survey
        if survey and survey.rested and (self._outdated or survey.is_behind(self.app.now())):
            self._read_afresh()
        self._show_pane()

    def on_row_list_highlighted(self) -> None:
        self._show_pane()
        self.refresh_bindings()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        source = event.item.entry.source
        if source.kind == "outside":
            self.app.open("machine", source.name)
        else:
            (open_run if source.kind == "wait" else open_schedule)(self.app, source.id)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        row = self.rows.current
        entry = row and row.entry
        of_a_schedule = bool(entry and entry.source.is_schedule)
        possible = {
            "skip": of_a_schedule,
            "why": of_a_schedule,
            "fold": bool(row and entry and (entry.folded or row.in_fold)),
            "day": row is not None,
        }
        return possible.get(action, True) and super().check_action(action, parameters)

    def action_fold(self) -> None:
        row, agenda = self.rows.current, self._agenda
        if row and row.entry and agenda:
            self.rows.go_to(agenda.index_of(AgendaRow(row.day, row.entry)))
            self._open_folds ^= {(row.day.date, row.entry.source.id)}
            self._show(agenda.week)

    def action_day(self, step: int) -> None:
        row, agenda = self.rows.current, self._agenda
        if row and agenda:
            days = [day for day in agenda.week.days[::step] if day.lines]
            later = (day for day in days if step * (day.date - row.day.date).days > 0)
            # From below, so that the day's heading lands at the top.
            self.rows.action_last()
            self.rows.go_to(agenda.heading_of(next(later, row.day)))

    def action_outside(self) -> None:
        def show(outside: list[OutsideJob] | None) -> None:
            self._outside, self._survey = outside, None
            self.app.reload()

        def scanned(found: tuple[list[OutsideJob], list[str]]) -> None:
            show(found[0])
            unread = f" {counted(len(found[1]), 'place')} could not be read." if found[1] else ""
            self.app.notify(f"With what cron, anacron, at and timers run; c hides it.{unread}")

        if self._outside is None:
            self.app.in_background(_scan, scanned, self.app.complain)
        else:
            show(None)

    def action_quiet(self) -> None:
        self.app.open("quiet", self._outside or ())

    def action_why(self) -> None:
        if (row := self.rows.current) and row.entry:
            open_why(self.app, row.entry.source.id, row.entry.at)

    def action_skip(self) -> None:
        entries = [row.entry for row in self.rows.targets if row.entry]
        entries = [each for each in entries if each.source.is_schedule]
        if any(each.folded for each in entries):
            self.app.notify("That line holds many runs. Unfold it with z, and pick one.")
            return
        undo = all(each.skipped for each in entries)

        def skip(ws: Workspace) -> None:
            for entry in entries:
                skip_occurrence(ws, entry.source.id, entry.at, undo=undo)

        def done(_: None) -> str:
            return f"{self._named(entries)} {'will run again' if undo else 'skipped'}."

        perform(self.app, skip, done, marked=self.rows)

    def _named(self, entries: list[Entry]) -> str:
        if len(entries) != 1:
            return counted(len(entries), "run")
        return f"{entries[0].source.name} at {near_time(entries[0].at, self.app.now(), self.zone)}"

    def _read_afresh(self) -> None:
        self._survey, self._outdated = None, False
        try:
            self._survey = Survey(self.ws, self.zone, self.rows.filter, self._outside or ())
        except BadInput as error:
            self.rows.no_match = error.message
            self.rows.show(())
            self._show_pane()
            return
        self._carry_on(self._survey)

    def _carry_on(self, survey: Survey) -> None:
        if survey.is_small:
            survey.work(_AT_ONCE)
        if survey.week or self._agenda is None:
            self._take(survey)
        if not survey.done:
            self.run_worker(self._finish(survey), group="survey", exclusive=True)

    async def _finish(self, survey: Survey) -> None:
        drawn = asyncio.Event()
        self.call_after_refresh(drawn.set)
        await drawn.wait()
        while survey is self._survey and not survey.done:
            was_counted = survey.week is not None
            with self.app.reading():
                survey.work(_BETWEEN_KEYS)
                if survey.done or (survey.week and not was_counted):
                    survey.take_in_changes()
                    self._take(survey)
            await asyncio.sleep(0.001)

    def _take(self, survey: Survey) -> None:
        week = survey.week or survey.glimpse()
        if survey.load or (self._load and not self._load.fits(week)):
            self._load = survey.load
        # The full week may have rows before the first one that was shown early.
        stays_on_top = not self._counted and self.rows.index <= 1
        self._counted = survey.week is not None
        self._show(week)
        if stays_on_top:
            self.rows.action_first()

    def _show(self, week: Week) -> None:
        self._agenda = agenda = Agenda(week, self._open_folds)
        cursor = self.rows.current

        def fetch(limit: int, offset: int) -> list[AgendaRow | Heading]:
            rows = (agenda[index] for index in range(offset, min(offset + limit, len(agenda))))
            return [row if row.entry else self._heading(row) for row in rows]

        def locate(key: Hashable) -> int | None:
            return agenda.index_of(cursor) if cursor and cursor.key == key else None

        is_empty = self._counted and not any(day.lines for day in week.days)
        self.rows.show(PagedRows(0 if is_empty else len(agenda), fetch, locate))
        self._show_pane()

    def _heading(self, row: AgendaRow) -> Heading:
        if row.is_gap:
            return Heading(Text())
        return Heading(day_heading(row.day, self._load, counted=self._counted))

    def _cells(self, row: AgendaRow) -> list[Text]:
        return entry_cells(row, row.entry, self.zone, self._load) if row.entry else []

    def _show_pane(self) -> None:
        row, agenda, load = self.rows.current, self._agenda, self._load
        if row is None or row.entry is None or agenda is None:
            self._pane.show()
            return
        at, summary = row.entry.at, entry_summary(row.entry, self.app.now(), load)
        self._pane.draw(
            lambda width, height: [
                *load_lines(agenda.week, row.day, at, load, width, height - 1),
                Text.assemble(" ", summary),
            ]
        )


def _scan(ws: Workspace) -> tuple[list[OutsideJob], list[str]]:
    # Not at the top: the week is loaded ahead, and few will ask for these.
    from scheduler_tui.importers.machine.machine import Machine
    from scheduler_tui.importers.machine.scan import scan_machine

    scan = scan_machine(Machine(), ws.now())
    return scan.outside_jobs(), scan.unreadable
