"""Calls that wait until the screen has been drawn.

Textual leaves such a call with the screen on top, and drops it if that screen closes first, as a
dialog does in a burst of keys. So each call is kept here until it has been made.
"""

from collections.abc import Callable

from textual.widget import Widget

Call = Callable[[], object]


class DeferredCalls:
    def __init__(self) -> None:
        self.waiting: dict[Call, Widget] = {}

    def ask(self, widget: Widget, call: Call) -> bool:
        is_taken = Widget.call_after_refresh(widget, self._make, call)
        if is_taken:
            self.waiting[call] = widget
        return is_taken

    def ask_again(self) -> None:
        """For when a screen comes to the top. A closed screen's own calls are let go."""
        asked, self.waiting = self.waiting, {}
        for call, widget in asked.items():
            if widget.is_attached and widget.screen in widget.app.screen_stack:
                self.ask(widget, call)

    def _make(self, call: Call) -> object:
        return None if self.waiting.pop(call, None) is None else call()
