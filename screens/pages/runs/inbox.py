"""The failed runs that nobody has dealt with yet, grouped by what went wrong."""

from datetime import datetime
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import BadInput
from scheduler_tui.model.failures.group import FailureGroup, Member
from scheduler_tui.model.run import RunFilter
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.alerts.mutes import ListedMute, muted_now
from scheduler_tui.workspace.reports.selections import kept_run, select_runs
from scheduler_tui.workspace.runs.inbox import failure_groups, in_groups, members_of, mute
from screens.actions.mutes import ask_until
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.lines import Drawing
from screens.base.navigation import open_run
from screens.base.text import dotted, line, near_time, outcome
from screens.base.theme import BAD, QUIET, WARNING
from screens.pages.frames import FIND
from screens.pages.runs.failed_runs import FailedRunsPage
from screens.pages.runs.inbox_frame import EMPTY, HINT, InboxFrame
from screens.widgets.detail import Detail, last_words
from screens.widgets.row_line import GUTTER, Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import GAP, Column, Heading, PagedRows, place_of
from screens.widgets.symptom_text import brief_symptom

_COUNT = 6
_COLUMNS = (Column("RUNS", _COUNT, right=True), Column("WHAT WENT WRONG", 20, grow=1))
# Resubmitting cannot be undone, so a slip of one key must not start more jobs than this.
_WITHOUT_ASKING = 10
_MOST_NAMES = 12


class InboxPage(InboxFrame[FailureGroup]):
    CHANGING = ("deal", "deal_with_all", "mute")
    ON_A_ROW = (*CHANGING, "output", "all_runs")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "deal('resubmit')", "resubmit", tooltip="run the group's runs again"),
        Binding("d", "deal('dismiss')", "dismiss", tooltip="take the group off the inbox"),
        Binding("m", "mute", "mute", tooltip="mute its schedules' alerts"),
        Binding("R", "deal_with_all('resubmit')", "resubmit all", tooltip="resubmit all listed"),
        Binding("l", "output", "output", tooltip="its latest run's output"),
        Binding("D", "deal_with_all('dismiss')", "dismiss all", tooltip="dismiss all listed"),
        Binding("a", "all_runs", "all runs", tooltip="all failed runs, not grouped"),
        FIND,
    ]

    def __init__(self) -> None:
        rows = RowList(_COLUMNS, self._cells, empty=EMPTY, filter_hint=HINT, marks_for="r d m")
        super().__init__("Inbox", rows)

    def reload(self) -> None:
        try:
            groups = failure_groups(self.ws, self.listed())
        except BadInput as error:
            self.rows.no_match, groups = error.message, []
        self.rows.show(self._two_lines_each(groups))
        runs = counted(sum(group.runs for group in groups), "failed run")
        self.entitle("Inbox", f"{runs} in {counted(len(groups), 'group')}" if groups else runs)
        self.show_details()

    def on_resize(self) -> None:
        # The lines are cut to the width.
        self.call_after_refresh(lambda: self.rows.show(self.rows.rows))

    def details(self, item: FailureGroup) -> Drawing:
        if (run := kept_run(self.ws, item.latest_run)) is None:
            return super().details(item)
        where = in_groups(self.listed(), [item])
        names = ", ".join(map(_member_words, members_of(self.ws, where, _MOST_NAMES)))
        return Detail(
            line(f"Latest: run {run.id} of {run.ref}", "bold"),
            outcome(run, self.app.now()),
            [dotted(self._muted(where), line(names, QUIET, 1000))],
            output=last_words(self.ws, run),
            failure=item.line,
        ).lines

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.app.push_screen(FailedRunsPage(event.item, self.rows.filter))

    def action_all_runs(self) -> None:
        self.app.push_screen(FailedRunsPage(None, self.rows.filter))

    def action_output(self) -> None:
        if group := self.rows.current:
            open_run(self.app, group.latest_run)

    def action_deal(self, verb: str) -> None:
        groups = self.rows.targets
        ids = select_runs(self.ws, in_groups(self.listed(), groups)).ids()
        if verb == "dismiss" or len(ids) <= _WITHOUT_ASKING:
            self.deal(verb, ids)
            return
        which = groups[0].whose if len(groups) == 1 else counted(len(groups), "group")
        question = Confirm("Inbox", f"Resubmit the {len(ids):,} runs of {which}?", verb)
        self.app.ask(question, lambda _: self.deal(verb, ids))

    def action_mute(self) -> None:
        groups = self.rows.targets
        where = in_groups(self.listed(), groups)

        def until(end: datetime) -> None:
            def said(mutes: list[ListedMute]) -> str:
                time = near_time(end, self.app.now(), self.zone)
                return f"Muted the alerts of {counted(len(mutes), 'schedule')} until {time}."

            perform(self.app, lambda ws: mute(ws, where, end), said, marked=self.rows)

        whose = groups[0].whose if len(groups) == 1 else "these groups' schedules"
        ask_until(self.app, f"about {whose}", until)

    def _two_lines_each(self, groups: list[FailureGroup]) -> PagedRows[FailureGroup]:
        def page(limit: int, offset: int) -> list[FailureGroup | Heading]:
            places = range(offset, min(offset + limit, 2 * len(groups)))
            return [self._under(groups[at // 2]) if at % 2 else groups[at // 2] for at in places]

        def locate(key: object) -> int | None:
            place = place_of(key, [group.id for group in groups])
            return place and 2 * place

        # The groups are at hand, so it words few more than are in view.
        return PagedRows(2 * len(groups), page, locate, size=16)

    def _cells(self, group: FailureGroup) -> list[Cell]:
        room = self.app.size.width - GUTTER - _COUNT - GAP - 1
        return [Text(f"{group.runs:,}", f"bold {BAD}"), brief_symptom(group.line, room)]

    def _under(self, group: FailureGroup) -> Heading:
        now = self.app.now()
        times = (near_time(at, now, self.zone) for at in (group.first_at, group.last_at))
        words = f"{' to '.join(dict.fromkeys(times))} · {group.whose}"
        return Heading(line(" " * (_COUNT + GAP + 1) + words, QUIET))

    def _muted(self, where: RunFilter) -> Text | None:
        mutes = muted_now(self.ws).own
        members = members_of(self.ws, where) if mutes else []
        own = [mutes.get(each.schedule_id) or mutes.get(None) for each in members]
        if not (ends := [each.ends_at for each in own if each]):
            return None
        some = "Muted" if len(ends) == len(own) else f"{len(ends):,} muted"
        return Text(f"{some} until {near_time(min(ends), self.app.now(), self.zone)}", WARNING)


def _member_words(member: Member) -> str:
    return member.ref + (f" ×{member.runs:,}" if member.runs > 1 else "")
