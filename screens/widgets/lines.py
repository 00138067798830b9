"""Draws lines of text, and sends the terminal only those that have changed."""

from collections.abc import Callable, Iterable

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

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


def segments_of(text: Text | str, widget: Widget, width: int, right: bool = False) -> list[Segment]:
    """As `fitted`, in the widget's colours. It is run for each cell drawn, so it copies little."""
    base, console = widget.rich_style, widget.app.console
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


def strip_of(text: Text, widget: Widget, width: int) -> Strip:
    return Strip(segments_of(text, widget, width), width)


class Lines(Live):
    """Its height comes from the styles. Long lines are cut, not wrapped."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._lines: list[Text] = []
        self._draw: Callable[[int], Iterable[Text]] = lambda width: ()

    def show(self, *lines: Text) -> None:
        self.show_fitted(lambda width: lines)

    def show_fitted(self, draw: Callable[[int], Iterable[Text]]) -> None:
        """`draw` is given the width, now and after each resize. It must not read the store."""
        self._draw = draw
        if not self.is_attached or not (width := self.size.width):
            return
        before, self._lines = self._lines, [Text.assemble(each) for each in draw(width)]
        for y in range(max(len(before), len(self._lines))):
            if before[y : y + 1] != self._lines[y : y + 1]:
                self.refresh(Region(0, y, width, 1))

    def on_resize(self) -> None:
        self.show_fitted(self._draw)

    def render_line(self, y: int) -> Strip:
        return strip_of(self._lines[y] if y < len(self._lines) else Text(), self, self.size.width)
