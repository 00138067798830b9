"""What every screen and tab has in common: the workspace, and being kept up to date."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, ClassVar

from textual.events import Key
from textual.widget import Widget

from scheduler_tui.workspace.workspace import Workspace
from screens.runtime.base_app import BaseApp


class Live(Widget):
    # Actions that change the store. A viewer is not offered them.
    CHANGING: ClassVar[Collection[str]] = ()

    app: BaseApp

    @property
    def ws(self) -> Workspace:
        return self.app.ws

    @property
    def zone(self) -> str:
        return self.app.zone

    def reload(self) -> None:
        """Reads the store: when it comes into view, and then after each change."""

    def tick(self) -> None:
        """Once a second while in view, for what changes with the time alone."""

    def take_key(self, key: Key) -> bool:
        """With the focus, it gets each key first. That is far quicker than a binding."""
        return False

    def call_after_refresh(
        self, callback: Callable[..., object], *args: Any, **kwargs: Any
    ) -> bool:
        return self.app.after_drawing.ask(self, partial(callback, *args, **kwargs))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action in self.CHANGING and self.app.read_only)
