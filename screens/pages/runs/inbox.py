"""The failed runs that nobody has dealt with yet."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import BadInput
from scheduler_tui.model.run import FAILURES, Run, RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.workspace.reports.selections import select_runs
from scheduler_tui.workspace.reversal import return_to_inbox
from scheduler_tui.workspace.runs.inbox import Tally, dismiss, inbox_filter, resubmit
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.lines import Drawing
from screens.base.navigation import open_run, open_schedule
from screens.base.text import line, near_time, outcome, state_text
from screens.base.theme import QUIET
from screens.pages.frames import ListPage
from screens.runtime.actions_taken import Scope
from screens.widgets.detail import Detail, last_words
from screens.widgets.query import Query
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column, stored_rows

Deed = Callable[[Workspace, RunFilter | Sequence[int]], Tally]

_COLUMNS = (
    Column("RUN", 7, right=True),
    Column("NAME", 16, grow=1, most=36),
    Column("ENV", 10, drop=1),
    Column("RESULT", 11),
    Column("ENDED", 12),
    Column("ERROR", 20, grow=2),
)
_EMPTY = "The inbox is empty. A run that fails stays here until it is resubmitted or dismissed."
_DEEDS: dict[str, tuple[Deed, str]] = {
    "resubmit": (resubmit, "resubmitted"),
    "dismiss": (dismiss, "dismissed"),
}


class InboxPage(ListPage[Run]):
    scope = Scope("inbox")
    CHANGING = ("deal", "deal_with_all")
    ON_A_ROW = ("deal", "deal_with_all", "schedule")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "deal('resubmit')", "resubmit", tooltip="run it again"),
        Binding("d", "deal('dismiss')", "dismiss", tooltip="take it off the inbox"),
        Binding("R", "deal_with_all('resubmit')", "resubmit all", tooltip="resubmit all listed"),
        Binding("D", "deal_with_all('dismiss')", "dismiss all", tooltip="dismiss all listed"),
        Binding("s", "schedule", "schedule", tooltip="open its schedule"),
    ]

    def __init__(self) -> None:
        hint = "name or error   status:lost   env:prod"
        rows = RowList(_COLUMNS, self._cells, empty=_EMPTY, filter_hint=hint, marks_for="r d")
        super().__init__("Inbox", rows)

    def reload(self) -> None:
        try:
            self.rows.show(stored_rows(select_runs(self.ws, self._listed())))
        except BadInput as error:
            self.rows.no_match = error.message
            self.rows.show(())
        self.entitle("Inbox", counted(len(self.rows.rows), "failed run"))
        self.show_details()

    def details(self, item: Run) -> Drawing:
        title, note = line(f"{item.name} · run {item.id}", "bold"), outcome(item, self.app.now())
        return Detail(title, note, output=last_words(self.ws, item)).lines

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        open_run(self.app, event.item.id)

    def action_schedule(self) -> None:
        if (run := self.rows.current) and run.schedule_id:
            open_schedule(self.app, run.schedule_id)

    def action_deal(self, verb: str) -> None:
        self._deal(verb, [run.id for run in self.rows.targets])

    def action_deal_with_all(self, verb: str) -> None:
        # Only those that were counted in the question, whatever fails meanwhile.
        ids = select_runs(self.ws, self._listed()).ids()
        which = f" that match “{self.rows.filter}”" if self.rows.filter else " in the inbox"
        question = f"{verb.capitalize()} the {counted(len(ids), 'run')}{which}?"
        self.app.ask(Confirm("Inbox", question, yes=verb), lambda _: self._deal(verb, ids))

    def _deal(self, verb: str, ids: list[int]) -> None:
        deed, past = _DEEDS[verb]

        def change(ws: Workspace) -> Tally:
            tally = deed(ws, ids)
            for error in tally.errors.values():
                if error.field in ("change_ref", "reason") or tally.matched == 1:
                    raise error
            return tally

        def done(tally: Tally) -> None:
            words = f"{tally.matched:,} matched, {tally.succeeded:,} {past}"
            if tally.errors:
                first = next(iter(tally.errors.values()))
                words += f", {len(tally.errors):,} failed: {first}"
            elif tally.matched == 1:
                new = "".join(f" as run {id}" for id in tally.new_runs)
                words = f"Run {ids[0]} {past}{new}"
            self.app.notify(words + ".", severity="warning" if tally.errors else "information")

        def undismiss(ws: Workspace, tally: Tally) -> None:
            return_to_inbox(ws, (id for id in ids if id not in tally.errors))

        which = f"run {ids[0]}" if len(ids) == 1 else counted(len(ids), "run")
        words = f"{past.removesuffix('ed')}ing {which}"
        undo = undismiss if deed is dismiss else None
        perform(self.app, change, done, words=words, undo=undo, marked=self.rows)

    def _listed(self) -> RunFilter:
        query = Query.read(self.rows.filter)
        states = tuple(each for each in FAILURES if each.startswith(query.status.casefold()))
        if not states:
            raise BadInput(f"There is no status {query.status!r}. Use {listed(FAILURES, 'or')}.")
        where = query.schedules(self.ws, ScheduleFilter())
        if where.flows is not None:
            raise BadInput("The inbox cannot be filtered by operation. Type the flow's name.")
        return replace(
            inbox_filter(self.ws, environment=where.environment, search=where.search),
            states=states if query.status else (),
        )

    def _cells(self, run: Run) -> list[Cell]:
        return [
            Text(str(run.id), QUIET),
            run.name,
            run.environment,
            state_text(run.state),
            near_time(run.finished_at or run.planned_at, self.app.now(), self.zone),
            run.error or "",
        ]
