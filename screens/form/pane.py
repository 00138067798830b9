"""The preview within the form: beside the rows where there is room, or else under them."""

from dataclasses import replace
from datetime import datetime, timedelta

from rich.text import Text

from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.advice import job_advice
from screens.form.draft import Draft
from screens.form.lines import Line, as_text, wrapped
from screens.form.preview import Outlook, outlook_of, preview_lines
from screens.form.reading import Reading
from screens.widgets.lines import Lines

WIDE = 112
# Under the rows it grows with what it has to say, within these heights.
_LEAST, _MOST = 6, 9


class PreviewPane(Lines):
    def __init__(self) -> None:
        super().__init__(id="preview")
        self.border_title = "Preview"
        self._outlook: Outlook | None = None
        self._worked_out: object = None
        self._advice: list[str] = []
        self._faults: list[str] = []
        self._shown: object = None

    def forget(self) -> None:
        """The store or the time has moved on."""
        self._worked_out = None

    def is_stale(self, now: datetime) -> bool:
        coming = self._outlook.coming if self._outlook else ()
        return bool(coming) and coming[0].at - now < timedelta(minutes=1)

    def follow(self, draft: Draft, reading: Reading, faults: list[str], typing: str) -> None:
        """`faults` are errors that no row shows. `typing` is the focused row."""
        spec = reading.spec
        if spec is None or not reading.timed:
            self._outlook, self._worked_out = None, None
        elif self._worked_out != (timing := _timing(spec)):
            self._outlook, self._worked_out = outlook_of(draft.ws, spec, draft.editing), timing
        if spec and typing == "command" and " " not in draft["command"]:
            # The program's name is still being typed.
            spec = replace(spec, command=None)
        self._advice = job_advice(spec) if spec else []
        self._faults = faults
        self._lay_out()

    def whole(self, width: int) -> Text:
        return Text("\n").join(map(as_text, self._lines_at(width, roomy=True)))

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        screen, width = self.app.size, self.size.width
        state = (self._outlook, self._advice, self._faults, screen, self.size)
        if not width or state == self._shown:
            return
        self._shown = state
        beside = screen.width >= WIDE
        lines = self._lines_at(width, roomy=beside)
        room = (
            self.size.height if beside else min(max(len(lines), _LEAST), _MOST + screen.height - 24)
        )
        room = max(room, 4)
        self.styles.height = "100%" if beside else room + 1
        self.border_title = "Preview" if len(lines) <= room else "Preview · ^g shows the rest"
        self.show(*map(as_text, lines[:room]))

    def _lines_at(self, width: int, roomy: bool) -> list[Line]:
        faults = [line for text in self._faults for line in wrapped(text, "error", width, "✗ ")]
        if self._outlook is None:
            return [
                *faults,
                *wrapped("The runs show here once the time can be read.", "faint", width),
            ]
        return [*faults, *preview_lines(self._outlook, self._advice, width, roomy=roomy)]


def _timing(spec: Spec) -> object:
    """All that the runs depend on. The name seeds the jitter."""
    return spec.when, spec.env, spec.when.jitter and spec.name
