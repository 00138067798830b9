"""Draws lines of text, and sends the terminal only those that have changed."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.strip import Strip

from screens.base.drawn import Drawn
from screens.base.fitting import fitted, segments_of

# Draws for a width and a height.
Drawing = Callable[[int, int], Iterable[Text]]


def spread(left: Text, right: Text, width: int) -> Text:
    """One at each end of the line. The left one is cut to make room."""
    return Text.assemble(fitted(left, width - right.cell_len - 1), " ", right)


class Lines(Drawn):
    """Its height comes from the styles. Long lines are cut, not wrapped."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        # Each with its style, because comparing two texts ignores that.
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
        text, width = self._lines[y][0] if y < len(self._lines) else "", self.painted_size.width
        return Strip(segments_of(text, self.base_style, width), width)


class Pane(Lines):
    """Lines whose drawing depends on their height too."""

    def draw(self, drawing: Drawing) -> None:
        self.show_fitted(lambda width: drawing(width, self.size.height))
