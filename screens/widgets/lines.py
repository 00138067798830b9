"""Draws lines of text, and sends the terminal only those that have changed."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Self

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip

from screens.live import Live


def fitted(text: Text | str, width: int, right: bool = False) -> Text:
    """Exactly `width` cells wide, with an ellipsis if it was cut."""
    text = Text(text) if isinstance(text, str) else text.copy()
    if width <= 0:
        return Text()
    text.truncate(width, overflow="ellipsis")
    (text.pad_left if right else text.pad_right)(width - text.cell_len)
    return text


def spread(left: Text, right: Text, width: int) -> Text:
    """One at each end of the line. The left one is cut to make room."""
    return Text.assemble(fitted(left, width - right.cell_len - 1), " ", right)


class Drawn(Live):
    """A widget that draws its own lines.

    For each change on the screen, Textual asks every widget for all its lines and works out
    their styles anew. That would be most of what a key costs, so both are kept here.
    """

    _frame: tuple[Region, list[Strip]] | None = None
    _base_style: Style | None = None
    _painted_size: Size | None = None

    @property
    def base_style(self) -> Style:
        if self._base_style is None:
            self._base_style = self.rich_style
        return self._base_style

    def notify_style_update(self) -> None:
        self._frame = self._base_style = None
        super().notify_style_update()

    def refresh(self, *regions: Region, **what: bool) -> Self:
        self._frame = None
        return super().refresh(*regions, **what)

    def on_resize(self) -> None:
        """Works out whatever depends on the size."""

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._painted_size != self.size:
            # Textual paints a new layout before it tells of it, which would flash an empty page.
            self._painted_size = self.size
            self.on_resize()
        if self._frame is None or self._frame[0] != crop:
            self._frame = crop, super().render_lines(crop)
        return self._frame[1]

    def refresh_changed(self, before: Sequence[object], after: Sequence[object]) -> None:
        """Sends the terminal only the lines that differ."""
        width, pairs = self.size.width, enumerate(zip_longest(before, after))
        if changed := [Region(0, y, width, 1) for y, (old, new) in pairs if old != new]:
            self.refresh(*changed)


def segments_of(text: Text | str, widget: Drawn, width: int, right: bool = False) -> list[Segment]:
    """As `fitted`, in the widget's colours. It is run for each cell drawn, so it copies little."""
    base, console = widget.base_style, widget.app.console
    text = Text(text) if isinstance(text, str) else text
    if (spare := width - text.cell_len) < 0:
        text, spare = fitted(text, width), 0
    style = base + console.get_style(text.style) if text.style else base
    if text.spans:
        segments = list(Segment.apply_style(text.render(console), style))
    else:
        segments = [Segment(text.plain, style)]
    padding = [Segment(" " * spare, base)] if spare else []
    return padding + segments if right else segments + padding


class Lines(Drawn):
    """Its height comes from the styles. Long lines are cut, not wrapped."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        # With its style, which comparing two texts leaves out.
        self._lines: list[tuple[Text, object]] = []
        self._draw: Callable[[int], Iterable[Text]] = lambda width: ()

    def show(self, *lines: Text) -> None:
        self.show_fitted(lambda width: lines)

    def show_fitted(self, draw: Callable[[int], Iterable[Text]]) -> None:
        """`draw` is given the width, now and after each resize. It must not read the store."""
        self._draw = draw
        if not self.is_attached or not (width := self.size.width):
            return
        before, self._lines = self._lines, [(each, each.style) for each in draw(width)]
        self.refresh_changed(before, self._lines)

    def on_resize(self) -> None:
        self.show_fitted(self._draw)

    def render_line(self, y: int) -> Strip:
        text, width = self._lines[y][0] if y < len(self._lines) else "", self.size.width
        return Strip(segments_of(text, self, width), width)
