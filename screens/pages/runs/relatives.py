"""What a run led to: the runs that it started, and the reminders that it booked."""

from textual.app import ComposeResult

from scheduler_tui.model.run import Run
from scheduler_tui.workspace.reports.timeline import Child, children_of
from screens.base.navigation import open_run, open_schedule
from screens.base.page import Dialog
from screens.base.text import near_time, state_text
from screens.pages.frames import STYLES
from screens.runtime.base_app import BaseApp
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (Column("CHILD", 15), Column("NAME", 20, grow=1), Column("AT", 12), Column("STATE", 11))


def child_words(child: Child) -> str:
    return f"run {child.id}" if isinstance(child, Run) else f"reminder {child.id}"


def open_child(app: BaseApp, child: Child) -> None:
    (open_run if isinstance(child, Run) else open_schedule)(app, child.id)


class RelativesDialog(Dialog[Child]):
    CSS_PATH = STYLES

    def __init__(self, run_id: int) -> None:
        super().__init__(f"Children of run {run_id}")
        self._run_id = run_id
        self._rows: RowList[Child] = RowList(_COLUMNS, self._cells, key=child_words)

    def body(self) -> ComposeResult:
        yield self._rows

    def reload(self) -> None:
        self._rows.show(children_of(self.ws, self._run_id))

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.finish(event.item)

    def _cells(self, child: Child) -> list[Cell]:
        at = child.planned_at if isinstance(child, Run) else child.spec.when.at
        when = near_time(at, self.app.now(), self.zone) if at else ""
        state = state_text(child.state) if isinstance(child, Run) else "Booked"
        return [child_words(child), child.ref, when, state]
