"""Says what became of one occurrence, and why."""

from datetime import datetime
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.timing.occurrences import last_between, next_occurrence
from scheduler_tui.timing.text.typed_times import parse_time
from scheduler_tui.workspace.reports.why import Explanation, why
from screens.base.dialogs import Prompt
from screens.base.navigation import open_run
from screens.base.page import Dialog
from screens.base.text import block, full_time
from screens.pages.frames import STYLES


class WhyDialog(Dialog[None]):
    CSS_PATH = STYLES
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open_run", "open the run"),
        Binding("left,k", "step(-1)", "earlier"),
        Binding("right,j", "step(1)", "later"),
        Binding("t", "ask_time", "another time"),
        Binding("escape,w", "back", "close"),
    ]

    def __init__(self, schedule_id: int, at: datetime | None = None) -> None:
        super().__init__("Why")
        self._schedule_id = schedule_id
        self._at = at
        self._answer: Explanation | None = None
        self._words = Static(classes="question")

    def body(self) -> ComposeResult:
        yield self._words

    def reload(self) -> None:
        self._answer = why(self.ws, self._schedule_id, self._at)
        self._words.update(block(self._answer.message, limit=1000))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        answer = self._answer
        possible = {
            "open_run": bool(answer and (answer.later or answer.run)),
            "step": bool(answer and answer.schedule.kind == "repeat"),
        }
        return possible.get(action, True)

    def action_open_run(self) -> None:
        if self._answer and (run := self._answer.later or self._answer.run):
            self.finish(None)
            open_run(self.app, run.id)

    def action_step(self, step: int) -> None:
        if answer := self._answer:
            at, schedule = answer.planned_at or self._at or self.app.now(), answer.schedule
            if step > 0:
                self._explain(next_occurrence(schedule.spec.when, at))
            else:
                earlier = last_between(schedule.spec.when, schedule.created_at, at - INSTANT, 1)
                self._explain(earlier[0] if earlier else None)

    def action_ask_time(self) -> None:
        now, zone = self.app.now(), self.zone
        prompt = Prompt(
            "Why",
            "Which time?",
            lambda text: parse_time(text, zone, now, prefer_past=True),
            placeholder="02:30, yesterday 9am, 2027-03-05 14:00",
            echo=lambda at: full_time(at, zone),
        )
        self.app.ask(prompt, self._explain)

    def _explain(self, at: datetime | None) -> None:
        self._at = at or self._at
        self.reload()
