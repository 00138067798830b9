"""The rules that tell of events, whether their messages get through, and the mutes."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.alerts.mutes import ListedMute, list_mutes
from scheduler_tui.workspace.alerts.overflow import DROPPED_DAYS
from scheduler_tui.workspace.alerts.rules import ListedRule, list_rules, remove_rule
from scheduler_tui.workspace.reversal import restore_rule
from screens.actions.mutes import end_mute, mute_everything
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.lines import Drawing
from screens.base.text import line, mute_words, near_time
from screens.base.theme import BAD, GOOD, QUIET, WARNING
from screens.pages.admin.rule_form import RuleForm
from screens.pages.frames import FactSheet, ListPage
from screens.runtime.actions_taken import Scope
from screens.widgets.facts import Fact, at_most, fact_lines, field_facts, folded, label_of, ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column, Heading

_COLUMNS = (
    Column("RULE", 4, right=True),
    Column("ON", 14, grow=1, most=36, lends=True),
    Column("OF", 10, grow=1, most=24, lends=True),
    Column("GOES TO", 20, grow=2, lends=True),
    Column("DELIVERY", 16),
)
_MUTED = (Heading(Text()), Heading(Text("Mutes", "bold")))
_MUTE_NOTE = (
    "No URL or mail hears of it. Failures still go to the inbox, and rules still start work."
)
_EMPTY = "No alert rules yet, so nobody is told when a run fails."


Item = ListedRule | ListedMute


class RulesPage(ListPage[Item]):
    scope = Scope("rules")
    CHANGING = ("new", "edit", "remove", "mute")
    ON_A_ROW = ("edit", "remove")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "new", "new", tooltip="new rule"),
        Binding("e", "edit", "edit"),
        Binding("d", "remove", "remove", tooltip="remove the rule, or end the mute"),
        Binding("m", "mute", "mute all", tooltip="mute everything for a time"),
    ]

    def __init__(self) -> None:
        rows = RowList(_COLUMNS, self._cells, key=_key)
        super().__init__("Alert rules", rows)

    def reload(self) -> None:
        self.rows.empty = _EMPTY + ("" if self.app.read_only else " Press n to add one.")
        rules, mutes = list_rules(self.ws), list_mutes(self.ws)
        self.rows.show([*rules, *(_MUTED if mutes else ()), *mutes])
        self.entitle("Alert rules", str(len(rules)))
        self.show_details()

    def details(self, item: Item) -> Drawing:
        if isinstance(item, ListedMute):
            words = f"{item.subject}: {mute_words(item.mute, self.app.now(), self.zone)}."
            return lambda width, height: [
                ruled(width, "Mute"),
                *folded(words, width),
                *folded(_MUTE_NOTE, width, QUIET),
            ]
        return lambda width, height: [
            ruled(width, f"Rule {item.rule.id}", _delivery(item)),
            *at_most(fact_lines(_facts(item, self.zone)), height - 1, "Enter shows all"),
        ]

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if isinstance(item := event.item, ListedRule):
            self.app.push_screen(FactSheet(f"Rule {item.rule.id}", _facts(item, self.zone)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_mute = isinstance(self.rows.current, ListedMute)
        return not (is_mute and action == "edit") and super().check_action(action, parameters)

    def action_new(self) -> None:
        self.app.ask(RuleForm(), self._reveal)

    def action_edit(self) -> None:
        if isinstance(listed := self.rows.current, ListedRule):
            self.app.ask(RuleForm(listed), self._reveal)

    def action_mute(self) -> None:
        mute_everything(self.app)

    def action_remove(self) -> None:
        if isinstance(listed := self.rows.current, ListedMute):
            end_mute(self.app, listed)
        elif listed:
            self._remove(listed)

    def _reveal(self, rule: Rule) -> None:
        self.reload()
        self.rows.select(rule.id)

    def _cells(self, item: Item) -> list[Cell]:
        if isinstance(item, ListedRule):
            return _rule_cells(item)
        mute, of = item.mute, item.subject if item.schedule else "all"
        until = near_time(mute.ends_at, self.app.now(), self.zone)
        by = line(f"by {mute.actor}" + (f": {mute.reason}" if mute.reason else ""), QUIET)
        return ["", f"until {until}", of, by, Text("○ Muted", WARNING)]

    def _remove(self, listed: ListedRule) -> None:
        id = listed.rule.id

        def remove(_: bool) -> None:
            perform(
                self.app,
                lambda ws: remove_rule(ws, id),
                lambda _: f"Rule {id} is removed. u brings it back.",
                words=f"removing rule {id}",
                undo=lambda ws, rule: f"It is now rule {restore_rule(ws, rule).id}.",
            )

        question = f"Remove rule {id}, to {_target(listed)}?"
        self.app.ask(Confirm("Remove a rule", question, yes="remove"), remove)


def _key(item: Item) -> int:
    return item.rule.id if isinstance(item, ListedRule) else -item.mute.id


def _rule_cells(listed: ListedRule) -> list[Cell]:
    return [
        Text(str(listed.rule.id), QUIET),
        ", ".join(map(label_of, listed.rule.kinds)),
        listed.of,
        _target(listed),
        _delivery(listed),
    ]


def _target(listed: ListedRule) -> str:
    via = listed.rule.via
    return f"{'' if via == 'url' else via} {listed.fields.get(via, '')}".strip()


def _delivery(listed: ListedRule) -> Text:
    if listed.stopped:
        return Text("✗ Stopped", BAD)
    if listed.error:
        return Text("✗ Failing" + (f", {listed.pending:,} wait" if listed.pending else ""), BAD)
    if listed.pending:
        return Text(f"◌ {counted(listed.pending, 'message')}", WARNING)
    if listed.loss:
        return Text(f"! {listed.summed_up + listed.given_up:,} dropped", WARNING)
    return Text("● Ready", GOOD)


def _facts(listed: ListedRule, zone: str) -> list[Fact]:
    fault = listed.stopped or listed.error
    error: list[Fact] = [("error", line(fault, BAD))] if fault else []
    loss: list[Fact] = [("dropped", line(listed.loss, WARNING))] if listed.loss else []
    summed = (
        f"{counted(listed.in_storms, 'message')} went with others in the last {DROPPED_DAYS} days"
    )
    storms: list[Fact] = [("storms", summed)] if listed.in_storms else []
    facts = [
        *error,
        *loss,
        *storms,
        *field_facts(listed.fields, zone),
        ("owner", listed.rule.owner),
    ]
    return [*facts, ("comes from", listed.rule.source)] if listed.rule.source else facts
