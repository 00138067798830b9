"""One setting for all the marked schedules, and their tags. It shows what will change first."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rich.text import Text

from scheduler_tui.errors import BadInput
from scheduler_tui.formats.edit_summary import edit_lines
from scheduler_tui.model.fields.field import Field
from scheduler_tui.model.fields.kinds import SWITCH, read_tags
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.fields.table import FIELDS
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.selections import schedules_by_id
from scheduler_tui.workspace.schedules.several import Edit, make_edits, plan_edits
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import Marked, perform
from screens.base.dialogs import Confirm, Prompt
from screens.base.fitting import fitted
from screens.base.text import line
from screens.base.theme import QUIET
from screens.runtime.base_app import BaseApp
from screens.widgets.chooser import Chooser
from screens.widgets.facts import wording
from screens.widgets.options import Option, matching

Typed = dict[str, Any]
Plan = tuple[list[Edit], list[tuple[str, str]]]

_COMMONEST = ("timeout", "retries", "overlap", "pool", "tag", "untag", "var", "host")
_LABELS = {
    "tag": "Add a tag",
    "untag": "Remove a tag",
    "tags": "Replace the tags",
    "var": "Set a variable",
    "unset_var": "Remove a variable",
    "set": "Set a value of the data",
    "data": "Replace the data",
}
_NOT_OFFERED = ("name", "now", "in", "anchor")
# What fits in a dialog on 24 lines.
_MOST_SHOWN, _WIDTH = 5, 58
# Up to this many are planned at once, so that the next key finds the question.
_FEW = 100


class EditSeveral:
    def __init__(self, app: BaseApp, ids: Sequence[int], names: str, marked: Marked | None) -> None:
        self._app, self._ids, self._names, self._marked = app, ids, names, marked

    def choose_setting(self) -> None:
        names = (name for name in dict.fromkeys((*_COMMONEST, *FIELDS)) if name not in _NOT_OFFERED)
        options = [Option(FIELDS[name], _LABELS.get(name, FIELDS[name].title)) for name in names]
        chooser = Chooser(f"Edit {self._names}", "which setting?", partial(matching, options))
        self._app.ask(chooser, self._ask_for_value)

    def tag(self) -> None:
        def read(typed: str) -> Typed:
            words = typed.replace(",", " ").split()
            if not words:
                raise BadInput("Type a tag, such as nightly.")
            added = [word.removeprefix("+") for word in words if word[0] != "-"]
            dropped = [word[1:] for word in words if word[0] == "-"]
            return {"tag": read_tags(added), "untag": read_tags(dropped)}

        has = (
            schedules_by_id(self._app.ws, self._ids[:1])[0].spec.tags if len(self._ids) == 1 else ()
        )
        question = f"Tags to add to {self._names}. A minus before one removes it."
        question += f"\nIt has {', '.join(has)}." if has else ""
        prompt = Prompt("Tags", question, read, placeholder="db nightly -old")
        self._app.ask(prompt, lambda typed: self._plan(typed, self._make))

    def _ask_for_value(self, field: Field) -> None:
        def read(typed: str) -> Typed:
            # One stands for all, so that a slip is told while it can still be mended.
            ws = self._app.ws
            plan_edits(ws, schedules_by_id(ws, self._ids[:1]), {field.name: typed}, Origin.here())
            return {field.name: typed}

        words = field.help.replace(" Repeatable.", "")
        if field.row and isinstance(field.row.hint, str) and "--" in words:
            words = f"{field.row.hint.capitalize()}."
        if field.name not in _LABELS:
            words += "\nLeft empty, it goes back to its default."
        hint = "yes or no" if field.kind is SWITCH else ", ".join(field.kind.choices)
        title = f"{_LABELS.get(field.name, field.title)}: {self._names}"
        prompt = Prompt(title, words, read, placeholder=hint or (field.value or "").lower())
        self._app.ask(prompt, lambda typed: self._plan(typed, self._confirm))

    def _plan(self, typed: Typed, then: Callable[[Plan], None]) -> None:
        app = self._app
        words = wording(app.zone)._replace(nothing="none")

        def plan(ws: Workspace) -> Plan:
            edits = plan_edits(ws, schedules_by_id(ws, self._ids), typed, Origin.here())
            edits = [each for each in edits if each.changes]
            return edits, list(edit_lines(edits, words, _MOST_SHOWN))

        def planned(made: Plan) -> None:
            if made[0]:
                then(made)
            else:
                app.notify(f"Nothing to change in {self._names}.")

        if len(self._ids) <= _FEW:
            with app.reading():
                planned(plan(app.ws))
        else:
            app.notify(f"Working out what changes in {self._names}…")
            app.in_background(plan, planned, app.complain)

    def _confirm(self, plan: Plan) -> None:
        edits, changes = plan
        lines = [
            part
            for what, who in changes
            for part in (line(what, limit=2 * _WIDTH), fitted(line(f"  {who}", QUIET), _WIDTH))
        ]
        question = Text("\n").join(lines)
        title = f"Change {counted(len(edits), 'schedule')}?"
        self._app.ask(Confirm(title, question, "change"), lambda _: self._make(plan))

    def _make(self, plan: Plan) -> None:
        edits = plan[0]
        names = edits[0].schedule.ref if len(edits) == 1 else counted(len(edits), "schedule")
        said = f"Changed {names}. u undoes it."
        perform(self._app, lambda ws: make_edits(ws, edits), lambda _: said, marked=self._marked)
