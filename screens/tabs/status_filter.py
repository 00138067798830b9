"""Keeps those schedules of each group that a `status:` filter asks for, in the order chosen."""

from collections.abc import Callable, Sequence
from functools import partial

from scheduler_tui.errors import SchedulerError
from scheduler_tui.workspace.reports.listings import Condition, ids_in_condition
from scheduler_tui.workspace.reports.ordering import Order, ids_in_order
from scheduler_tui.workspace.workspace import Workspace
from screens.base.live import Live
from screens.widgets.groups import Group


def arranged(
    ws: Workspace, groups: Sequence[Group], wanted: Sequence[Condition], order: Order | None
) -> list[Group]:
    def arrange(group: Group) -> Group:
        ids = ids_in_condition(ws, group.where, wanted) if wanted else None
        title = group.title
        if order:
            ids = ids_in_order(ws, group.where, order, ids)
            title = f"{title or 'Sorted'} ({order.words})"
        return group if ids is None else Group(title, group.where, len(ids), ids)

    return list(map(arrange, groups))


class StatusFilter:
    """Filters and sorts on a thread, one question at a time, and keeps its latest answer."""

    def __init__(self, tab: Live, answered: Callable[[], object]) -> None:
        self._tab = tab
        self._answered = answered
        self._busy = False
        self._question: object = None
        self._moment: object = None
        self._answer: list[Group] | SchedulerError = []

    def answer(
        self,
        groups: Sequence[Group],
        wanted: Sequence[Condition],
        order: Order | None,
        where: object,
        moment: object,
    ) -> list[Group] | str:
        """The groups, or words on why there are none to show.

        `where` is what they were made from. An answer from an earlier `moment` serves until
        the new one has come.
        """
        question = wanted, order, where
        if not self._busy and (question, moment) != (self._question, self._moment):
            self._busy = True
            take = partial(self._take, question, moment)
            self._tab.app.in_background(lambda ws: arranged(ws, groups, wanted, order), take, take)
        if question != self._question:
            return f"Looking through {sum(each.count for each in groups):,} schedules…"
        return f"{self._answer}." if isinstance(self._answer, SchedulerError) else self._answer

    def _take(self, question: object, moment: object, answer: list[Group] | SchedulerError) -> None:
        self._busy, self._question, self._moment, self._answer = False, question, moment, answer
        self._answered()
