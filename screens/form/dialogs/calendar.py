"""Picks a day from a month's grid, and a time of day by typing it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.days import add_months
from scheduler_tui.timing.text.phrases import MONTHS, time_words
from scheduler_tui.timing.text.typed_times import parse_time
from scheduler_tui.timing.wall_clock import MORNING, wall_time
from screens.base.lines import Lines
from screens.base.page import Dialog
from screens.form.rows.kinds import Caret, Row, TextRow
from screens.form.spans import Line, Look, Span, as_text
from screens.form.values import DAY_NAMES


class Calendar(Dialog[str]):
    """Gives the text for a row, as `2027-03-05 14:00`."""

    CSS_PATH = "dialogs.tcss"
    SCOPED_CSS = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "days(1)", "day", key_display="←↑↓→"),
        Binding("left,h", "days(-1)", show=False),
        Binding("down,j", "days(7)", show=False),
        Binding("up,k", "days(-7)", show=False),
        Binding("pagedown", "months(1)", "month", key_display="pgup pgdn"),
        Binding("pageup", "months(-1)", show=False),
        Binding("enter", "pick", "pick"),
    ]

    def __init__(self, row: Row, zone: str, now: datetime) -> None:
        """It starts from the row's time, if that can be read. A bare date stays bare."""
        super().__init__(row.label)
        self._today = self._day = wall_time(now, zone).date()
        self._clock = time_words(MORNING) if row.key == "at" else ""
        with suppress(BadInput):
            wall = wall_time(parse_time(row.value, zone, now), zone)
            self._day = wall.date()
            if self._clock or wall.time() != time():
                self._clock = time_words(wall.time().replace(second=0))
        self._caret = Caret(len(self._clock))
        self._grid = Lines(id="calendar")

    def body(self) -> ComposeResult:
        self._draw()
        yield self._grid

    def on_key(self, event: events.Key) -> None:
        typed = event.character if event.character and event.character in "0123456789:" else None
        if typed or event.key == "backspace":
            self._clock = (self._time_row().press(self._caret, event.key, typed) or "")[:8]
            self._draw()

    def action_days(self, days: int) -> None:
        self._day += timedelta(days=days)
        self._draw()

    def action_months(self, months: int) -> None:
        self._day = add_months(self._day, months)
        self._draw()

    def action_pick(self) -> None:
        clock = f"{self._clock}:00" if self._clock.isdigit() else self._clock
        self.finish(f"{self._day} {clock}".strip())

    def _time_row(self) -> TextRow:
        return TextRow("", "", self._clock, "type to change", placeholder="no time", short=True)

    def _draw(self) -> None:
        first = self._day.replace(day=1)
        monday = first - timedelta(days=first.weekday())
        lines: list[Line] = [
            ((f"{MONTHS[first.month - 1]} {first.year}".center(35), "strong"),),
            (("".join(f" {name} " for name in DAY_NAMES), "faint"),),
            *(tuple(self._week(monday + timedelta(weeks=week))) for week in range(6)),
            ((" At  ", "plain"), *self._time_row().draw(30, self._caret)[0]),
        ]
        self._grid.show(*map(as_text, lines))

    def _week(self, monday: date) -> Iterator[Span]:
        for day in (monday + timedelta(days=ahead) for ahead in range(7)):
            look: Look = "faint" if day < self._today else "plain"
            if day.month != self._day.month:
                yield ("     ", look)
            elif day == self._day:
                yield from ((" ", look), (f"[{day.day:2}]", "chosen"))
            else:
                yield (
                    (f"  {day.day:2}•", "accent")
                    if day == self._today
                    else (f"  {day.day:2} ", look)
                )
