"""The output of a run, of a step or of an item, kept up to date while it is printed."""

from rich.text import Text

from scheduler_tui.errors import SchedulerError
from scheduler_tui.workspace.runs.output import OutputReader
from scheduler_tui.workspace.workspace import Workspace
from screens.base.text import dotted, line
from screens.base.theme import ACCENT, QUIET, WARNING
from screens.runtime.base_app import BaseApp
from screens.widgets.output.scrollback import Scrollback
from screens.widgets.output.view import OutputView

_READ_EVERY = 0.2
# Each attempt is a row and a file to read. More than these would hold up the keys.
_FEW_ATTEMPTS = 100


class RunOutput(OutputView):
    app: BaseApp

    def __init__(
        self, ws: Workspace, run_id: int, step: str | None = None, item: int | None = None
    ) -> None:
        self._source = OutputReader(ws, run_id, step, item)
        super().__init__(self._source)
        self._is_printing = self._has_begun = self._is_loading = False

    def on_mount(self) -> None:
        self._reading = self.set_interval(_READ_EVERY, self._read_on)

    def follow(self, attempts: int, *, is_printing: bool, placeholder: str) -> None:
        """`attempts` is how many there are to look through."""
        self._is_printing, self._when_empty = is_printing, placeholder
        if not self._has_begun and attempts > _FEW_ATTEMPTS:
            self._is_loading = True
            self.app.in_background(self._load, self._loaded, self._not_loaded)
        self._has_begun = True
        self._show()

    def note(self) -> Text:
        """What is sought, and where the view stands."""
        search = place = None
        if self.search:
            missing = self.found is None and not self._is_loading
            search = line(f"{'no ' * missing}“{self.search[:24]}”", WARNING if missing else "")
        if not self.shows_the_end:
            place = Text(f"{self.percent}%, G goes to the end", QUIET)
        elif self._is_printing:
            place = Text("▶ following", ACCENT) if self.following else Text("G follows", QUIET)
        dropped = Text("its start has scrolled away", QUIET) if self.dropped else None
        return dotted(search, dropped, place)

    def _show(self) -> None:
        self.placeholder = "Reading…" if self._is_loading else self._when_empty
        if not self._is_loading:
            self.read_more()
            self._reading.resume()
        self.redraw()

    def _load(self, ws: Workspace) -> tuple[OutputReader, Scrollback]:
        reader, kept = self._source.copy_for(ws), Scrollback()
        for chunk in reader.read():
            if not self.is_attached:
                break
            kept.add(chunk)
        return reader, kept

    def _loaded(self, loaded: tuple[OutputReader, Scrollback]) -> None:
        reader, kept = loaded
        self.take_over(reader.copy_for(self.app.ws), kept)
        self._go_on()

    def _not_loaded(self, error: SchedulerError) -> None:
        """A plain read meets the same trouble, and tells of it."""
        self._go_on()

    def _go_on(self) -> None:
        self._is_loading = False
        if self.is_attached:
            if self.search:
                self.open_at(self.search)
            with self.app.reading():
                self._show()

    def _read_on(self) -> None:
        """Rests once nothing more can come, or nobody looks, until the next `follow`."""
        is_over = self.caught_up and not self._is_printing
        if is_over or self._is_loading or not self.screen.is_current:
            self._reading.pause()
            return
        with self.app.reading():
            self.read_more()
