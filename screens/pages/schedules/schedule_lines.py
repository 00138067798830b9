"""The top of a schedule's page: its settings, its next runs, and a plot of its durations."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from textwrap import wrap

from rich.text import Text

from scheduler_tui.model.fields.spec_fields import masked, to_fields
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.forecast import Coming
from scheduler_tui.workspace.reports.triggers import Links
from scheduler_tui.workspace.schedules.hooks import ListedHook
from screens.base.text import RUN_MARKS, clock_words, day_words, full_time, line, relative
from screens.base.theme import QUIET, WARNING
from screens.widgets.facts import Fact, field_facts, ruled, wording
from screens.widgets.plot import bar

# What a person looks for first. The others follow in their own order, and these last.
_FIRST = (
    *("description", "command", "flow", "env", "pin"),
    *("cron", "calendar", "every", "from_end", "after_boot", "at", "hooks", "zone"),
)
_LAST = ("cwd", "owner", "anchor", "path", "lang")
_AXIS = 8


def setting_facts(schedule: Schedule, zone: str, hooks: Sequence[ListedHook] = ()) -> list[Fact]:
    fields = masked(to_fields(schedule.spec)) | {"owner": schedule.owner}
    fields.pop("name", None)
    if hooks:
        fields["hooks"] = "; ".join(each.words for each in hooks)
    order = [*_FIRST, *(name for name in fields if name not in _FIRST + _LAST), *_LAST]
    return field_facts({name: fields[name] for name in order if name in fields}, zone)


def identity_facts(schedule: Schedule, zone: str) -> list[Fact]:
    facts = {
        "id": str(schedule.id),
        "uuid": schedule.uuid,
        "made": full_time(schedule.created_at, zone),
        "comes from": schedule.source,
        "booked by": schedule.booked_by and f"run {schedule.booked_by}",
        "state": schedule.state
        and wording(zone).field("state", masked({"state": schedule.state})["state"]),
    }
    return [(label, str(words)) for label, words in facts.items() if words]


def coming_lines(coming: Sequence[Coming], now: datetime, zone: str, width: int) -> list[Text]:
    lines = []
    for each in coming:
        start = clock_words(each.at, zone, seconds=bool(each.at.second))
        style = "dim strike" if each.withheld else ""
        if each.withheld:
            note = line(f"○ {each.withheld}", QUIET)
        elif each.note:
            note = line(
                f"◆ {each.note if len(each.note) + 21 <= width else 'clocks change'}", WARNING
            )
        else:
            note = Text(f"{clock_words(each.at, 'UTC')} UTC  {relative(each.at, now)}", QUIET)
        lines.append(
            Text.assemble(" ", (f"{day_words(each.at, zone):10} {start}", style), "  ", note)
        )
    return lines or [Text(" None are to come.", QUIET)]


def link_lines(schedule: Schedule, links: Links, width: int) -> list[Text]:
    """What it sets off comes first, as a long list of what it waits for may be cut."""
    lines = []
    if links.sets_off:
        lines += [ruled(width, "Sets off"), line(" " + ", ".join(links.sets_off))]
    when = schedule.spec.when
    if when.kind != "trigger":
        return lines
    lines.append(ruled(width, "Waits for"))
    for name, run in sorted(links.after.items(), key=lambda each: bool(each[1])):
        mark = RUN_MARKS["succeeded"] if run else ("○", QUIET)
        note = line(f"run {run}", QUIET) if run else line(links.idle.get(name, ""), WARNING)
        lines.append(Text.assemble(" ", mark, " ", line(name), "  ", note))
    if when.on_file:
        count = links.files_waiting
        lines.append(Text(f" {counted(count, 'file')} in line" if count else " The next file"))
        wrapped = (each for words in links.troubles for each in wrap(words, max(width - 2, 10)))
        lines += (line(f" {each}", WARNING) for each in wrapped)
    elif when.manual:
        lines.append(Text(" A person, a rule or a hook"))
    return lines


def duration_plot(
    newest_first: Sequence[Run], chosen: int | None, width: int, height: int
) -> list[Text]:
    """A bar a run, the newest on the right, over the mark of how it ended."""
    room = max(1, width - _AXIS - 3)
    runs = [run for run in newest_first if run.ended][:room][::-1]
    took = [run.duration(run.planned_at) for run in runs]
    measured = sorted(each for each in took if each is not None)
    if not measured:
        return [ruled(width, "Durations"), Text(" No run has ended yet.", QUIET)]
    peak, step = measured[-1], min(3, room // len(runs))
    rows = [_axis(peak if y == 0 else None) for y in range(max(1, height - 2))]
    marks = Text(" " * (_AXIS + 2))
    for run, duration in zip(runs, took, strict=True):
        mark, style = RUN_MARKS[run.state]
        seconds = None if duration is None else duration.total_seconds()
        for row, block in zip(rows, bar(seconds, peak.total_seconds(), len(rows)), strict=True):
            row.append((block * max(1, step - 1)).ljust(step), style)
        marks.append(mark, f"{style} reverse" if run.id == chosen else style)
        marks.append(" " * (step - 1))
    shortest, median = brief_duration(measured[0]), brief_duration(measured[len(measured) // 2])
    note = f"{counted(len(measured), 'run')}: {shortest} to {brief_duration(peak)}, median {median}"
    return [ruled(width, "Durations", note), *rows, marks]


def _axis(label: timedelta | None) -> Text:
    words = "" if label is None else brief_duration(label)
    return Text.assemble((f"{words:>{_AXIS}} {'┤' if words else '│'}", QUIET))
