"""The form for a new schedule, an edit or a duplicate."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.events import Key

from scheduler_tui.errors import SchedulerError
from scheduler_tui.formats.add_line import add_line
from scheduler_tui.model.fields.masks import MASK
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.alerts.alert_me import save_with_alert
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.runs.actions import try_out
from scheduler_tui.workspace.schedules.edits import UnseenChange, add_schedule, edit_schedule
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.header import Header
from screens.base.lines import Lines
from screens.base.page import Page
from screens.base.text import block, one_line
from screens.base.theme import QUIET
from screens.form.dialogs.calendar import Calendar
from screens.form.dialogs.notices import Copied, Notice, RefusedSave
from screens.form.dialogs.script_editor import ScriptEditor, can_show
from screens.form.dialogs.trial import Trial
from screens.form.draft import NOTES, Draft, Mode
from screens.form.flow_facts import FlowFacts
from screens.form.layout import folded_rows, sections_of
from screens.form.preview_pane import WIDE, PreviewPane
from screens.form.rows.kinds import Row, TextRow
from screens.form.rows.line_editor import edit_line
from screens.form.sheet import Sheet, key_line
from screens.form.terminal import copy_text, edit_in_editor
from screens.form.validation import Reading, is_timing, read, row_of

_KEYS = (("^s", "save"), ("enter", "next"), ("^t", "try"), ("^y", "copy"), ("esc", "back"))


class _Covered(Container):
    """Its widgets cover it, so Textual need not work out how it looks."""

    BLANK = True


class ScheduleForm(Page[Schedule]):
    CSS_PATH = "form.tcss"
    EVERYDAY_KEYS = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    # No key has priority, as that would let it overtake the text typed just before it.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "save"),
        Binding("ctrl+t", "try", "try it now"),
        Binding("ctrl+y", "copy", "copy as a command line"),
        Binding("ctrl+n", "lines", "edit as several lines"),
        Binding("ctrl+o", "open", "$EDITOR, or a calendar"),
        Binding("ctrl+r", "reveal", "show or hide variables"),
        Binding("ctrl+g", "whole_preview", "the whole preview"),
        Binding("f1", "help", "these keys"),
    ]

    def __init__(
        self,
        mode: Mode,
        schedule: Schedule | None = None,
        spec: Spec | None = None,
        kind: str | None = None,
    ) -> None:
        super().__init__(f"{mode.capitalize()} {schedule.ref}" if schedule else "New schedule")
        self.draft = Draft(self.ws, Origin.here(), mode, schedule, spec, kind)
        self.sheet = Sheet(self._changed, self._picked, self._entered)
        self._pane = PreviewPane()
        self._keys = Lines(id="keys")
        self._reading = Reading({}, None, {}, timed=False)
        # Until saving is tried, a row that is only empty is not yet an error.
        self._insistent = False
        # What would keep a new alert from arriving.
        self._advice: list[str] = []

    @property
    def unsaved(self) -> bool:  # type: ignore[override]
        return self.draft.dirty

    def compose(self) -> ComposeResult:
        yield Header()
        yield self.heading
        yield _Covered(self.sheet, self._pane, id="form")
        yield self._keys
        self._read()

    def reload(self) -> None:
        self.draft.flows = FlowFacts(self.ws)
        self._pane.forget()
        self._read()

    def tick(self) -> None:
        if self._pane.is_stale(self.ws.now()):
            self._pane.forget()
            self._read()

    def action_back(self) -> None:
        if not self.draft.dirty:
            self.finish(None)
            return
        question = Confirm("Leave the form?", "What you changed here is not saved.", "discard it")
        self.app.ask(question, lambda yes: self.finish(None))

    def action_save(self) -> None:
        if self._fits(self._read().errors):
            write = partial(self._write, self._reading.typed)
            if (place := self.draft.new_alert) is not None:
                write = partial(self._write_with_alert, write, place)
            perform(self.app, write, self._saved, failed=self._refused, own_transaction=bool(place))

    def action_try(self) -> None:
        reading = self._read()
        spec = reading.spec
        needed = [key for key in reading.errors if key != "name" and not is_timing(key, self.draft)]
        if not self._fits(needed) or spec is None:
            return

        def try_it(own: Workspace) -> tuple[Run, tuple[str | None, str | None]]:
            ws = self._noting(own)
            return try_out(ws, spec), (ws.change_ref, ws.reason)

        def start(agreed: bool = True) -> None:
            perform(self.app, try_it, lambda tried: self.app.push_screen(Trial(*tried)))

        if self.draft.flows.is_destructive(self.draft.values):
            question = "It is marked destructive, and a trial really runs it."
            self.app.ask(Confirm("Try it now?", question, "run it"), start)
        else:
            start()

    def action_copy(self) -> None:
        draft, reading = self.draft, self._read()
        if not self._fits(reading.errors.keys() - NOTES):
            return
        now, off = self.ws.now(), draft["off"] == "yes"
        spec = build_spec(reading.typed, now, draft.origin, draft.base)
        copy_text(self.app, add_line(spec, draft.origin, now, off=off))
        note = "It is on your clipboard, if your terminal allows that (OSC 52)."
        if spec.job.var and not draft.revealed:
            spec = replace(spec, job=replace(spec.job, var=dict.fromkeys(spec.job.var, MASK)))
            note += " The copy has the variables' values, which are hidden here."
        shown = block(add_line(spec, draft.origin, now, off=off, width=self.size.width - 2))
        self.app.push_screen(Copied(Text.assemble(shown, "\n\n", (note, QUIET))))

    def action_open(self) -> None:
        row = self.sheet.row
        if isinstance(row, TextRow) and row.opens == "calendar":
            calendar = Calendar(row, self.draft.zone, self.ws.now())
            self.app.ask(calendar, lambda text: self._replace(row, text))
        elif isinstance(row, TextRow) and row.opens == "editor":
            self._replace(row, edit_in_editor(self.app, row.value, _suffix(row)))

    def action_lines(self, typed: str = "") -> None:
        row = self.sheet.row
        if not (isinstance(row, TextRow) and row.opens == "editor"):
            return
        if not can_show(row.value):
            self.action_open()
            return
        typed = typed if row.has_lines or not row.value else "\n"
        editor = ScriptEditor(row.label, row.value, _suffix(row), self.sheet.caret.at, typed)
        self.app.ask(editor, lambda text: self._replace(row, text))

    async def on_key(self, event: Key) -> None:
        """Any key that would edit a text of several lines opens it."""
        row = self.sheet.row
        edits = event.is_printable or edit_line("", 0, event.key)
        if edits and isinstance(row, TextRow) and row.has_lines:
            event.stop()
            typed = event.character if event.is_printable else ""
            await self.app.run_action(("", "lines", (typed,)), self)

    def action_reveal(self) -> None:
        self.draft.revealed = not self.draft.revealed
        self._show()

    def action_whole_preview(self) -> None:
        self.app.push_screen(Notice("Preview", self._pane.whole(min(self.size.width, 80) - 8)))

    def _changed(self, key: str, value: str) -> None:
        if self.draft[key] == value:
            self._show()
        else:
            with self.app.reading():
                self.draft.set(key, value)
            self._read()

    def _picked(self, key: str) -> None:
        if key == "copy" and self.draft[key].isdigit():
            with self.app.reading():
                self.draft.copy(find_schedule(self.ws, self.draft[key]).spec)
            self._read()
            self.sheet.go_to("name")

    def _entered(self, key: str) -> None:
        if key.startswith("cron.") and key != self.draft.built and self.draft[key]:
            self.draft.build(key)
        self._show()

    def _replace(self, row: Row, value: str) -> None:
        self._changed(row.key, value)
        self.sheet.go_to(row.key)

    def _read(self) -> Reading:
        self._reading = Reading({}, None, {"": "The store cannot be read just now."}, timed=False)
        with self.app.reading():
            self._reading = read(self.draft)
        self._show()
        return self._reading

    def _show(self) -> None:
        draft = self.draft
        errors = {
            key: message
            for key, message in self._reading.errors.items()
            if self._insistent or not key or draft[key] or is_timing(key, draft)
        }
        with self.app.reading():
            # Most keys leave a time unreadable on the way; the idle preview then has the error.
            self.sheet.fill(sections_of(draft), errors, brief=is_timing(self.sheet.key, draft))
            rows, focused = self.sheet.rows, self.sheet.key
            faults = [
                f"{key}: {text}" if key else text for key, text in errors.items() if key not in rows
            ]
            if focused in errors and is_timing(focused, draft) and not self.sheet.caret.fresh:
                faults.append(errors[focused])
            self._pane.follow(draft, self._reading, faults, focused)
            self._keys.show(key_line(self.sheet, _KEYS))

    def _fits(self, faulty: Iterable[str]) -> bool:
        """If any row is at fault, goes to the first, unfolding it if need be."""
        faulty = set(faulty)
        if not faulty:
            return True
        self._insistent = True
        for key, (fold, _) in folded_rows(self.draft).items():
            if key in faulty:
                self.draft.set(fold, "open")
        self._show()
        if first := next((key for key in self.sheet.rows if key in faulty), None):
            self.sheet.go_to(first)
        return False

    def _noting(self, ws: Workspace) -> Workspace:
        draft = self.draft
        return ws.noting(draft["change_ref"] or ws.change_ref, draft["reason"] or ws.reason)

    def _write(self, typed: dict[str, Any], own: Workspace) -> Schedule:
        draft, ws = self.draft, self._noting(own)
        if draft.editing:
            return edit_schedule(ws, draft.editing.id, typed, draft.origin, seen=draft.editing)
        spec = build_spec(typed, ws.now(), draft.origin, draft.base)
        return add_schedule(ws, spec, off=draft["off"] == "yes")

    def _write_with_alert(
        self, write: Callable[[Workspace], Schedule], place: str, own: Workspace
    ) -> Schedule:
        schedule, self._advice = save_with_alert(self._noting(own), write, place, self.draft.origin)
        return schedule

    def _saved(self, schedule: Schedule) -> str:
        self.finish(schedule)
        same = self.draft.editing and self.draft.editing.revision == schedule.revision
        done = "Nothing changed in" if same and self.draft.new_alert is None else "Saved"
        return ", but: ".join([f"{done} {one_line(schedule.ref, 60)}", *self._advice[:1]])

    def _refused(self, error: SchedulerError) -> None:
        if isinstance(error, UnseenChange):
            dialog = RefusedSave(error, self._reading.typed)
            self.draft.rebase(error.current)
            self.app.ask(dialog, lambda yes: self.action_save())
        elif (key := row_of(error, self.draft)) in self.sheet.rows:
            self._reading = replace(self._reading, errors={key: error.message})
            self._fits([key])
        else:
            self.app.complain(error)


def _suffix(row: Row) -> str:
    return ".sh" if row.key == "command" else ".txt"
