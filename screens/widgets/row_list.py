"""A list of any length, which reads and draws only the rows in view."""

from collections.abc import Callable, Hashable, Sequence
from datetime import datetime, timedelta
from itertools import chain
from operator import attrgetter
from typing import Any, ClassVar, Generic

from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.message import Message
from textual.strip import Strip

from screens.base.drawn import Drawn
from screens.base.text import one_line
from screens.base.theme import QUIET
from screens.widgets.filter_box import FilterBox
from screens.widgets.measures import Measures, with_short_names
from screens.widgets.row_keys import MOVES, ROW_KEYS
from screens.widgets.row_line import (
    GUTTER,
    Cell,
    Line,
    draw_line,
    marks_heading,
    notice_lines,
)
from screens.widgets.rows import (
    Column,
    Heading,
    Item,
    Rows,
    all_items,
    find_row,
)

# A row that did not change at the last tick is redrawn only this often.
_REST = timedelta(seconds=5)


class RowList(Drawn, Generic[Item], can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [*ROW_KEYS]

    class Highlighted(Message):
        """The cursor has moved to another row."""

    class Chosen(Message):
        def __init__(self, item: Any) -> None:
            super().__init__()
            self.item = item

    def __init__(
        self,
        columns: Sequence[Column],
        cells: Callable[[Item], Sequence[Cell]],
        *,
        key: Callable[[Item], Hashable] = attrgetter("id"),
        empty: Cell = "Nothing here.",
        filter_hint: str | None = None,
        marks_for: str = "",
        id: str | None = None,
    ) -> None:
        """A cell that is a `str` is made safe here. With a `filter_hint`, `/` sets `filter`.

        `marks_for` lists the keys that act on marked rows. Without any, rows cannot be marked.
        """
        super().__init__(id=id)
        self.columns = columns
        self.empty = empty
        self.filter = ""
        # Why the filter cannot match anything, if that is known.
        self.no_match: str | None = None
        self.index = 0
        self.marks: dict[Hashable, Item] = {}
        self.current: Item | None = None
        self.rows: Rows[Item] = ()
        self._cells = cells
        self._key = key
        self._filter_hint = filter_hint
        self._filter_box: FilterBox | None = None
        self._marks_for = marks_for
        self._top = 0
        # When the cells of all rows in view were last made, and the rows that had changed then.
        self._all_at: datetime | None = None
        self._counting: set[int] = set()
        # When any were last made. Within a second of that, a countdown may look like a still row.
        self._any_at: datetime | None = None
        self._widths: list[int] = []
        self._measures = Measures()
        self._cells_at: dict[int, Sequence[Cell] | Heading] = {}
        self._lines: list[Line] = []

    @property
    def targets(self) -> list[Item]:
        """What an action applies to: the marked rows, or else the cursor's."""
        return list(self.marks.values()) or ([] if self.current is None else [self.current])

    def show(self, rows: Rows[Item]) -> None:
        """The cursor stays with its item, and on its line of the screen if the list is scrolled."""
        found = (
            None
            if self.current is None
            else find_row(rows, self._key(self.current), self._key, self.index)
        )
        if found is not None and self._top:
            self._top += found - self.index
        self.rows = rows
        self._cells_at.clear()
        self._fit()
        self.go_to(self.index if found is None else found)

    def set_columns(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self._cells_at.clear()

    def select(self, key: Hashable) -> bool:
        index = find_row(self.rows, key, self._key, self.index)
        if index is not None:
            self.go_to(index)
        return index is not None

    def go_to(self, index: int, direction: int = 1) -> None:
        """To the nearest item, looking first in `direction`."""
        count, before = len(self.rows), self.current
        index = max(0, min(index, count - 1))
        onward, back = range(index, count), range(min(index, count - 1), -1, -1)
        with self.app.reading():
            self.index, self.current = 0, None
            for place in chain(onward, back) if direction > 0 else chain(back, onward):
                row = self.rows[place]
                if row is not None and not isinstance(row, Heading):
                    self.index, self.current = place, row
                    break
        self._all_at, self._any_at = None, self.app.now()
        self._redraw()
        old, new = (None if each is None else self._key(each) for each in (before, self.current))
        if old != new:
            self.post_message(self.Highlighted())
        if (old is None) != (new is None):
            self.refresh_bindings()

    def tick(self) -> None:
        now, before = self.app.now(), self._cells_at
        takes_all = self._all_at is None or abs(now - self._all_at) >= _REST
        if takes_all or self._counting:
            stale = before.keys() if takes_all else self._counting
            self._cells_at = {place: cells for place, cells in before.items() if place not in stale}
            self._redraw()
        if takes_all and self._any_at and abs(now - self._any_at).total_seconds() >= 1:
            self._all_at = now
            self._counting = {at for at, cells in self._cells_at.items() if cells != before.get(at)}
        self._any_at = now

    def set_filter(self, text: str) -> None:
        if text != self.filter:
            self.filter = text
            # Otherwise an action would reach marked rows that the filter hides.
            self.marks.clear()
            self.start_over()

    def start_over(self) -> None:
        """From the top, when other rows are to come, or the same in another order."""
        self.current, self.index, self._top = None, 0, 0
        self.no_match, self._measures = None, Measures()
        self.app.reload()

    def take_focus(self) -> None:
        self.screen.set_focus(self)

    def clear_filter(self) -> None:
        if self._filter_box:
            self._filter_box.action_cancel()

    def clear_marks(self) -> None:
        self.marks.clear()
        self._redraw()

    def take_marks(self) -> Callable[[], None]:
        """Clears them, and gives what puts them back if the filter is still the same."""
        marks, filter = dict(self.marks), self.filter
        self.clear_marks()

        def put_back() -> None:
            if filter == self.filter and not self.marks:
                self.marks.update(marks)
                self._redraw()

        return put_back

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return {
            "filter": self._filter_hint is not None,
            **dict.fromkeys(("mark", "mark_all"), bool(self._marks_for) and not self.app.read_only),
            "clear": bool(self.marks or self.filter),
        }.get(action, True)

    def take_key(self, key: events.Key) -> bool:
        if key.key in MOVES:
            self.action_move(MOVES[key.key])
        return key.key in MOVES

    def action_move(self, rows: int) -> None:
        self.go_to(self.index + rows, rows)

    def action_page(self, pages: int) -> None:
        self._top += pages * self._height
        self.action_move(pages * self._height)

    def action_first(self) -> None:
        self.go_to(0)

    def action_last(self) -> None:
        self.go_to(len(self.rows), -1)

    def action_choose(self) -> None:
        if self.current is not None:
            self.post_message(self.Chosen(self.current))

    def action_mark(self) -> None:
        if self.current is not None and self.marks.pop(self._key(self.current), None) is None:
            self.marks[self._key(self.current)] = self.current
        self.action_move(1)

    def action_mark_all(self) -> None:
        """All that the filter leaves; if they are marked already, none."""
        with self.app.reading():
            every = {self._key(item): item for item in all_items(self.rows)}
            self.marks = {} if every.keys() <= self.marks.keys() else every
        self._redraw()

    async def action_filter(self) -> None:
        if self._filter_box is None:
            self._filter_box = FilterBox(self, self._filter_hint or "")
            await self.screen.mount(self._filter_box, before=self)
        self._filter_box.open()

    def action_clear(self) -> None:
        if self.marks:
            self.clear_marks()
        else:
            self.clear_filter()

    def on_resize(self) -> None:
        self._fit()
        self._redraw()

    def on_click(self, event: events.Click) -> None:
        self.go_to(self._top + event.y - self._titled)
        if event.chain > 1:
            self.action_choose()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def render_line(self, y: int) -> Strip:
        if y >= len(self._lines):
            return Strip.blank(self.painted_size.width, self.base_style)
        return draw_line(self, self._lines[y], self.columns, self._widths)

    @property
    def _titled(self) -> bool:
        return bool(self.marks) or any(column.title for column in self.columns)

    @property
    def _height(self) -> int:
        return max(1, self.size.height - self._titled)

    def _fit(self) -> None:
        widths = self._measures.widths(self.columns, self.size.width - GUTTER - 1, len(self.rows))
        # A list that is out of view has no width, and would come back as a frame of ellipses.
        if self.size.width and widths != self._widths:
            self._widths = widths
            self.refresh()

    def _redraw(self) -> None:
        if not self.size.height:
            return
        before, lines, version = self._lines, list(self._lines), self._measures.version
        with self.app.reading():
            lines = self._visible_lines() if len(self.rows) else self._empty_lines()
        if version != self._measures.version:
            self._fit()
        self._lines = with_short_names(lines, self.columns, self._widths)
        self.refresh_changed(before, self._lines)

    def _measured_cells(self, row: Item) -> Sequence[Cell]:
        cells = self._cells(row)
        self._measures.take(self.columns, cells)
        return cells

    def _empty_lines(self) -> list[Line]:
        no_match = f"{one_line(self.no_match or 'Nothing matches.')} Esc clears the filter."
        return notice_lines(self, no_match if self.filter else self.no_match or self.empty)

    def _visible_lines(self) -> list[Line]:
        count, height = len(self.rows), self._height
        # One row above the cursor stays in view, which is often its heading.
        top = max(min(self._top, self.index - 1, count - height), self.index - height + 1, 0)
        self._top, known, self._cells_at = top, self._cells_at, {}
        thumb = round((height - 1) * self.index / (count - 1)) if count > height else -1
        titles: Sequence[Cell] | Heading = [Text(column.title, QUIET) for column in self.columns]
        if self.marks:
            titles = marks_heading(len(self.marks), self._marks_for)
        lines: list[Line] = []
        if self._titled:
            lines.append(("  ", False, titles, ""))
        for place in range(top, min(count, top + height)):
            row = self.rows[place]
            bar = "" if thumb < 0 else "┃" if place - top == thumb else "│"
            if row is None or isinstance(row, Heading):
                lines.append((" ", False, row or (), bar))
                continue
            cells = self._cells_at[place] = known.get(place) or self._measured_cells(row)
            is_cursor = place == self.index
            mark = "✓" if self._key(row) in self.marks else "›" if is_cursor else " "
            lines.append((mark + " ", is_cursor, cells, bar))
        return lines
