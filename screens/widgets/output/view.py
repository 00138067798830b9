"""A pager for a job's output that follows its end. Only the rows in view are ever laid out."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar, Protocol

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from screens.widgets.output.scrollback import Scrollback
from screens.widgets.output.wrapped_rows import OutputRows, Place

# The most that is read at one go, so that a job that floods leaves time for keys.
_MOUTHFUL = 12 << 20
# What a small piece counts as: each of a step's many items has a file to open.
_LEAST_PIECE = 16 << 10


class Reader(Protocol):
    def read(self) -> Iterator[bytes]:
        """What it has not given yet."""


class OutputView(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("pagedown,space", "page(1)", "A page down", show=False),
        Binding("pageup,b", "page(-1)", "A page up", show=False),
        Binding("home,g", "start", "The start of the output", show=False),
        Binding("end,G", "follow", "The end, and follow it", show=False),
    ]

    class Moved(Message):
        """What `position` says may have changed."""

    def __init__(self, reader: Reader) -> None:
        super().__init__()
        self.placeholder = ""
        self.search = ""
        self.found: int | None = None
        self._reader = reader
        self._unread: Iterator[bytes] | None = None
        self._kept = Scrollback()
        self._rows = OutputRows(self._kept, 80)
        # None while it follows the end.
        self._top: Place | None = None
        self._strips: list[Strip] | None = None
        # Whether the first match is still to be shown.
        self._seeking = False

    @property
    def following(self) -> bool:
        return self._top is None

    @property
    def shows_the_end(self) -> bool:
        return self._top is None or self._top >= self._rows.back(None, self.size.height)

    @property
    def caught_up(self) -> bool:
        return self._unread is None

    @property
    def dropped(self) -> int:
        """How many bytes have left the scrollback."""
        return self._kept.start

    @property
    def percent(self) -> int:
        kept = self._kept
        if self._top is None:
            return 100
        return 100 * max(0, self._top.piece - kept.start) // max(1, kept.end - kept.start)

    def read_more(self) -> None:
        unread, size = self._unread or self._reader.read(), 0
        self._unread = None
        try:
            for chunk in unread:
                self._kept.add(chunk)
                size += max(len(chunk), _LEAST_PIECE)
                if size >= _MOUTHFUL:
                    self._unread = unread
                    break
        except OSError as error:
            self.placeholder = f"Its output cannot be read: {error.strerror}."
        if size:
            self.redraw()
        self._seek()

    def take_over(self, reader: Reader, kept: Scrollback) -> None:
        """`kept` is what the reader has given so far."""
        self._reader, self._unread, self._kept, self.found = reader, None, kept, None
        self._rows, self._top = OutputRows(kept, self.size.width), None

    def start_over(self, reader: Reader) -> None:
        """Shows something else, from its start."""
        self.take_over(reader, Scrollback())
        self._top = Place(0, 0)
        self.read_more()
        self.redraw()

    def open_at(self, text: str) -> None:
        """Goes to its first match, as soon as that has been read and there is room to show it."""
        self.search, self._seeking = text, bool(text)

    def look_for(self, text: str) -> None:
        """Goes to the first match from the top of the view on, or else from the start."""
        self.search = text
        self._show_match(self._rows.settled(self._first_row()).piece, backwards=False)

    def next_match(self, *, backwards: bool) -> None:
        if self.found is not None:
            self._show_match(self.found + (not backwards), backwards=backwards)
        else:
            self.look_for(self.search)

    def action_move(self, rows: int) -> None:
        top = self._first_row()
        if rows < 0:
            self._go(self._rows.back(top, -rows))
        else:
            self._go(next(islice(self._rows.forwards(top), rows, None), None))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    def action_start(self) -> None:
        self._go(Place(self._kept.start, 0))

    def action_follow(self) -> None:
        self._go(None)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3)

    def on_resize(self) -> None:
        self._rows = OutputRows(self._kept, self.size.width)
        self.redraw()
        self._seek()

    def redraw(self) -> None:
        self._strips = None
        self.refresh()
        self.post_message(self.Moved())

    def render_line(self, y: int) -> Strip:
        if self._strips is None:
            self._strips = [
                Strip(list(text.render(self.app.console))) for text in self._rows_in_view()
            ]
        strip = self._strips[y] if y < len(self._strips) else Strip([])
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def _seek(self) -> None:
        if self._seeking and self.size.height and self._kept.end:
            self._show_match(0, backwards=False)
            self._seeking = self.found is None and not self.caught_up

    def _first_row(self) -> Place:
        return self._top or self._rows.back(None, self.size.height)

    def _go(self, top: Place | None) -> None:
        last_page = self._rows.back(None, self.size.height)
        self._top = top if top is not None and top < last_page else None
        self.redraw()

    def _show_match(self, offset: int, *, backwards: bool) -> None:
        self.found = None
        for start in (offset, self._kept.end if backwards else 0) if self.search else ():
            self.found = self._kept.find(self.search, start, backwards=backwards)
            if self.found is not None:
                place = self._rows.locate(self.found)[0]
                # Held even on the last page, so that new output does not carry the match away.
                self._top = min(
                    self._rows.back(place, self.size.height // 3),
                    self._rows.back(None, self.size.height),
                )
                break
        self.redraw()

    def _rows_in_view(self) -> Iterator[Text]:
        kept = self._kept
        if kept.start == kept.end:
            yield Text.assemble((self.placeholder, "dim"))
        current = None
        if self.found is not None and kept.start <= self.found < kept.end:
            place, column = self._rows.locate(self.found)
            current = place.piece, column
        pattern = re.compile(re.escape(self.search), re.IGNORECASE)
        reach = len(self.search) - 1
        for place in islice(self._rows.forwards(self._first_row()), self.size.height):
            whole, start, end = self._rows.row(place)
            row = whole[start:end]
            if self.search:
                for match in pattern.finditer(whole.plain, max(0, start - reach), end + reach):
                    is_current = current == (place.piece, match.start())
                    style = "reverse bold" if is_current else "underline bold"
                    row.stylize(style, max(0, match.start() - start), match.end() - start)
            yield row
