"""Questions: yes or no, and a line of text."""

from collections.abc import Callable
from datetime import datetime
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.timing.durations import parse_duration
from scheduler_tui.timing.text.typed_times import parse_time
from screens.base.entry import Entry
from screens.base.page import Dialog, Result
from screens.base.text import block, full_time, relative
from screens.base.theme import BAD, QUIET
from screens.runtime.base_app import BaseApp
from screens.runtime.textual_private import bind

_LONGEST_QUESTION = 600


class Confirm(Dialog[bool]):
    """Enter is not a yes: it is too easily pressed twice."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,n", "back", "no")]

    def __init__(self, title: str, question: str | Text, yes: str = "yes") -> None:
        super().__init__(title)
        self._question = _safe(question)
        bind(self, "y", "agree", yes)

    def body(self) -> ComposeResult:
        yield Static(self._question, classes="question")

    def action_agree(self) -> None:
        self.finish(True)


class Prompt(Dialog[Result]):
    """Gives what `read` makes of the text. If that raises, the error shows and the text stays."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "ok", priority=True),
        Binding("escape", "back", "cancel"),
    ]

    def __init__(
        self,
        title: str,
        question: str | Text,
        read: Callable[[str], Result],
        *,
        value: str = "",
        placeholder: str = "",
        echo: Callable[[Result], str] | None = None,
    ) -> None:
        """With `echo`, each keystroke shows how the text is understood."""
        super().__init__(title)
        self._question = _safe(question)
        self._read = read
        self._echo = echo
        self._entry = Entry(value, placeholder)
        self._note = Static(classes="note")

    def body(self) -> ComposeResult:
        yield Static(self._question, classes="question")
        yield self._entry
        yield self._note

    def on_input_changed(self) -> None:
        try:
            words = self._echo(self._read(self._entry.value)) if self._echo else ""
        except SchedulerError:
            words = ""
        self._note.update(block(words, QUIET))

    def action_accept(self) -> None:
        try:
            self.finish(self._read(self._entry.value))
        except SchedulerError as error:
            self._note.update(block(f"✗ {error.message}", BAD, _LONGEST_QUESTION))


def time_prompt(
    app: BaseApp,
    title: str,
    question: str,
    *,
    after: datetime | None = None,
    blank: str = "",
) -> Prompt[datetime]:
    """Takes a time, or a length of time from `after`. `blank` stands for an empty answer."""

    def read(typed: str) -> datetime:
        now, typed = app.now(), typed.strip() or blank
        try:
            at = (after or now) + parse_duration(typed, "time")
        except BadInput:
            at = parse_time(typed, app.zone, now)
        if typed != "now" and at <= (after or now):
            raise BadInput(f"Give a time after {full_time(after or now, app.zone)}.")
        return at

    return Prompt(
        title,
        question,
        read,
        placeholder=", ".join(filter(None, (blank, "2h, 18:00, tomorrow 9am, monday"))),
        echo=lambda at: f"{full_time(at, app.zone)} {app.zone}, {relative(at, app.now())}",
    )


def _safe(question: str | Text) -> Text:
    return block(question, limit=_LONGEST_QUESTION) if isinstance(question, str) else question
