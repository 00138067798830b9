"""What settings will do: in words, as their next runs, and against the runs now planned."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

from textual.geometry import Size

from scheduler_tui.frozen import frozen
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.timing.marks import Occurrence, next_clock_change, runs_per_month
from scheduler_tui.timing.text.advice import advise
from scheduler_tui.timing.text.phrases import WEEKDAYS, counted, date_words, time_words
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.workspace.reports.forecast import Coming, preview
from scheduler_tui.workspace.reports.listings import typical_duration
from scheduler_tui.workspace.schedules.advice import work_advice
from scheduler_tui.workspace.schedules.impact import Impact, impact_of, revived
from scheduler_tui.workspace.workspace import Workspace
from screens.base.lines import Lines
from screens.base.text import relative
from screens.form.spans import Line, Look, as_text, width_of, wrapped


@frozen
class Outlook:
    """The facts of a preview. All times are shown in `zone`, the schedule's own."""

    now: datetime
    zone: str
    words: str
    coming: tuple[Coming, ...]
    per_month: float
    clock_change: Occurrence | None
    advice: tuple[str, ...]
    # None where there is no saved schedule to compare with.
    impact: Impact | None
    is_timed: bool = True


def outlook_of(
    ws: Workspace, spec: Spec, schedule: Schedule | None = None, off: bool | None = None
) -> Outlook:
    now, when = ws.now(), spec.when
    # A time that has only just passed still runs.
    after = min(now, when.at - INSTANT) if when.at else now
    saved = schedule and revived(schedule, off)
    coming = tuple(islice(preview(ws, spec, after, saved), 5))
    return Outlook(
        now=now,
        zone=when.zone,
        words=describe(when),
        coming=coming,
        per_month=runs_per_month(when, now),
        clock_change=next_clock_change(when, now, ws.settings.shown_zone) if coming else None,
        advice=tuple(advise(when, now, typical_duration(ws, schedule.id) if schedule else None)),
        impact=impact_of(ws, schedule, spec, off) if schedule else None,
        is_timed=when.kind != "trigger",
    )


def preview_lines(
    outlook: Outlook, advice: Sequence[str], width: int, *, roomy: bool = True
) -> list[Line]:
    """A roomy one has five runs in place of three, and space between its parts.

    `advice` is about the job; that about its times is in the outlook.
    """
    runs = outlook.coming[: 5 if roomy else 3]
    words = list(wrapped(outlook.words, "strong", width, most=4 if roomy else 2))
    facts = " · ".join(filter(None, (outlook.zone, _rate(outlook.per_month))))
    facts = facts if outlook.is_timed else "not by the clock"
    if not roomy and width_of(words[-1]) + len(facts) + 3 <= width:
        words[-1] = (*words[-1], (f" · {facts}", "faint"))
    else:
        words += wrapped(facts, "faint", width)
    parts = [
        words,
        [line for run in runs for line in _run_lines(run, outlook, width)],
        list(_impact_lines(outlook, width, roomy)),
        [
            line
            for text in (*outlook.advice, *advice)
            for line in wrapped(text, "warning", width, "! ", most=6)
        ],
        list(_clock_change_lines(outlook, runs, width)),
    ]
    gap: list[Line] = [()] if roomy else []
    return [line for part in parts if part for line in (*gap, *part)][len(gap) :]


class Preview(Lines):
    """For other screens: the preview of giving `spec` to `schedule`, as a restore does."""

    def __init__(
        self,
        ws: Workspace,
        spec: Spec,
        schedule: Schedule | None = None,
        off: bool | None = None,
        *,
        roomy: bool = False,
    ) -> None:
        super().__init__()
        outlook, advice = outlook_of(ws, spec, schedule, off), work_advice(ws, spec)
        self._lines_at = partial(preview_lines, outlook, advice, roomy=roomy)
        self.styles.height = "auto"
        self.show_fitted(lambda width: map(as_text, self._lines_at(width)))

    @property
    def text(self) -> str:
        return "\n".join(as_text(line).plain for line in self._lines_at(self.size.width))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines_at(width))


def _rate(per_month: float) -> str:
    if not per_month:
        return ""
    if per_month >= 0.95:
        return f"about {round(per_month):,} run{'s' * (round(per_month) > 1)} a month"
    if per_month * 12 >= 0.95:
        return f"about {counted(round(per_month * 12), 'run')} a year"
    return "under one run a year"


