"""The rules that tell of events, and whether their messages get through."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.alerts.rules import ListedRule, list_rules, remove_rule
from scheduler_tui.workspace.reversal import restore_rule
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.lines import Drawing
from screens.base.text import line
from screens.base.theme import BAD, GOOD, QUIET, WARNING
from screens.pages.admin.rule_form import RuleForm
from screens.pages.frames import FactSheet, ListPage
from screens.runtime.actions_taken import Scope
from screens.widgets.facts import Fact, at_most, fact_lines, field_facts, label_of, ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (
    Column("RULE", 4, right=True),
    Column("ON", 14, grow=1, most=36, lends=True),
    Column("OF", 10, grow=1, most=24, lends=True),
    Column("GOES TO", 20, grow=2, lends=True),
    Column("DELIVERY", 16),
)
_EMPTY = "No rule tells anyone of events."


class RulesPage(ListPage[ListedRule]):
    scope = Scope("rules")
    CHANGING = ("new", "remove")
    ON_A_ROW = ("remove",)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "new", "new", tooltip="new rule"),
        Binding("d", "remove", "remove", tooltip="remove it"),
    ]

    def __init__(self) -> None:
        rows = RowList(_COLUMNS, _cells, key=lambda listed: listed.rule.id)
        super().__init__("Rules", rows)

    def reload(self) -> None:
        self.rows.empty = _EMPTY + ("" if self.app.read_only else " Press n to add one.")
        self.rows.show(list_rules(self.ws))
        self.entitle("Rules", str(len(self.rows.rows)))
        self.show_details()

    def details(self, item: ListedRule) -> Drawing:
        return lambda width, height: [
            ruled(width, f"Rule {item.rule.id}", _delivery(item)),
            *at_most(fact_lines(_facts(item, self.zone)), height - 1, "Enter shows all"),
        ]

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.app.push_screen(FactSheet(f"Rule {event.item.rule.id}", _facts(event.item, self.zone)))

    def action_new(self) -> None:
        def reveal(rule: Rule) -> None:
            self.reload()
            self.rows.select(rule.id)

        self.app.ask(RuleForm(), reveal)

    def action_remove(self) -> None:
        if (listed := self.rows.current) is None:
            return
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


def _cells(listed: ListedRule) -> list[Cell]:
    return [
        Text(str(listed.rule.id), QUIET),
        ", ".join(map(label_of, listed.rule.kinds)),
        listed.fields.get("schedule", "all"),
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
    return Text("● Nothing waits", GOOD)


def _facts(listed: ListedRule, zone: str) -> list[Fact]:
    fault = listed.stopped or listed.error
    error: list[Fact] = [("error", line(fault, BAD))] if fault else []
    loss: list[Fact] = [("dropped", line(listed.loss, WARNING))] if listed.loss else []
    return [*error, *loss, *field_facts(listed.fields, zone), ("owner", listed.rule.owner)]
