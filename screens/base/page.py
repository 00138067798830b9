"""The two kinds of screen: a page fills the terminal, and a dialog stands over one."""

from typing import ClassVar, TypeVar

from rich.segment import Segment
from rich.style import Style
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.events import ScreenResume
from textual.geometry import Region
from textual.screen import ModalScreen, Screen
from textual.strip import Strip

from screens.base.header import Header
from screens.base.key_bar import KeyBar
from screens.base.lines import Lines
from screens.base.live import Live
from screens.base.text import line
from screens.runtime.actions_taken import SCHEDULES, Scope

Result = TypeVar("Result")

_FAINT = Style(color="default", bgcolor="default", dim=True)


class Framed(Screen[Result | None], Live):
    """Esc dismisses it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", "back")]
    # Whether quitting would lose what was typed here.
    unsaved = False
    # Until its widgets are there, it is not asked to reload.
    ready = False

    def body(self) -> ComposeResult:
        """Reads nothing from the store: `reload` does that, where a failure is caught."""
        yield from ()

    def on_screen_resume(self, event: ScreenResume) -> None:
        # The first time, Textual has only just styled its widgets.
        event.refresh_styles &= self.ready
        self.ready = True
        self.app.after_drawing.ask_again()
        self.app.reload()

    def action_back(self) -> None:
        self.finish(None)

    def finish(self, result: Result | None) -> None:
        """As `dismiss`, but a second press of the key that closed it does no harm."""
        if self.app.screen is self:
            self.dismiss(result)


class Page(Framed[Result]):
    # Its widgets cover it, so Textual need not work out how it looks.
    BLANK = True
    # Whether the app's keys for quitting, undoing and finding work here.
    EVERYDAY_KEYS: ClassVar[bool] = True
    # `u` undoes only what was done within it.
    scope: Scope = Scope(SCHEDULES)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark,f1", "help", "help", tooltip="these keys")
    ]

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.heading = Lines(id="heading")
        self.heading.show(line(f" {title}", "bold"))

    def compose(self) -> ComposeResult:
        yield Header()
        yield self.heading
        yield from self.body()
        yield KeyBar()

    def action_help(self) -> None:
        self.app.open("help", self)


class Dialog(Framed[Result], ModalScreen[Result | None]):
    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.box = Vertical(id="dialog")
        self.box.border_title = line(title)

    def compose(self) -> ComposeResult:
        with self.box:
            yield from self.body()
            yield KeyBar()

    def on_mount(self) -> None:
        # A toast would cover its last lines, which hold its keys.
        self.app.clear_notifications()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Draws the page behind it, faintly."""
        strips = super().render_lines(crop)
        return [Strip([Segment(each.text, _FAINT)], each.cell_length) for each in strips]
