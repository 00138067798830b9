"""The floor for the app: a Textual app with one small widget, which shows the last key."""

from textual.app import App, ComposeResult
from textual.events import Key
from textual.widgets import Static


class Small(App[None]):
    presses = 0

    def compose(self) -> ComposeResult:
        yield Static("ready")

    def on_key(self, event: Key) -> None:
        self.presses += 1
        self.query_one(Static).update(f"{event.key} {self.presses}", layout=False)


Small().run()
