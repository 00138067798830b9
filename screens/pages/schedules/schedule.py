"""All about one schedule."""

from itertools import islice
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scheduler_tui.model.change import Change
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.reports.forecast import Coming, preview
from scheduler_tui.workspace.reports.listings import Listed, Lister
from scheduler_tui.workspace.reports.timeline import Moment, Timeline, read_timeline
from scheduler_tui.workspace.reports.triggers import Links, links_of
from scheduler_tui.workspace.schedules.hooks import ListedHook, list_hooks
from screens.actions.schedule_keys import ScheduleKeys
from screens.base.lines import Pane, spread
from screens.base.navigation import open_run
from screens.base.page import Page
from screens.base.text import dotted, line, mute_words
from screens.base.theme import QUIET, WARNING
from screens.pages.admin.events import event_sheet
from screens.pages.frames import STYLES, FactSheet
from screens.pages.schedules.change_lines import change_facts
from screens.pages.schedules.run_plot import MEASURES, run_plot
from screens.pages.schedules.schedule_lines import (
    coming_lines,
    identity_facts,
    link_lines,
    setting_facts,
)
from screens.pages.schedules.timeline import COLUMNS, key_of, moment_cells
from screens.runtime.actions_taken import SCHEDULES, Scope
from screens.widgets.facts import at_most, fact_lines, ruled, side_by_side
from screens.widgets.groups import RECENT_RUNS
from screens.widgets.row_list import RowList
from screens.widgets.schedule_text import status_in_full

_DEPTH = 150
_COMING = 11


class SchedulePage(ScheduleKeys, Page[None]):
    CSS_PATH = STYLES
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "settings", "view all", tooltip="all its settings, in full"),
        Binding("U", "measure", "usage", tooltip="plot durations, CPU time or peak memory"),
        Binding("b", "booker", "booked by", tooltip="the run that booked it"),
    ]

    def __init__(self, schedule_id: int) -> None:
        super().__init__("Schedule")
        self._schedule_id = schedule_id
        self.scope = Scope(SCHEDULES, schedule_id)
        self._listed: Listed | None = None
        self._coming: list[Coming] = []
        self._links = Links({}, {}, 0, [], [])
        self._hooks: list[ListedHook] = []
        self._timeline = Timeline([], [], has_more=False)
        self._depth = _DEPTH
        self._facts = Pane(classes="details")
        self._plot = Pane(classes="plot")
        self._measure = 0
        self._rule = Pane()
        self.rows: RowList[Moment] = RowList(
            COLUMNS, lambda moment: moment_cells(moment, self.app.now(), self.zone), key=key_of
        )

    def body(self) -> ComposeResult:
        yield from (self._facts, self._plot, self._rule, self.rows)

    def targets(self) -> list[Schedule]:
        return [self._listed.schedule] if self._listed else []

    def reload(self) -> None:
        schedule = find_schedule(self.ws, self._schedule_id)
        self._listed = listed = Lister(self.ws).listed(schedule, RECENT_RUNS)
        coming = preview(self.ws, schedule.spec, schedule=schedule)
        self._coming = [] if listed.status == "held" else list(islice(coming, _COMING))
        self._hooks = list_hooks(self.ws, schedule)
        self._links = links_of(self.ws, schedule)
        self._timeline = read_timeline(self.ws, schedule.id, self._depth)
        self._plot.display = schedule.kind == "repeat"
        self.rows.show(self._timeline.moments)
        self.tick()
        self._show_plot()
        self.refresh_bindings()

    def tick(self) -> None:
        if (listed := self._listed) is None:
            return
        now, facts = self.app.now(), setting_facts(listed.schedule, self.zone, self._hooks)
        if listed.mute:
            facts.insert(0, ("alerts", line(mute_words(listed.mute, now, self.zone), WARNING)))
        settings = fact_lines(facts)
        title = Text.assemble(" ", dotted(line(listed.schedule.ref, "bold", 40), listed.when))
        status = status_in_full(listed, now)
        status.truncate(48, overflow="ellipsis")
        self.heading.show_fitted(lambda width: [spread(title, status, width - 1)])

        def drawing(width: int, height: int) -> list[Text]:
            at = width - max(38, width * 2 // 5)
            left = [ruled(at - 1, "Settings"), *at_most(settings, height - 1, "v shows all")]
            for each in left:
                each.truncate(at - 1, overflow="ellipsis")
            right = link_lines(listed.schedule, self._links, width - at)
            if listed.schedule.spec.when.kind != "trigger":
                right.append(ruled(width - at, "Next runs"))
                right += coming_lines(self._coming, now, self.zone, width - at)
            return side_by_side(left, right, at, height)

        self._facts.draw(drawing)

    def on_row_list_highlighted(self) -> None:
        self._show_plot()
        if self._timeline.has_more and self.rows.index == len(self.rows.rows) - 1:
            self._depth += _DEPTH
            self.app.reload()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        moment: Moment = event.item
        if isinstance(moment, Run):
            open_run(self.app, moment.id)
        elif isinstance(moment, Change):
            self.app.push_screen(FactSheet("Change", change_facts(moment, self.zone)))
        else:
            self.app.push_screen(event_sheet(moment, self.zone))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "booker":
            return any(schedule.booked_by for schedule in self.targets())
        if action == "measure":
            return self._plot.display
        return super().check_action(action, parameters)

    def action_settings(self) -> None:
        for schedule in self.targets():
            facts = [
                ("name", schedule.name),
                *setting_facts(schedule, self.zone, self._hooks),
                *[("sets off", ", ".join(self._links.sets_off))] * bool(self._links.sets_off),
                *identity_facts(schedule, self.zone),
            ]
            self.app.push_screen(FactSheet("Settings", facts))

    def action_booker(self) -> None:
        for schedule in self.targets():
            open_run(self.app, schedule.booked_by or 0)

    def action_measure(self) -> None:
        self._measure = (self._measure + 1) % len(MEASURES)
        self._show_plot()

    def _show_plot(self) -> None:
        runs, moment = self._timeline.runs, self.rows.current
        chosen = moment.id if isinstance(moment, Run) else None
        measure = MEASURES[self._measure]
        self._plot.draw(lambda width, height: run_plot(measure, runs, chosen, width, height))
        note = Text("runs, changes and events", QUIET)
        self._rule.draw(lambda width, height: [ruled(width, "Timeline", note)])
