"""The main screen."""

from scheduler_tui.model.schedule import Schedule
from screens.page import Page


class Home(Page[None]):
    def reveal(self, schedule: Schedule) -> None:
        self.app.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "back"
