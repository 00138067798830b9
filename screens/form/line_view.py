"""The widget that draws the form's lines."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.strip import Strip

from screens.base.drawn import Drawn
from screens.base.fitting import layered
from screens.form.spans import STYLES, Line, filling


class LineView(Drawn):
    """As `Lines`, without the cost of making each line a `Text`."""

    _lines: Sequence[Line] = ()

    def show(self, lines: Sequence[Line]) -> None:
        before, self._lines = self._lines, lines
        self.refresh_changed(before, lines)

    def render_line(self, y: int) -> Strip:
        base, width = self.base_style, self.painted_size.width
        spans = filling(self._lines[y] if y < len(self._lines) else (), width)
        return Strip([Segment(text, layered(base, STYLES[look])) for text, look in spans], width)
