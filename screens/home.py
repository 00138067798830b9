"""The main screen: five tabs."""

from pkgutil import resolve_name
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.workspace.reports.selections import select_runs, select_schedules
from scheduler_tui.workspace.runs.news import News, note_looked, read_news
from screens.base import navigation
from screens.base.lines import Lines, spread
from screens.base.live import Live
from screens.base.page import Page
from screens.base.text import key_hint, line
from screens.base.theme import BAD, KEY, QUIET
from screens.runtime.base_app import Route
from screens.tabs.repeats import RepeatsTab
from screens.tabs.schedules import SchedulesTab
from screens.widgets.query import ASKING, PAUSED
from screens.widgets.symptom_text import leading_line

TITLES = ("Repeats", "One-off", "Scheduled", "Waiting", "Next 7 days")
# Imported when they are first wanted, so that the first screen does not wait for them.
_LATER_TABS = (
    "one_time:OneOffTab",
    "one_time:ScheduledTab",
    "waiting:WaitingTab",
    "week.tab:WeekTab",
)
_TAB_OF_KIND = {"repeat": 0, "once": 1, "reminder": 2}


class Place(NamedTuple):
    key: str
    words: str


PLACES: dict[Route, Place] = {
    "inbox": Place("i", "inbox of failed runs"),
    "health": Place("C", "health check of schedules"),
    "runs": Place("R", "all runs"),
    "search": Place("f", "find text in all output"),
    "history": Place("H", "history of all changes"),
    "events": Place("E", "all events"),
    "alerts": Place("A", "alert rules"),
    "flows": Place("F", "flows and environments"),
    "hosts": Place("M", "hosts and their loops"),
    "machine": Place("T", "cron jobs and timers here"),
}


class Home(Page[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "new", "new", tooltip="new schedule"),
        *(
            Binding(place.key, f"go('{name}')", name, show=name == "inbox", tooltip=place.words)
            for name, place in PLACES.items()
        ),
        Binding("exclamation_mark", "news", "what went wrong", show=False, key_display="!"),
        Binding("escape", "forget_news", show=False),
        Binding("1", "tab(0)", "go to a tab", show=False, key_display="1-5"),
        *(Binding(str(index + 1), f"tab({index})", show=False) for index in range(1, 5)),
        Binding("tab,right", "step(1)", "next tab", show=False),
        Binding("shift+tab,left", "step(-1)", show=False),
    ]
    CHANGING = ("new",)

    def __init__(self) -> None:
        super().__init__()
        self._index = 0
        self._tabs: dict[int, Live] = {0: RepeatsTab()}
        self._counts: list[int] = []
        self._news: News | None = None
        self._news_line = Lines(id="news")
        self._news_line.display = False

    @property
    def tab(self) -> Live:
        return self._tabs[self._index]

    def body(self) -> ComposeResult:
        yield self._news_line
        yield self.tab

    def on_mount(self) -> None:
        with self.app.reading():
            self._show_news(read_news(self.ws))
            note_looked(self.ws)

    def reload(self) -> None:
        self._draw_titles()
        self.tab.reload()
        self.call_after_refresh(self._count)

    def tick(self) -> None:
        self.tab.tick()

    def reveal(self, schedule: Schedule) -> None:
        """Puts the cursor on it, unless the list in view has no rows of schedules."""
        if isinstance(self.tab, SchedulesTab):
            self.call_later(self.go_to, schedule)

    async def go_to(self, schedule: Schedule) -> None:
        await self.action_tab(_TAB_OF_KIND[schedule.kind])
        with self.app.reading():
            if isinstance(tab := self.tab, SchedulesTab):
                tab.reload()
                if not tab.rows.select(schedule.id):
                    tab.rows.clear_filter()
                    tab.reload()
                    tab.rows.select(schedule.id)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("news", "forget_news"):
            return self._news is not None
        return action != "back" and super().check_action(action, parameters)

    async def action_tab(self, index: int) -> None:
        if index == self._index:
            return
        if index not in self._tabs:
            tab = self._tabs[index] = _make_tab(index)
            tab.display = False
            await self.mount(tab, after=self._news_line)
        self.tab.display = False
        self._index = index
        self.tab.display = True
        parts = self.tab.query("*").exclude("Entry")
        self.set_focus(next((each for each in parts if each.can_focus), self.tab))
        self._draw_titles()
        self.app.reload()

    async def action_step(self, by: int) -> None:
        await self.action_tab((self._index + by) % len(TITLES))

    def action_new(self) -> None:
        navigation.open_form(self.app, "new", kind="once" if self._index in (1, 2) else "repeat")

    def action_go(self, place: Route) -> None:
        self.app.open(place)

    def action_news(self) -> None:
        self.action_go("inbox" if self._news and self._news.mostly_in_inbox else "events")
        self.action_forget_news()

    def action_forget_news(self) -> None:
        self._show_news(None)

    def _show_news(self, news: News | None) -> None:
        self._news, self._news_line.display = news, news is not None
        if news:
            words = line(f" ✗ Since you last looked: {news.words}", BAD)
            key = Text.assemble(key_hint("!", "go there"), " ")
            leading = [news.leading] if news.leading else []
            self._news_line.styles.height = 1 + len(leading)
            self._news_line.show_fitted(
                lambda width: [
                    spread(words, key, width),
                    *(leading_line(group, width) for group in leading),
                ]
            )

    def _count(self) -> None:
        ws = self.ws
        with self.app.reading():
            self._counts = [
                select_schedules(ws, RepeatsTab.WHERE).count(),
                select_schedules(ws, ScheduleFilter(kinds=("once",), finished=False)).count(),
                select_schedules(ws, ScheduleFilter(kinds=("reminder",), finished=False)).count(),
                sum(select_runs(ws, where).count() for where in (ASKING, PAUSED)),
            ]
        self._draw_titles()

    def _draw_titles(self) -> None:
        titles = []
        for index, title in enumerate(TITLES):
            count = f" {self._counts[index]:,}" if index < len(self._counts) else ""
            if index == self._index:
                titles.append(Text(f" {title}{count} ", f"{KEY} reverse"))
            else:
                titles.append(Text.assemble(f" {title}", (f"{count} ", QUIET)))
        bar = Text.assemble(*(part for each in titles for part in (("│", QUIET), each)))[1:]
        self.heading.show(bar)


def _make_tab(index: int) -> Live:
    tab: Live = resolve_name(f"screens.tabs.{_LATER_TABS[index - 1]}")()
    return tab
