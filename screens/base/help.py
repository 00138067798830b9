"""The keys of a page, read from its bindings."""

from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from screens.base.fitting import fitted
from screens.base.key_bar import offers
from screens.base.page import Dialog, Page
from screens.base.text import RUN_MARKS, state_text
from screens.base.theme import KEY

_WIDTH = 72
# What a newcomer looks for comes first, since a small terminal does not show every key at once.
_FIRST = {"new": -3, "leave": -2, "palette": -1}


class HelpDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,question_mark,q,f1", "back", "close"),
        Binding("j", "scroll(1)", "scroll", key_display="j k"),
        Binding("k", "scroll(-1)", show=False),
    ]

    def __init__(self, page: Page[Any]) -> None:
        super().__init__("Keys")
        self._entries = [
            Text.assemble(fitted(Text(" ".join(offer.keys), KEY), 9), " ", offer.words)
            for offer in sorted(offers(page), key=lambda each: _FIRST.get(each.binding.action, 0))
        ]

    def body(self) -> ComposeResult:
        half = (len(self._entries) + 1) // 2
        lines = [
            Text("").join(fitted(entry, _WIDTH // 2) for entry in self._entries[row::half])
            for row in range(half)
        ]
        marks = [state_text(state) for state in RUN_MARKS]
        lines += [Text(), Text("  ").join(marks[:6]), Text("  ").join(marks[6:])]
        with VerticalScroll():
            yield Static(Text("\n").join(lines))

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)