def _run_lines(run: Coming, outlook: Outlook, width: int) -> Iterator[Line]:
    wall, utc = wall_time(run.at, outlook.zone), wall_time(run.at, "UTC")
    days = (utc.date() - wall.date()).days
    in_utc = f"{time_words(utc.time())} UTC{f' {days:+}d' if days else ''}"
    look: Look = "struck" if run.withheld else "plain"
    beside = "  " if outlook.zone == "UTC" else f"  {in_utc}  "
    times: Line = ((_moment(run.at, outlook, pad=True), look), (beside, "faint"))
    note = "; ".join(filter(None, (run.withheld, _brief(run.note, outlook.zone))))
    room = width - width_of(times) - 2
    if not note:
        yield (*times, (relative(max(run.at, outlook.now), outlook.now), "faint"))
    elif fitting := [text for text in (note, note.rsplit(",", 1)[0]) if len(text) <= room]:
        yield (*times, (f"◆ {fitting[0]}", "warning"))
    else:
        yield times
        yield from wrapped(note, "warning", width, "  ◆ ")


def _clock_change_lines(outlook: Outlook, shown: Sequence[Coming], width: int) -> Iterator[Line]:
    change = outlook.clock_change
    if change and all(run.planned_at != change.at for run in shown):
        day = date_words(wall_time(change.at, outlook.zone))
        word = "By" if change.clock_change == "shift" else "On"
        text = f"{word} {day} the {_brief(change.note, outlook.zone)}"
        if not any(advice.startswith(text) for advice in outlook.advice):
            yield from wrapped(text, "faint", width, "◆ ")


def _brief(note: str, zone: str) -> str:
    """Without the schedule's own zone, and with `UTC+2` for `UTC+02:00`."""
    return re.sub(r"(?<=UTC[+-])0?(\d+):00", r"\1", note.replace(f"{zone} is ", ""))


def _impact_lines(outlook: Outlook, width: int, roomy: bool) -> Iterator[Line]:
    impact = outlook.impact
    if impact is None:
        return
    if not impact or impact.through is None:
        yield (("No coming run changes.", "faint"),)
        return
    end = _moment(impact.through.replace(second=0), outlook)
    end = end if impact.through - outlook.now < timedelta(days=3) else end.rsplit(" ", 1)[0]
    if roomy:
        yield ((f"Changes by {end}", "strong"),)
    shown = 3
    kinds: list[tuple[str, Look, int, list[str]]] = [
        (
            "+ adds",
            "good",
            len(impact.added),
            [_moment(at, outlook) for at in impact.added[:shown]],
        ),
        (
            "- drops",
            "error",
            len(impact.dropped),
            [_moment(at, outlook) for at in impact.dropped[:shown]],
        ),
        (
            "~ moves",
            "accent",
            len(impact.moved),
            [_move(*move, outlook) for move in impact.moved[:shown]],
        ),
    ]
    for verb, look, count, examples in kinds:
        if not count:
            continue
        if roomy:
            yield ((f"{verb} {counted(count, 'run')}", look),)
            yield from (((f"  {example}", "plain"),) for example in examples)
            if count > shown:
                yield ((f"  and {count - shown} more", "faint"),)
            continue
        head = f"{verb} {counted(count, 'run')}{f' by {end}' * (count > 1)}: "
        while len(examples) > 1 and len(head + ", ".join(examples)) + 3 > width:
            examples.pop()
        yield ((head, look), (", ".join(examples + ["…"] * (count > len(examples))), "plain"))


def _move(old: datetime, new: datetime, outlook: Outlook) -> str:
    before, after = _moment(old, outlook), _moment(new, outlook)
    day = before.rsplit(" ", 1)[0]
    return f"{before} → {after.removeprefix(day + ' ')}"


def _moment(instant: datetime, outlook: Outlook, pad: bool = False) -> str:
    """`Sat 27 Mar 02:30`, with the year where it is not this one."""
    wall = wall_time(instant, outlook.zone)
    day = date_words(wall).rjust(11 * pad)
    day = day.removesuffix(f" {wall_time(outlook.now, outlook.zone).year}")
    return f"{WEEKDAYS[wall.weekday()][:3]} {day} {time_words(wall.time())}"
