"""Every use of Textual's private names. A test fails when Textual drops one."""

from textual.app import App
from textual.dom import DOMNode


class PatchedApp(App[None]):
    def is_saying(self, words: str) -> bool:
        """Whether a toast holds these words."""
        return any(words in each.message for each in self._notifications)

    def report_crash(self) -> None:
        """Called while the exception that ends the app is being handled."""
        super()._fatal_error()

    def _fatal_error(self) -> None:
        self.report_crash()


def bind(node: DOMNode, key: str, action: str, words: str) -> None:
    """Gives one widget a key. Textual's public way gives it to a whole class."""
    node._bindings.bind(key, action, words)
