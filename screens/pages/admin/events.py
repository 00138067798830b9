"""The list of events."""

from typing import ClassVar, get_args

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.model.alerts.event import Event, EventFilter, EventKind
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.alerts.rules import list_rules
from scheduler_tui.workspace.reports.selections import kept_run, select_events
from screens.base.lines import Drawing
from screens.base.navigation import open_run, open_schedule
from screens.base.text import RUN_MARKS, dotted, full_time, near_time
from screens.base.theme import BAD, GOOD, QUIET, WARNING
from screens.pages.admin.rules import RulesPage
from screens.pages.frames import FactSheet, ListPage
from screens.runtime.actions_taken import Scope
from screens.widgets.facts import folded, label_of, ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column, stored_rows

_COLUMNS = (
    Column("WHEN", 12),
    Column("EVENT", 16),
    Column("ABOUT", 14, grow=1, most=30, drop=1),
    Column("MESSAGE", 40, grow=4),
)
_ALL_BUT_SUCCESSES = tuple(kind for kind in get_args(EventKind) if kind != "succeeded")
_MARKS: dict[str, tuple[str, str]] = {
    **{str(state): mark for state, mark in RUN_MARKS.items()},
    **dict.fromkeys(("stopped", "held", "host_silent"), ("✗", BAD)),
    **dict.fromkeys(("overdue", "slow", "recovered", "clock_changed"), ("!", WARNING)),
    "back_to_normal": ("●", GOOD),
}
_EMPTY = "Nothing has gone wrong. Failures, missed runs and the loop's starts and stops show here."


def kind_text(kind: EventKind) -> Text:
    mark, style = _MARKS.get(kind, ("·", QUIET))
    return Text(f"{mark} {label_of(kind).capitalize()}", style)


class EventsPage(ListPage[Event]):
    scope = Scope("events")
    ON_A_ROW = ("schedule",)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "successes", "successes", tooltip="show or hide successes"),
        Binding("r", "rules", "rules", tooltip="who is told of events"),
        Binding("s", "schedule", "schedule", tooltip="open its schedule"),
    ]

    def __init__(self) -> None:
        rows = RowList(_COLUMNS, self._cells, empty=_EMPTY, filter_hint="kind or words")
        super().__init__("Events", rows)
        self._successes = False

    def reload(self) -> None:
        kinds = () if self._successes else _ALL_BUT_SUCCESSES
        where = EventFilter(kinds=kinds, search=self.rows.filter)
        self.rows.show(stored_rows(select_events(self.ws, where)))
        rules = list_rules(self.ws)
        failing = sum(bool(each.error) for each in rules)
        self.entitle(
            "Events",
            f"{len(self.rows.rows):,}",
            None if self._successes else Text("successes hidden", QUIET),
            Text(counted(len(rules), "rule") if rules else "no alert rules", QUIET),
            Text(f"✗ {failing} cannot deliver", BAD) if failing else None,
        )
        self.show_details()

    def details(self, item: Event) -> Drawing:
        title = dotted(kind_text(item.kind), item.ref, f"run {item.run_id}" * bool(item.run_id))
        note = full_time(item.at, self.zone, seconds=True)
        return lambda width, height: [ruled(width, title, note), *folded(item.message, width)]

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        chosen: Event = event.item
        with self.app.reading():
            if chosen.run_id and kept_run(self.ws, chosen.run_id):
                open_run(self.app, chosen.run_id)
            else:
                self.app.push_screen(event_sheet(chosen, self.zone))

    def action_successes(self) -> None:
        self._successes = not self._successes
        self.reload()

    def action_rules(self) -> None:
        self.app.push_screen(RulesPage())

    def action_schedule(self) -> None:
        if (event := self.rows.current) and event.schedule_id:
            open_schedule(self.app, event.schedule_id)

    def _cells(self, event: Event) -> list[Cell]:
        when = near_time(event.at, self.app.now(), self.zone)
        return [when, kind_text(event.kind), event.ref or "", event.message]


def event_sheet(event: Event, zone: str) -> FactSheet:
    when = full_time(event.at, zone, seconds=True)
    return FactSheet("Event", [("event", kind_text(event.kind)), ("at", when), ("", event.message)])
