"""The rows of a schedule's timeline."""

from datetime import datetime

from rich.text import Text

from scheduler_tui.model.alerts.event import Event
from scheduler_tui.model.change import Change
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.reports.timeline import Moment, time_of
from screens.base.text import dotted, line, near_time, state_text
from screens.base.theme import ACCENT, QUIET
from screens.pages.admin.events import kind_text
from screens.pages.runs.run_facts import counts_words, late_words, missed_words
from screens.pages.schedules.change_lines import action_text, gist
from screens.widgets.row_line import Cell
from screens.widgets.rows import Column

COLUMNS = (Column("", 12), Column("", 16), Column("", 7, right=True), Column("", 20, grow=1))


def key_of(moment: Moment) -> tuple[type, int]:
    return type(moment), moment.id


def moment_cells(moment: Moment, now: datetime, zone: str) -> list[Cell]:
    when = near_time(time_of(moment), now, zone)
    if isinstance(moment, Event):
        return [when, kind_text(moment.kind), "", moment.message]
    if isinstance(moment, Change):
        action = Text.assemble(("✎ ", ACCENT), action_text(moment))
        words = dotted(
            moment.actor, moment.change_ref, moment.reason, line(gist(moment, zone), QUIET)
        )
        return [when, action, "", words]
    duration = moment.duration(now)
    words = dotted(
        Text(f"run {moment.id}", QUIET),
        missed_words(moment, zone),
        moment.error,
        f"{moment.cause} by {moment.actor}" if moment.actor else None,
        late_words(moment) if not moment.actor else None,
        counts_words(moment),
    )
    return [when, state_text(moment.state), brief_duration(duration) if duration else "", words]
