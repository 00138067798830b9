"""The top of a schedule's page: its settings, and its next runs."""

from collections.abc import Sequence
from datetime import datetime
from textwrap import wrap

from rich.text import Text

from scheduler_tui.model.fields.spec_fields import masked, to_fields
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.forecast import Coming
from scheduler_tui.workspace.reports.triggers import Links
from scheduler_tui.workspace.schedules.hooks import ListedHook
from screens.base.text import RUN_MARKS, clock_words, day_words, full_time, line, relative
from screens.base.theme import QUIET, WARNING
from screens.widgets.facts import Fact, field_facts, ruled, wording

# What a person looks for first. The others follow in their own order, and these last.
_FIRST = (
    *("description", "command", "flow", "env", "pin"),
    *("cron", "calendar", "every", "from_end", "after_boot", "at", "hooks", "zone"),
)
_LAST = ("cwd", "owner", "anchor", "path", "lang")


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
            in_utc = "" if zone == "UTC" else f"{clock_words(each.at, 'UTC')} UTC  "
            note = Text(in_utc + relative(each.at, now), QUIET)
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
        lines.append(Text.assemble(" ", mark, " ", line(links.shown(name)), "  ", note))
    if when.on_file:
        count = links.files_waiting
        lines.append(Text(f" {counted(count, 'file')} in line" if count else " The next file"))
        wrapped = (each for words in links.troubles for each in wrap(words, max(width - 2, 10)))
        lines += (line(f" {each}", WARNING) for each in wrapped)
    elif when.manual:
        lines.append(Text(" A person, a rule or a hook"))
    return lines
