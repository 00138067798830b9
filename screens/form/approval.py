"""The small form for a question that has fields."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.flows.inputs import Input, missing_inputs
from scheduler_tui.model.flows.placeholders import as_text
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.runs.approvals import Question, approve_run
from screens.base.changes import perform
from screens.base.page import Dialog
from screens.base.text import block
from screens.form.rows.flow import input_words
from screens.form.rows.kinds import Row, TextRow
from screens.form.sheet import Sheet

_LONGEST_QUESTION = 400


class ApprovalForm(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "approve", "approve"),
        Binding("escape", "back", "cancel"),
    ]

    def __init__(self, question: Question) -> None:
        super().__init__(f"Approve run {question.run.id} of {question.run.ref}")
        self._question, self._fields = question, question.step.fields
        self._required = [each.name for each in missing_inputs(self._fields, {})]
        self._values: dict[str, str] = {}
        self._errors: dict[str, str] = {}
        self.sheet = Sheet(self._changed, lambda key: None, lambda key: self._show())
        self.box.styles.width = 78
        # With room for an error, and for the blank line over the keys.
        self.sheet.styles.height = min(len(self._fields) + 2, 12)

    def body(self) -> ComposeResult:
        yield Static(block(self._question.text, limit=_LONGEST_QUESTION), classes="question")
        yield self.sheet
        self._show()

    def action_approve(self) -> None:
        run, step = self._question.run, self._question.step
        typed = {name: text for name, text in self._values.items() if text.strip()}
        if lacking := [name for name in self._required if name not in typed]:
            self._mark(lacking[0], "is empty, and is needed")
            return
        perform(
            self.app,
            lambda ws: approve_run(ws, run.id, typed, step.ref),
            self._approved,
            failed=self._refused,
            words=f"approving run {run.id}",
        )

    def _approved(self, run: Run) -> str:
        self.finish(None)
        return f"Approved run {run.id} of {run.ref}."

    def _refused(self, error: SchedulerError) -> None:
        if (name := (error.field or "").removeprefix("data.")) in self._fields:
            self._mark(name, error.message)
        else:
            self.app.complain(error)

    def _mark(self, name: str, error: str) -> None:
        self._errors = {name: error}
        self.sheet.go_to(name)

    def _changed(self, name: str, text: str) -> None:
        self._values[name], self._errors = text, {}
        self._show()

    def _show(self) -> None:
        rows = [self._row(each) for each in self._fields.values()]
        self.sheet.fill([("", rows)], self._errors, brief=False)

    def _row(self, field: Input) -> Row:
        name, about = field.name, input_words(field)
        default = "" if field.default is None else as_text(field.default)
        typed = self._values.get(name, "")
        hint = about if default or typed else ""
        is_required = name in self._required
        return TextRow(name, name, typed, hint, True, is_required, placeholder=default or about)
