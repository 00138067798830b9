"""The environments, and the flows that are deployed in each."""

from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.masks import MASK
from scheduler_tui.model.flow_records import Deployment, FlowVersion
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import refusal
from scheduler_tui.workspace.flows.versions import find_version
from scheduler_tui.workspace.reports.selections import select_schedules
from scheduler_tui.workspace.team.environments import (
    ListedEnvironment,
    list_environments,
    turn_environment_off,
    turn_environment_on,
)
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.lines import Drawing
from screens.base.text import line, near_time
from screens.base.theme import GOOD, QUIET, WARNING
from screens.pages.admin.versions import VersionsPage
from screens.pages.flow_lines import version_facts
from screens.pages.frames import FactSheet, ListPage
from screens.runtime.actions_taken import Scope
from screens.widgets.facts import Fact, at_most, fact_lines, ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (
    Column("ENVIRONMENT, FLOW", 20, grow=1, most=36),
    Column("VERSION", 7),
    Column("DEPLOYED", 12),
    Column("BY", 10, drop=2),
    Column("OPERATION", 9, drop=1),
    Column("MESSAGE", 20, grow=2),
)
_NO_FLOW = "none; deploy one with: scheduler flow deploy FILE"


@frozen
class Place:
    """An environment, or a flow in one."""

    listed: ListedEnvironment
    deployed: tuple[Deployment, FlowVersion] | None = None

    @property
    def environment(self) -> str:
        return self.listed.environment.name

    @property
    def id(self) -> tuple[str, str]:
        return self.environment, self.deployed[0].flow if self.deployed else ""


class FlowsPage(ListPage[Place]):
    scope = Scope("flows")
    CHANGING = ("switch",)
    ON_A_ROW = ("switch", "whole")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "versions", "versions, roll back", tooltip="versions, and rolling back"),
        Binding("o", "switch", "environment on/off", tooltip="environment on or off"),
        Binding("v", "whole", "view all", tooltip="all of it, in full"),
    ]

    def __init__(self) -> None:
        hint = "flow, environment or operation"
        super().__init__("Flows", RowList(_COLUMNS, self._cells, filter_hint=hint))
        self._administered: set[str] = set()

    def reload(self) -> None:
        environments = list_environments(self.ws)
        names = (each.environment.name for each in environments)
        self._administered = {
            name for name in names if not refusal(self.ws, self.ws.actor, "admin", name)
        }
        self.rows.show([place for listed in environments for place in self._places(listed)])
        flows = {each.flow for listed in environments for each in listed.deployments}
        self.entitle("Flows", f"{len(flows)} in {counted(len(environments), 'environment')}")
        self.show_details()

    def details(self, item: Place) -> Drawing:
        lines, title = fact_lines(self._facts(item)), _title(item)
        return lambda width, height: [
            ruled(width, title, _state(item.listed)),
            *at_most(lines, height - 1, "v shows all"),
        ]

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        with self.app.reading():
            (self.action_versions if event.item.deployed else self.action_whole)()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        place = self.rows.current
        possible = {
            "versions": bool(place and place.deployed),
            "switch": bool(place and place.environment in self._administered),
        }
        return possible.get(action, True) and super().check_action(action, parameters)

    def action_versions(self) -> None:
        if (place := self.rows.current) and place.deployed:
            self.app.push_screen(VersionsPage(place.deployed[0].flow, place.environment))

    def action_whole(self) -> None:
        if place := self.rows.current:
            self.app.push_screen(FactSheet(_title(place), self._facts(place)))

    def action_switch(self) -> None:
        if (place := self.rows.current) is None:
            return
        name, is_off = place.environment, place.listed.off
        turns = turn_environment_on, turn_environment_off
        turn, turn_back = turns if is_off else turns[::-1]

        def switch(_: bool) -> None:
            state = "on" if is_off else "off"
            perform(
                self.app,
                lambda ws: turn(ws, name),
                lambda _: f"Environment {name} is {state}.",
                words=f"turning {state} environment {name}",
                undo=lambda ws, _: turn_back(ws, name),
            )

        question = (
            f"Turn {name} on? What came due there meanwhile starts now, except repeats."
            if is_off
            else f"Turn {name} off? Nothing in it starts until it is on again, and its repeats"
            " will not catch up."
        )
        self.app.ask(Confirm("Environment", question, f"turn {'on' if is_off else 'off'}"), switch)

    def _places(self, listed: ListedEnvironment) -> Iterator[Place]:
        words, name = self.rows.filter.casefold().split(), listed.environment.name

        def matches(*texts: str | None) -> bool:
            return all(word in " ".join(filter(None, texts)).casefold() for word in words)

        flows = [
            Place(listed, (each, version))
            for each in listed.deployments
            for version in [find_version(self.ws, each.flow, each.version)]
            if matches(name, each.flow, version.operation, version.description)
        ]
        if flows or matches(name):
            yield from (Place(listed), *flows)

    def _facts(self, place: Place) -> list[Fact]:
        if place.deployed:
            deployment, version = place.deployed
            source: list[Fact] = [("comes from", deployment.source)] if deployment.source else []
            return version_facts(version) + source
        environment = place.listed.environment
        live = ScheduleFilter(environment=environment.name, finished=False)
        variables = ", ".join(f"{name}={MASK}" for name in environment.variables)
        return [
            ("flows", ", ".join(each.flow for each in place.listed.deployments) or _NO_FLOW),
            ("schedules", f"{select_schedules(self.ws, live).count():,}"),
            ("variables", variables or "none"),
            ("protected", "yes: changes need a reference" if environment.protected else "no"),
        ]

    def _cells(self, place: Place) -> list[Cell]:
        if place.deployed is None:
            protected = "protected" * place.listed.environment.protected
            name = line(f"▾ {place.environment}", "bold")
            return [name, _state(place.listed), Text(protected, QUIET), "", "", ""]
        deployment, version = place.deployed
        return [
            f"  {deployment.flow}",
            f"v{deployment.version}",
            near_time(deployment.at, self.app.now(), self.zone),
            deployment.actor,
            version.operation or "",
            line(version.message or version.description, QUIET),
        ]


def _title(place: Place) -> str:
    if place.deployed is None:
        return f"Environment {place.environment}"
    return f"{place.deployed[0].flow} v{place.deployed[0].version} in {place.environment}"


def _state(listed: ListedEnvironment) -> Text:
    return Text("○ Off", WARNING) if listed.off else Text("● On", GOOD)
