"""The base of the widgets that draw their own lines."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Self

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size, Spacing
from textual.strip import Strip

from screens.base.live import Live


class Drawn(Live):
    """Keeps its drawn lines, and redraws only those that change.

    At each change on the screen, Textual has every widget draw and style all its lines again.
    Without this cache, a key that changes the form's preview costs about a quarter more, and
    misses its target in docs/reference/figures.md.
    """

    # As it was last painted, without border and padding. `size` is looked up at each use.
    painted_size = Size(0, 0)
    _painted_gutter = Spacing()
    _frame: list[Strip] | None = None
    _framed: tuple[Region, Size] | None = None
    _stale: frozenset[int] = frozenset()
    _base_style: Style | None = None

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

    def refresh_changed(self, before: Sequence[object], after: Sequence[object]) -> None:
        """Sends the terminal only the lines that differ."""
        pairs = enumerate(zip_longest(before, after))
        if changed := [y for y, (old, new) in pairs if old != new]:
            self._stale = self._stale.union(changed)
            # From edge to edge, which saves cutting each line.
            left, width = -self._painted_gutter.left, self.outer_size.width
            super().refresh(*(Region(left, y, width, 1) for y in changed))

    def on_resize(self) -> None:
        """Works out whatever depends on the size."""

    def render_lines(self, crop: Region) -> list[Strip]:
        outer = self.outer_size
        is_cut_off = crop.size != outer
        if self._frame is None or self._framed != (crop, outer) or (is_cut_off and self._stale):
            self._painted_gutter = self.gutter
            if self.painted_size != (size := self.size):
                # Textual paints a new layout before it tells of it, which would flash a blank page.
                self.painted_size = size
                self.on_resize()
            self._frame, self._framed = super().render_lines(crop), (crop, outer)
        elif self._stale:
            self._set_in(self._frame)
        self._stale = frozenset()
        return self._frame

    def _set_in(self, frame: list[Strip]) -> None:
        (top, right, _, left), (width, height) = self._painted_gutter, self.painted_size
        filters = self.get_line_filters()
        for y in self._stale.intersection(range(height)):
            line, old = self.render_line(y), list(frame[top + y])
            for each in filters:
                line = line.apply_filter(each, self.background_colors[1])
            if left or right:
                before, after = _edge(old, left), _edge(old[::-1], right)[::-1]
                line = Strip([*before, *line, *after], left + width + right)
            frame[top + y] = line


def _edge(segments: list[Segment], width: int) -> list[Segment]:
    """Border and padding are segments of their own, with one cell to a character."""
    count = 0
    while width > 0:
        width -= len(segments[count].text)
        count += 1
    return segments[:count]
