"""The preview within the form: beside the rows where there is room, or else under them."""

from dataclasses import replace
from datetime import datetime, timedelta
from time import thread_time

from rich.text import Text

from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.schedules.advice import source_advice, when_advice, work_advice
from screens.form.draft import Draft
from screens.form.line_view import LineView
from screens.form.preview import Outlook, outlook_of, preview_lines
from screens.form.spans import Line, as_text, wrapped
from screens.form.validation import Reading

WIDE = 112
# Under the rows it grows with what it has to say, within these heights.
_LEAST, _MOST = 4, 9
# A preview that takes fewer seconds than this is worked out before the key is drawn.
_QUICK = 0.008
# A glob is listed once it has stood for these seconds: half of one may match a whole disk.
_TYPING_PAUSE = 0.4


class PreviewPane(LineView):
    def __init__(self) -> None:
        super().__init__(id="preview")
        self._outlook: Outlook | None = None
        self._wanted: tuple[Draft, Spec] | None = None
        self._worked_out: object = None
        self._advice: list[str] = []
        self._advised_on: object = None
        self._faults: list[str] = []
        self._glob: object = None
        self._glob_advice: list[str] = []
        self._shown: object = None
        self._height: int | str = 0
        self._typing = self._title = ""
        self._grown = _LEAST
        self._took = 0.0

    def forget(self) -> None:
        """Drops what was worked out, because the store or the time has changed."""
        self._worked_out = self._advised_on = None

    def is_stale(self, now: datetime) -> bool:
        coming = self._outlook.coming if self._outlook else ()
        return bool(coming) and coming[0].at - now < timedelta(minutes=1)

    def follow(self, draft: Draft, reading: Reading, faults: list[str], typing: str) -> None:
        """`faults` are errors that no row shows. `typing` is the focused row."""
        spec = reading.spec
        if typing != self._typing:
            self._typing, self._grown = typing, _LEAST
        self._wanted = (draft, spec) if spec and reading.timed else None
        if (
            spec
            and typing == "command"
            and " " not in draft["command"]
            and draft["command"].isascii()
        ):
            # The program's name is still being typed.
            spec = replace(spec, command=None)
        # It looks at the disk, so keys that leave the job alone do not ask again.
        if (job := spec and (spec.command, spec.job, typing)) != self._advised_on or not job:
            advice = work_advice(draft.ws, spec) if spec else []
            self._advice, self._advised_on = advice + source_advice(draft.editing), job
        self._faults = faults
        self._follow_glob()
        is_slow = self._took > _QUICK or self.app.has_keys_waiting
        is_new = self._wanted and self._worked_out != _timing(self._wanted[1])
        if is_new and is_slow and self.painted_size:
            # The key is drawn first, and a burst of keys works the runs out only once.
            self.call_after_refresh(self._catch_up)
        else:
            self._catch_up()

    def _follow_glob(self) -> None:
        """Its files are listed on another thread, as the folder may be huge, or hang."""
        draft, spec = self._wanted or (None, None)
        glob = (spec.when.on_file, spec.job.host) if spec and spec.when.on_file else None
        if glob == self._glob:
            return
        self._glob, self._glob_advice = glob, []
        if not (glob and draft and spec):
            return

        def show(advice: list[str]) -> None:
            if glob == self._glob and self.is_attached:
                self._glob_advice = advice
                self._lay_out()

        def look() -> None:
            if glob == self._glob:
                self.app.in_background(
                    lambda ws: when_advice(ws, spec, ws.now(), draft.editing), show, lambda _: None
                )

        self.set_timer(_TYPING_PAUSE, look)

    def _catch_up(self) -> None:
        if self._wanted is None:
            self._outlook, self._worked_out = None, None
        elif self._worked_out != _timing(self._wanted[1]):
            draft, spec = self._wanted
            began = thread_time()
            with self.app.reading():
                self._outlook = outlook_of(draft.ws, spec, draft.editing)
                self._worked_out = _timing(spec)
            self._took = thread_time() - began
        self._lay_out()

    def whole(self, width: int) -> Text:
        return Text("\n").join(map(as_text, self._lines_at(width, roomy=True)))

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        screen, (width, room) = self.app.size, self.painted_size
        advice = (self._glob_advice, self._advice)
        state = (self._outlook, advice, self._faults, screen, width, room, self._grown)
        if not width or state == self._shown:
            return
        self._shown = state
        beside = screen.width >= WIDE
        lines = self._lines_at(width, roomy=beside)
        if not beside:
            # It does not shrink while one row is typed in, or the rows would jump at each key.
            most = max(_MOST + screen.height - 24, _LEAST)
            room = self._grown = min(max(len(lines), self._grown), most)
        height = "100%" if beside else room + 1
        if height != self._height:
            self.styles.height = self._height = height
        title = "Preview · ^g shows the rest" if len(lines) > room else "Preview"
        # Only a border with corners pads its title.
        title = title if beside else f" {title} "
        if title != self._title:
            self.border_title = self._title = title
        self.show(lines[:room])

    def _lines_at(self, width: int, roomy: bool) -> list[Line]:
        faults = [line for text in self._faults for line in wrapped(text, "error", width, "✗ ")]
        if self._outlook is None:
            return faults or [(("The runs show here once the errors are fixed.", "faint"),)]
        advice = [*self._glob_advice, *self._advice]
        return [*faults, *preview_lines(self._outlook, advice, width, roomy=roomy)]


def _timing(spec: Spec) -> object:
    """All that the runs depend on. The name seeds the jitter."""
    return spec.when, spec.env, spec.when.jitter and spec.name
