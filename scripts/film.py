"""Makes one animated SVG of a series of screens. Browsers play it in an <img>, with no script."""

from html import escape

from tests.support.app.svg import CELL_HEIGHT, CELL_WIDTH, MARGIN, screen_svg

_CAPTION_HEIGHT = 2 * CELL_HEIGHT
_CAPTION_PAPER, _CAPTION_INK = "#2b303a", "#ffffff"


class Film:
    """The frames lie side by side, and the view jumps from each to the next."""

    def __init__(self, app) -> None:
        self.caption = ""
        self._app = app
        self._width = app.size.width * CELL_WIDTH + 2 * MARGIN
        self._height = app.size.height * CELL_HEIGHT + 2 * MARGIN
        # Most rows are in many frames, so each is drawn once and known by its number.
        self._rows: dict[str, int] = {}
        self._frames: list[tuple[float, list[int]]] = []
        self._still = 0
        self.seconds = 0.0

    def shoot(self, seconds: float) -> None:
        """Shows what the app shows now, for this long."""
        _root, _background, *drawn, _end = screen_svg(self._app).splitlines()
        drawn.append(self._caption_row())
        rows = [self._rows.setdefault(row, len(self._rows)) for row in drawn]
        if not self._frames or rows != self._frames[-1][1]:
            self._frames.append((self.seconds, rows))
        self.seconds += seconds

    def keep_as_still(self) -> None:
        """The latest frame is for those who have turned animation off."""
        self._still = len(self._frames) - 1

    def svg(self) -> str:
        jumps = "".join(
            f"{start / self.seconds:.3%}{{{self._view_of(number)}}}"
            for number, (start, _) in enumerate(self._frames)
        )
        style = (
            f"<style>#film{{animation:play {self.seconds:.1f}s step-end infinite}}"
            "@media (prefers-reduced-motion:reduce){#film{animation:none}}"
            f"@keyframes play{{{jumps}}}</style>"
        )
        # A screen's own <svg> and background, with room for the caption.
        opening = "\n".join(screen_svg(self._app).splitlines()[:2])
        parts = [
            opening.replace(f'{self._height}"', f'{self._height + _CAPTION_HEIGHT}"'),
            style,
            "<defs>",
            *(f'<g id="r{number}">{row}</g>' for row, number in self._rows.items()),
            "</defs>",
            f'<g id="film" transform="translate({-self._still * self._width})">',
            *(self._frame(number, rows) for number, (_, rows) in enumerate(self._frames)),
            "</g>",
            "</svg>\n",
        ]
        return "\n".join(parts)

    def _view_of(self, number: int) -> str:
        return f"transform:translateX({-number * self._width}px)"

    def _frame(self, number: int, rows: list[int]) -> str:
        uses = "".join(f'<use href="#r{row}"/>' for row in rows)
        return f'<g transform="translate({number * self._width})">{uses}</g>'

    def _caption_row(self) -> str:
        top, height = self._height, _CAPTION_HEIGHT - MARGIN
        return (
            f'<rect x="{MARGIN}" y="{top}" width="{self._width - 2 * MARGIN}" height="{height}"'
            f' rx="4" fill="{_CAPTION_PAPER}"/><text x="{self._width // 2}" y="{top + 18}"'
            f' text-anchor="middle" fill="{_CAPTION_INK}">{escape(self.caption)}</text>'
        )
