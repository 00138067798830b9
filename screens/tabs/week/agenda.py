"""The week as one list of rows: for each day a heading, its lines and open folds, and a gap."""

from bisect import bisect_right
from collections.abc import Collection, Hashable
from datetime import date

from scheduler_tui.frozen import frozen
from scheduler_tui.workspace.reports.week import Day, Entry, Week

# A day, and the id of a schedule.
Fold = tuple[date, int]


@frozen
class AgendaRow:
    day: Day
    # None in a heading, and in a gap.
    entry: Entry | None = None
    in_fold: bool = False
    open: bool = False
    is_gap: bool = False

    @property
    def key(self) -> Hashable:
        """A fold is the same row while its first start moves on."""
        entry = self.entry
        return self.day.date, entry and (entry.source.key, None if entry.folded else entry.at)


class Agenda:
    def __init__(self, week: Week, open_folds: Collection[Fold] = ()) -> None:
        self.week = week
        self._open = [self._open_lines(day, open_folds) for day in week.days]
        self._headings = [0]
        for day, opened in zip(week.days, self._open, strict=True):
            self._headings.append(self._headings[-1] + 2 + len(day.lines) + sum(opened.values()))

    def __len__(self) -> int:
        return self._headings[-1] - 1

    def __getitem__(self, index: int) -> AgendaRow:
        day = self.week.days[bisect_right(self._headings, index) - 1]
        line = index - self.heading_of(day) - 1
        if line < 0:
            return AgendaRow(day)
        if index == self._headings[day.number + 1] - 1:
            return AgendaRow(day, is_gap=True)
        opened = self._open[day.number]
        for fold, size in opened.items():
            if fold < line <= fold + size:
                source = self.week.entry(day, fold).source
                return AgendaRow(day, self.week.unfolded(day, source, line - fold - 1), True)
            if fold < line:
                line -= size
        return AgendaRow(day, self.week.entry(day, line), open=line in opened)

    def heading_of(self, day: Day) -> int:
        return self._headings[day.number]

    def index_of(self, row: AgendaRow) -> int:
        """Where a row of an earlier agenda is now, or else the nearest to it."""
        days, entry = self.week.days, row.entry
        day = next((each for each in days if each.date >= row.day.date), days[-1])
        if entry is None:
            return self.heading_of(day)
        line, position = self.week.find(day, entry.source.key, entry.at)
        opened = self._open[day.number]
        index = self.heading_of(day) + 1 + line + sum(n for at, n in opened.items() if at < line)
        if row.in_fold and position is not None and line in opened:
            index += 1 + position
        return min(index, len(self) - 1)

    def _open_lines(self, day: Day, open_folds: Collection[Fold]) -> dict[int, int]:
        """How many rows each open fold adds, by its line, in order."""
        opened = {}
        for id in (id for each, id in open_folds if each == day.date):
            line, position = self.week.find(day, (False, id), self.week.now)
            if position is not None:
                opened[line] = self.week.entry(day, line).size
        return dict(sorted(opened.items()))
