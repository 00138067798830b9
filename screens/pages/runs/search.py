"""A search through all kept output. It works on a thread, and hits are listed as they come."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from itertools import islice
from time import monotonic
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.engine.indexer import start_indexer
from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.search.hits import Hit, Search, around
from scheduler_tui.workspace.workspace import Workspace
from screens.base.lines import Drawing
from screens.base.navigation import open_run, open_schedule
from screens.base.text import line, near_time, outcome, run_mark
from screens.base.theme import ACCENT, BAD, QUIET
from screens.pages.frames import ListPage
from screens.runtime.actions_taken import Scope
from screens.widgets.facts import ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (
    Column("RUN", 8, right=True, lends=True),
    Column("NAME", 18, grow=1, most=32),
    Column("PLANNED", 12, lends=True),
    Column("LINE", 36, grow=3),
)
_EMPTY = "Find any text in all that jobs have printed, in any letter case."
_SPANS = {None: None, "last 24 hours": timedelta(days=1), "last 7 days": timedelta(days=7)}
_MOST = 1000
_LOOK_EVERY = 0.1
# Seconds after a key, so that each letter does not start a search of its own.
_TYPING = 0.12
# Before it searches again for what is new, it rests this many times as long as it worked.
_REST = 20


@dataclass
class _Round:
    """One search. Its thread adds the hits."""

    began: float = 0.0
    ended: float | None = None
    hits: list[Hit] = field(default_factory=list)
    error: str | None = None


class SearchPage(ListPage[Hit]):
    scope = Scope("runs")
    ON_A_ROW = ("schedule",)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "only", "only this", tooltip="only this schedule, or all"),
        Binding("t", "span", "time", tooltip="the last day, week, or all time"),
        Binding("s", "schedule", "schedule", tooltip="open its schedule"),
    ]

    def __init__(self) -> None:
        rows = RowList(
            _COLUMNS, self._cells, key=lambda hit: hit.run.id, empty=_EMPTY, filter_hint="text"
        )
        super().__init__("Search", rows)
        self._only: Run | None = None
        self._span: str | None = None
        self._asked: object = None
        self._round: _Round | None = None
        self._repeating = self._stale = self._has_indexed = False

    async def on_mount(self) -> None:
        self._looking = self.set_interval(_LOOK_EVERY, self._show, pause=True)
        await self.rows.action_filter()

    def on_unmount(self) -> None:
        self._round = None

    def reload(self) -> None:
        asked = self.rows.filter, self._only, self._span
        self._stale = asked == self._asked
        if not self._stale:
            self._asked = asked
            self._begin(repeating=False)

    def tick(self) -> None:
        last = self._round
        if last and last.ended and self._stale:
            rested = monotonic() - last.ended > _REST * (last.ended - last.began)
            if rested:
                self._stale = False
                self._begin(repeating=True)

    def details(self, item: Hit) -> Drawing:
        title = line(f"Line {item.number:,} of run {item.run.id} of {item.run.ref}", "bold")
        result = outcome(item.run, self.app.now())

        def drawing(width: int, height: int) -> list[Text]:
            found = self._marked(around(item.line, self.rows.filter, 2 * (width - 2)))
            own = found.wrap(self.app.console, width - 2, overflow="fold", no_wrap=False)
            room = max(0, height - 1 - len(own))
            above = item.above[::-1][: max(room // 2, room - len(item.below))][::-1]
            near = [[line(each, QUIET) for each in side] for side in (above, item.below)]
            rows = (Text.assemble(" ", each) for each in (*near[0], *own, *near[1]))
            return [ruled(width, title, result), *rows]

        return drawing

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        open_run(self.app, event.item.run.id, self.rows.filter)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "only":
            return bool(self._only or (self.rows.current and self.rows.current.run.schedule_id))
        return super().check_action(action, parameters)

    def action_only(self) -> None:
        self._only = self.rows.current.run if self.rows.current and not self._only else None
        self.reload()

    def action_span(self) -> None:
        spans = list(_SPANS)
        self._span = spans[(spans.index(self._span) + 1) % len(spans)]
        self.reload()

    def action_schedule(self) -> None:
        if (hit := self.rows.current) and hit.run.schedule_id:
            open_schedule(self.app, hit.run.schedule_id)

    def _begin(self, *, repeating: bool) -> None:
        self._round, self._repeating = _Round() if self.rows.filter else None, repeating
        if this := self._round:
            span = _SPANS[self._span]
            where = RunFilter(
                schedule_id=self._only.schedule_id if self._only else None,
                planned_from=self.app.now() - span if span else None,
            )
            work = partial(self._search, this, self.rows.filter, where)
            self.set_timer(_TYPING, partial(self._start, this, work))
            self._looking.resume()
        self._show()

    def _start(self, this: _Round, work: Callable[[Workspace], None]) -> None:
        if this is self._round:
            this.began, end = monotonic(), partial(self._end, this)
            self.app.in_background(work, end, end)

    def _search(self, this: _Round, text: str, where: RunFilter, ws: Workspace) -> None:
        search = Search(ws, text, where)
        for hit in islice(search.hits(lambda: this is not self._round), _MOST):
            this.hits.append(hit)
        if search.index_is_behind and not self._has_indexed:
            self._has_indexed = True
            start_indexer(ws)

    def _end(self, this: _Round, error: SchedulerError | None) -> None:
        this.ended, this.error = monotonic(), str(error) if error else None
        if this is self._round:
            self._show()

    def _show(self) -> None:
        this = self._round
        going = this is not None and this.ended is None
        if not going:
            self._looking.pause()
        elif self._repeating:
            return
        hits = list(this.hits) if this else []
        nothing = "Searching…" if going else "No run's kept output has that."
        self.rows.no_match = nothing if this else None
        self.rows.show(hits)
        count = f"the newest {_MOST:,} runs" if len(hits) == _MOST else counted(len(hits), "run")
        self.entitle(
            "Search",
            count if this else None,
            self._only.ref if self._only else None,
            self._span,
            Text("searching…", ACCENT) if going else None,
            line(this.error, BAD) if this and this.error else None,
        )
        self.show_details()

    def _cells(self, hit: Hit) -> list[Cell]:
        run, room = hit.run, max(24, self.app.size.width * 2 // 5)
        when = near_time(run.planned_at, self.app.now(), self.zone)
        shown = around(hit.line.strip(), self.rows.filter, room, cut_end=False)
        return [
            Text.assemble(f"{run.id} ", run_mark(run.state)),
            run.ref,
            when,
            self._marked(shown),
        ]

    def _marked(self, words: str) -> Text:
        text = line(words)
        text.highlight_words([self.rows.filter], "bold underline", case_sensitive=False)
        return text
