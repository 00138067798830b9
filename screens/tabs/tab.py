"""A tab is a list with a detail pane under it."""

from collections.abc import Callable
from typing import Generic

from rich.text import Text
from textual.app import ComposeResult

from screens.base.lines import Lines
from screens.base.live import Live
from screens.base.text import key_hint
from screens.base.theme import QUIET
from screens.widgets.detail import Detail
from screens.widgets.row_list import RowList
from screens.widgets.rows import Item


class Tab(Live, Generic[Item]):
    BLANK = True

    def __init__(self, rows: RowList[Item], describe: Callable[[Item], Detail]) -> None:
        super().__init__()
        self.rows = rows
        self._describe = describe
        self._pane = Lines(classes="detail")
        self._pane_is_due = False

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._pane

    def on_row_list_highlighted(self) -> None:
        self.describe_soon()

    def describe_soon(self) -> None:
        """The list is drawn first, so that a key is answered at once."""
        if not self._pane_is_due:
            self._pane_is_due = self.call_after_refresh(self._describe_current)

    def empty_words(self, title: str, words: str, *keys: tuple[str, str]) -> Text:
        hints = [] if self.app.read_only else [key_hint(*key) for key in keys]
        return Text.assemble((title, "bold"), "\n", (words, QUIET), "\n\n", Text("\n").join(hints))

    def _describe_current(self) -> None:
        self._pane_is_due = False
        if (item := self.rows.current) is None or self.app.store_is_away:
            self._pane.show()
            return
        with self.app.reading():
            detail = self._describe(item)
            self._pane.show_fitted(lambda width: detail.lines(width, self._pane.size.height))
