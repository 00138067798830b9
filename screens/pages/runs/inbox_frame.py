"""What the inbox's two lists share: the filter, and resubmitting or dismissing runs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from scheduler_tui.errors import BadInput
from scheduler_tui.model.run import FAILURES, RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.workspace.reports.selections import select_runs
from scheduler_tui.workspace.reversal import return_to_inbox
from scheduler_tui.workspace.runs.inbox import Tally, dismiss, inbox_filter, resubmit
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.pages.frames import ListPage
from screens.runtime.actions_taken import Scope
from screens.widgets.query import Query
from screens.widgets.rows import Item

Deed = Callable[[Workspace, RunFilter | Sequence[int]], Tally]

HINT = "name or error   status:lost   env:prod"
EMPTY = "The inbox is empty. A run that fails stays here until it is resubmitted or dismissed."
_DEEDS: dict[str, tuple[Deed, str]] = {
    "resubmit": (resubmit, "resubmitted"),
    "dismiss": (dismiss, "dismissed"),
}


class InboxFrame(ListPage[Item]):
    scope = Scope("inbox")
    # What `R` and `D` take, for their question.
    within = "in the inbox"

    def action_deal_with_all(self, verb: str) -> None:
        # Only those that were counted in the question, whatever fails meanwhile.
        ids = select_runs(self.ws, self.listed()).ids()
        which = f"that match “{self.rows.filter}”" if self.rows.filter else self.within
        question = f"{verb.capitalize()} the {counted(len(ids), 'run')} {which}?"
        self.app.ask(Confirm("Inbox", question, yes=verb), lambda _: self.deal(verb, ids))

    def deal(self, verb: str, ids: list[int]) -> None:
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

    def listed(self, typed: str = "") -> RunFilter:
        """`typed` narrows it as the filter does."""
        query = Query.read(f"{typed} {self.rows.filter}")
        states = tuple(each for each in FAILURES if each.startswith(query.status.casefold()))
        if not states:
            raise BadInput(f"There is no status {query.status!r}. Use {listed(FAILURES, 'or')}.")
        where = query.schedules(self.ws, ScheduleFilter())
        if where.flows is not None:
            raise BadInput("The inbox cannot be filtered by operation. Type the flow's name.")
        return replace(
            inbox_filter(self.ws, environment=where.environment, search=where.search),
            states=states if query.status else (),
            symptoms_too=True,
        )
