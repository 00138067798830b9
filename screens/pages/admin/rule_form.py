"""The form for a rule: which events, and where they go."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scheduler_tui.errors import Conflict, SchedulerError
from scheduler_tui.model.alerts.rule import FAILURE_KINDS, MESSAGE_WAYS, Rule, Via
from scheduler_tui.model.alerts.rule_input import EVENT_WORDS
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT
from scheduler_tui.workspace.alerts.rule_edits import edit_rule, replace_rule
from scheduler_tui.workspace.alerts.rules import ListedRule, add_rule, draft_rule, rule_advice
from scheduler_tui.workspace.reports.selections import select_schedules
from scheduler_tui.workspace.reversal import withdraw_rule
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.header import Header
from screens.base.lines import Lines
from screens.base.page import Page
from screens.base.text import block
from screens.form.rows.kinds import ChoiceRow, Row, TextRow
from screens.form.rows.search import SearchRow
from screens.form.sheet import Sheet, key_line
from screens.pages.frames import STYLES
from screens.widgets.facts import ruled
from screens.widgets.options import Option, likeliest_first


class Way(NamedTuple):
    field: Via
    label: str
    example: str
    words: str


_WAYS = {
    "URL": Way("url", "URL", "ntfy://my-topic", "A webhook, or any URL that Apprise knows."),
    "Mail": Way(
        "mail", "Address", "root, ops@example.com", "Mail through sendmail, where the loop runs."
    ),
    "Command": Way("command", "Command", "shell text", "It gets the event as DATA_event_*."),
    "Flow": Way("flow", "Flow", "its name", "It gets the event as data."),
    "Schedule": Way("run", "Schedule", "type to search", "It runs, with the event as data."),
}
_PRESETS = {
    name: ", ".join(kinds)
    for name, kinds in {
        "Failures": FAILURE_KINDS,
        "Any trouble": (*FAILURE_KINDS, "missed", "overdue", "stopped", "held"),
        "Successes": ("succeeded",),
    }.items()
}
_OTHER = "Other"
_AT_FIRST = {"on": _PRESETS["Failures"], "if_output": "no", "one_by_one": "no", "way": "URL"}
_KEYS = (("^s", "save"), ("enter", "next"), ("esc", "back"))
_MOST_FOUND = 50


class RuleForm(Page[Rule]):
    """The keys of its rows are the core's names for a rule's fields, but for `preset` and `way`."""

    CSS_PATH = STYLES
    EVERYDAY_KEYS = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "save"),
        Binding("f1", "help", "these keys"),
    ]

    def __init__(self, editing: ListedRule | None = None) -> None:
        super().__init__(f"Edit rule {editing.rule.id}" if editing else "New rule")
        self._editing = editing
        self._at_first = _values_of(editing) if editing else _AT_FIRST
        self.sheet = Sheet(self._changed, lambda key: None, lambda key: self._show())
        self._values = dict(self._at_first)
        self._errors: dict[str, str] = {}
        # What was typed under Other, kept while a preset is looked at.
        self._own_events = ""
        self._note = Lines(id="note")
        self._keys = Lines()

    @property
    def unsaved(self) -> bool:  # type: ignore[override]
        return {key: text for key, text in self._values.items() if text} != self._at_first

    @property
    def _way(self) -> Way:
        return _WAYS[self._values["way"]]

    def compose(self) -> ComposeResult:
        yield from (Header(), self.heading, self.sheet, self._note, self._keys)
        self._show()

    def action_back(self) -> None:
        if self.unsaved:
            question = Confirm("Leave the form?", "The rule is not saved.", "discard it")
            self.app.ask(question, lambda yes: self.finish(None))
        else:
            self.finish(None)

    def action_save(self) -> None:
        rows = self.sheet.rows.values()
        typed = {row.key: row.value for row in rows if row.key not in ("preset", "way")}
        if self._editing:
            self._save_edit(self._editing.rule, typed)
        else:
            self._save_new({key: text for key, text in typed.items() if text})

    def _save_edit(self, rule: Rule, typed: dict[str, str]) -> None:
        """Sends only what was changed here, so a secret that is not shown stays as it is."""
        way = self._way.field
        changes = {
            key: text
            for key, text in typed.items()
            if text != self._at_first.get(key, "") or key == way != rule.via
        }
        if way not in MESSAGE_WAYS:
            changes["one_by_one"] = "no"

        def edit(ws: Workspace) -> tuple[Rule, Rule, list[str]]:
            before, after = edit_rule(ws, rule.id, changes, Origin.here())
            return before, after, rule_advice(ws, after)

        perform(
            self.app,
            edit,
            lambda outcome: self._saved("Saved", *outcome[1:]),
            failed=self._refused,
            words=f"editing rule {rule.id}",
            undo=lambda ws, outcome: replace_rule(ws, outcome[1], outcome[0]),
            own_transaction=True,
        )

    def _save_new(self, typed: dict[str, str]) -> None:
        def add(ws: Workspace) -> tuple[Rule, bool, list[str]]:
            rule = add_rule(ws, draft := draft_rule(ws, typed, Origin.here()))
            return rule, rule.created_at == draft.created_at, rule_advice(ws, rule)

        def withdraw(ws: Workspace, outcome: tuple[Rule, bool, list[str]]) -> None:
            rule, is_new, _ = outcome
            if not is_new:
                raise Conflict(f"rule {rule.id} was there before; d removes it")
            withdraw_rule(ws, rule)

        # Checking a URL loads Apprise, which takes a while.
        perform(
            self.app,
            add,
            lambda got: self._saved("Added" if got[1] else "That is already", got[0], got[2]),
            failed=self._refused,
            words="adding a rule",
            undo=withdraw,
            own_transaction=True,
        )

    def _saved(self, done: str, rule: Rule, advice: list[str]) -> None:
        self.finish(rule)
        words = f"{done} rule {rule.id}"
        if advice:
            self.app.notify(f"{words}, but: {' '.join(advice)}", severity="warning")
        else:
            self.app.notify(f"{words}. Try it with: scheduler notify test {rule.id}")

    def _refused(self, error: SchedulerError) -> None:
        key, message = error.field or "", error.message
        if key == "target":
            key, message = self._way.field, "is empty; say where the events go"
        if key in self.sheet.rows:
            self._errors = {key: message}
            self.sheet.go_to(key)
        else:
            self.app.complain(error)

    def _changed(self, key: str, value: str) -> None:
        if key == "preset":
            if self._values["on"] not in _PRESETS.values():
                self._own_events = self._values["on"]
            key, value = "on", _PRESETS.get(value, self._own_events)
        if self._values.get(key, "") != value:
            self._values[key], self._errors = value, {}
        self._show()

    def _show(self) -> None:
        with self.app.reading():
            sections = [("When", list(self._when_rows())), ("Then", list(self._then_rows()))]
            self.sheet.fill(sections, self._errors, brief=False)
        self._keys.show(key_line(self.sheet, _KEYS))
        title, words = self._values["way"], self._way.words
        if self.sheet.key not in ("way", "env", "one_by_one", self._way.field):
            title, words = "Events", ", ".join(EVENT_WORDS)

        def lines(width: int) -> Iterator[Text]:
            yield ruled(width, title)
            for each in block(words).wrap(self.app.console, max(1, width - 2)):
                yield Text.assemble(" ", each)

        self._note.show_fitted(lines)

    def _when_rows(self) -> Iterator[Row]:
        on = self._values["on"]
        preset = next((name for name, kinds in _PRESETS.items() if kinds == on), _OTHER)
        yield ChoiceRow("preset", "On", preset, options=(*_PRESETS, _OTHER), main=True)
        yield self._text("on", "Events", "those listed below, with commas between", main=not on)
        yield self._schedule_row("schedule", "Of schedule", "all of them")
        if not self._values.get("schedule"):
            yield self._text("tag", "With a tag", "any, or none")
            yield self._text("of_env", "Only in", "any environment")
        yield self._text("after_failures", "In a row", "tell of each failure; or once, after N")
        hint = "yes: only if the run printed something"
        if_output = self._values["if_output"]
        yield ChoiceRow("if_output", "If output", if_output, hint, options=("no", "yes"))

    def _then_rows(self) -> Iterator[Row]:
        field, label, example, _ = self._way
        yield ChoiceRow("way", "Goes to", self._values["way"], options=tuple(_WAYS), main=True)
        if field == "run":
            yield self._schedule_row(field, label, example)
        else:
            if self._editing and field == self._editing.rule.via == "url":
                example = f"stays {self._editing.rule.shown_target}"
            yield self._text(field, label, example, main=True)
        if field in MESSAGE_WAYS:
            each, hint = self._values["one_by_one"], "yes: never sum up a storm in one message"
            yield ChoiceRow("one_by_one", "One by one", each, hint, options=("no", "yes"))
        if field in ("command", "flow"):
            yield self._text("env", "Environment", DEFAULT_ENVIRONMENT)

    def _text(self, key: str, label: str, placeholder: str, main: bool = False) -> Row:
        return TextRow(key, label, self._values.get(key, ""), placeholder=placeholder, main=main)

    def _schedule_row(self, key: str, label: str, placeholder: str) -> Row:
        search = partial(self._schedules, placeholder if key == "schedule" else None)
        value = self._values.get(key, "")
        return SearchRow(key, label, value, search=search, placeholder=placeholder, main=True)

    def _schedules(self, no_one: str | None, query: str) -> list[Option[str]]:
        """`no_one` is how the option reads that names none of them."""
        options = [Option("", no_one)] if no_one and not query else []
        with self.app.reading():
            where = ScheduleFilter(search=query.strip() or None, finished=False)
            found = select_schedules(self.ws, where).first(_MOST_FOUND)
            options += likeliest_first((Option(each.ref, each.ref) for each in found), query)
        return options


def _values_of(listed: ListedRule) -> dict[str, str]:
    rule = listed.rule
    values = {
        "on": ", ".join(rule.kinds),
        "schedule": listed.fields.get("schedule"),
        "tag": ", ".join(rule.tags),
        "of_env": rule.environment,
        "after_failures": rule.after_failures,
        "if_output": "yes" if rule.if_output else "no",
        "one_by_one": "yes" if rule.one_by_one else "no",
        "way": next(name for name, way in _WAYS.items() if way.field == rule.via),
        rule.via: None if rule.via == "url" else rule.target or listed.fields.get("run"),
        "env": rule.spec and rule.spec.env,
    }
    return {key: str(value) for key, value in values.items() if value}
