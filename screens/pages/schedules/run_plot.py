"""A plot of what a schedule's runs took: time, the processor, or memory."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import NamedTuple

from rich.text import Text

from scheduler_tui.model.reports.usage import memory_words
from scheduler_tui.model.run import Run
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted
from screens.base.text import RUN_MARKS
from screens.base.theme import QUIET
from screens.widgets.facts import ruled
from screens.widgets.plot import bar

_AXIS = 8


class Measure(NamedTuple):
    title: str
    of: Callable[[Run], float | None]
    words: Callable[[float], str]


def _took(run: Run) -> float | None:
    duration = run.duration(run.planned_at)
    return None if duration is None else duration.total_seconds()


def _time_words(seconds: float) -> str:
    return brief_duration(timedelta(seconds=seconds))


MEASURES = (
    Measure("Durations", _took, _time_words),
    Measure("CPU time", lambda run: run.cpu_seconds, _time_words),
    Measure("Peak memory", lambda run: run.peak_memory, memory_words),
)


def run_plot(
    measure: Measure, newest_first: Sequence[Run], chosen: int | None, width: int, height: int
) -> list[Text]:
    """A bar a run, the newest on the right, over the mark of how it ended."""
    room = max(1, width - _AXIS - 3)
    runs = [run for run in newest_first if run.ended][:room][::-1]
    amounts = list(map(measure.of, runs))
    measured = sorted(each for each in amounts if each is not None)
    if not measured:
        words = " No run has a record of it." if runs else " No run has ended yet."
        return [ruled(width, measure.title), Text(words, QUIET)]
    peak, step = measured[-1], min(3, room // len(runs))
    least, median, most = map(measure.words, (measured[0], measured[len(measured) // 2], peak))
    rows = [_axis("" if y else most) for y in range(max(1, height - 2))]
    marks = Text(" " * (_AXIS + 2))
    for run, amount in zip(runs, amounts, strict=True):
        mark, style = RUN_MARKS[run.state]
        for row, block in zip(rows, bar(amount, peak, len(rows)), strict=True):
            row.append((block * max(1, step - 1)).ljust(step), style)
        marks.append(mark, f"{style} reverse" if run.id == chosen else style)
        marks.append(" " * (step - 1))
    note = f"{counted(len(measured), 'run')}: {least} to {most}, median {median}"
    following = MEASURES[(MEASURES.index(measure) + 1) % len(MEASURES)]
    if len(longer := f"{note} · U {following.title}") + len(measure.title) + 8 <= width:
        note = longer
    return [ruled(width, measure.title, note), *rows, marks]


def _axis(words: str) -> Text:
    return Text.assemble((f"{words:>{_AXIS}} {'┤' if words else '│'}", QUIET))
