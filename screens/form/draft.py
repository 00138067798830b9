"""The form's values, and the typed fields that are made from them.

Only what the person changed is sent to the core, on top of the settings that the form opened
with. So whatever a row cannot show exactly is saved exactly as it was.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, Literal

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.model.fields.kinds import read_variables
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.fields.via import means_shared_files, read_options
from scheduler_tui.model.fields.when_input import BOUND_FIELDS
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.cron.builder import read_choices, with_choice
from scheduler_tui.timing.cron.fields import FIELD_KINDS
from scheduler_tui.timing.cron.presets import Preset, once_presets, preset_crons
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zones import find_zone, machine_zone
from scheduler_tui.workspace.access import refusal
from scheduler_tui.workspace.reports.selections import all_environments
from scheduler_tui.workspace.schedules.edits import require_free_name
from scheduler_tui.workspace.workspace import Workspace
from screens.form.alert_facts import AlertFacts
from screens.form.flow_facts import FlowFacts
from screens.form.rows import compound
from screens.form.rows.cron import choice_text, text_choice
from screens.form.values import (
    ADVANCED,
    COPY,
    FLOW,
    NOW,
    ONCE,
    SINGLE_FIELDS,
    TIME_FIELDS,
    TRIGGER,
    Values,
    items_of,
    numbered,
    values_of,
    written_time,
)

Mode = Literal["new", "edit", "duplicate"]
OTHER_TIME = "Other"
# Rows that are recorded with the change, and are not settings of the schedule.
NOTES = ("change_ref", "reason")
_FIRST_RULE = preset_crons(Preset("daily"))
_WORK = {False: ("command",), True: ("flow", "pin", "start_step")}
_SINGLE = tuple(name for name in SINGLE_FIELDS if name not in (*_WORK[False], *_WORK[True]))


class Draft:
    def __init__(
        self,
        ws: Workspace,
        origin: Origin,
        mode: Mode,
        schedule: Schedule | None = None,
        spec: Spec | None = None,
        kind: str | None = None,
    ) -> None:
        self.ws = ws
        self.origin = origin
        self.flows = FlowFacts(ws)
        # The schedule that saving changes, as it was last seen.
        self.editing = schedule if mode == "edit" else None
        self.revealed = False
        # The expression that the five field builders work on.
        self.built = "cron.0"
        self.alerts = AlertFacts(ws, schedule)
        self.values: Values = {"alert": self.alerts.place}
        self._start_from(spec or (schedule.spec if schedule else None))
        if self.base is None:
            self.values["name"] = schedule.name if schedule else ""
            if not self.editing:
                self.values["env"] = _own_environment(ws, self["env"])
            if kind == "once" or (schedule and schedule.kind != "repeat"):
                self.values["mode"] = ONCE
        if not self.editing:
            self._make_distinct()
        self._opened = dict(self.values)

    def __getitem__(self, key: str) -> str:
        return self.values.get(key, "")

    @property
    def dirty(self) -> bool:
        return _groups(self.values) != _groups(self._opened) or self["alert"] != self.alerts.place

    @property
    def new_alert(self) -> str | None:
        """Where the schedule's own alert is to go, if saving changes that. Empty is nowhere."""
        saved = self.alerts.place if self.editing else ""
        return None if self["alert"] == saved else self["alert"]

    @property
    def repeats(self) -> bool:
        return self["mode"] not in (NOW, ONCE)

    @property
    def has_bounds(self) -> bool:
        return self.repeats and self["mode"] != TRIGGER

    @property
    def zone(self) -> str:
        try:
            return find_zone(self["zone"])
        except BadInput:
            return self.saved["zone"]

    def set(self, key: str, value: str) -> None:
        """Sets one row, and those that follow from it."""
        if key == "mode" and value == ADVANCED:
            self._carry_preset_over()
        if self[key] == value:
            return
        before, self.values[key] = self[key], value
        name, _, index = key.partition(".")
        if name == "field":
            value = self.values[key] = self._resumed(key, before, value)
            expression = with_choice(self[self.built], FIELD_KINDS[int(index)], text_choice(value))
            self.values[self.built] = expression
        elif name == "cron":
            self.build(key)
        elif key == "once":
            self._choose_time(value)
        elif key in ("flow", "env"):
            self._fit_flow(key)
        elif key == "via" and self["cwd"] in ("", self.saved["cwd"]):
            # A folder of this machine means nothing over ssh or in a pod, nor the other way round.
            is_same = means_shared_files(value) == means_shared_files(self.saved["via"])
            self.values["cwd"] = self.saved["cwd"] if is_same else ""

    def build(self, key: str) -> None:
        """Points the field builders at an expression."""
        self.built = key
        self.values |= numbered("field", map(choice_text, read_choices(self[key])))

    def once_times(self) -> dict[str, str]:
        """What each preset writes. The first counts from the moment of saving."""
        (soon, _), *later = once_presets(self.ws.now(), self.zone)
        return {soon: soon.lower()} | {name: written_time(at, self.zone) for name, at in later}

    def copy(self, spec: Spec) -> None:
        """Starts again from another schedule's settings, keeping a name that was typed."""
        name = self["name"]
        self._start_from(spec)
        self._make_distinct()
        self.values["name"] = name or self["name"]

    def rebase(self, current: Schedule) -> None:
        """Takes in somebody else's change, except where this form has changed the same."""
        mine, changed, revealed = self.values, self._changed(), self.revealed
        self.editing = None if current.deleted_at else current
        self._start_from(current.spec)
        self._opened, self.revealed = dict(self.values), revealed
        for group in changed:
            self.values |= _groups(mine)[group]
            extra = _groups(self.values)[group].keys() - _groups(mine)[group].keys()
            self.values |= dict.fromkeys(extra, "")
        self.values |= {
            key: text for key, text in mine.items() if key in NOTES or key.startswith("fold.")
        }
        if "work" in changed:
            self.values["work"] = mine["work"]
        self.build("cron.0")

    def typed_parts(self) -> list[Callable[[], dict[str, Any]]]:
        """The changed fields, in parts that fail apart, so that each row can have its error."""
        values, changed = self.values, self._changed()
        work = {name: self[name] for name in _WORK[self["work"] == FLOW]}
        if self["work"] == COPY:
            work, changed = {"copy": ""}, changed | {"work"}
        parts: dict[str, Callable[[], dict[str, Any]]] = {
            "work": lambda: _typed_work(work),
            "rule": lambda: compound.typed_rule(values),
            "data": lambda: {"data": compound.typed_data(values, self._readers())},
            "var": lambda: compound.typed_pairs(values, "var", read_variables),
            "via_option": lambda: compound.typed_pairs(
                compound.via_options(values), "via_option", read_options
            ),
        }
        single = {
            name: self[name]
            for name in _SINGLE
            if name in changed and (self.has_bounds or name not in BOUND_FIELDS)
        }
        return [lambda: single, *(part for name, part in parts.items() if name in changed)]

    def _resumed(self, key: str, before: str, chosen: str) -> str:
        """Restores the text that a cron field had when this choice was last selected."""
        old, new = text_choice(before), text_choice(chosen)
        self._set_aside[self.built, key, old.way] = before
        if new.way == old.way or new.text:
            return chosen
        return self._set_aside.get((self.built, key, new.way), chosen)

    def _choose_time(self, preset: str) -> None:
        """Choosing Other restores the time that was typed there."""
        times = self.once_times()
        if self["at"] not in times.values():
            self._set_aside["at",] = self["at"]
        self.values["at"] = times.get(preset) or self._set_aside.get(("at",), self["at"])

    def _readers(self) -> dict[str, Callable[[str], Any]]:
        """An input that was left alone keeps its value, even one that its row cannot show."""
        read = {
            name: partial(each.read, zone=self.zone, now=self.ws.now())
            for name, each in self.flows.inputs(self.values).items()
        }
        return read | {
            name: partial(_kept, value)
            for name, value in (self.base.data if self.base else {}).items()
            if self[f"input.{name}"] == self.saved.get(f"input.{name}")
        }

    def _changed(self) -> frozenset[str]:
        now, saved = _groups(self.values), self._saved_groups
        changed = {group for group, rows in now.items() if rows != saved[group]}
        if self.base is None:
            changed |= {"name", "zone", "work", "rule"}
        if "via" in changed:
            # The rows still show them, so they must not be dropped unseen.
            changed |= {"via_option", "cwd"} if self["cwd"] else {"via_option"}
        if "zone" in changed:
            # A time stays as it reads, so in another zone it is another instant.
            changed |= {name for name in TIME_FIELDS if self[name]}
            changed |= {"rule"} if self["mode"] == ONCE else set()
        return frozenset(changed)

    def _start_from(self, spec: Spec | None) -> None:
        self.base = None if spec is None or spec.fault else spec
        shown = self.base or Spec("", When("cron", self._own_zone(), cron=_FIRST_RULE))
        self.saved = values_of(shown, self.flows.inputs(values_of(shown)))
        # The alert is a rule, and no part of the settings.
        self.values, self._saved_groups = self.saved | {"alert": self["alert"]}, _groups(self.saved)
        self._carried = items_of(self.saved, "cron") if self["mode"] != ADVANCED else None
        self.revealed = False
        # What rows held before another choice took their place.
        self._set_aside: dict[tuple[str, ...], str] = {}
        self.build("cron.0")

    def _make_distinct(self) -> None:
        if self["name"]:
            self.values["name"] = _free_name(self.ws, self["name"], self["env"])
        if self.base and self.base.when.at and self.base.when.at <= self.ws.now():
            self.set("once", next(iter(self.once_times())))

    def _fit_flow(self, key: str) -> None:
        """A step belongs to one flow, a pin to one environment too. Going back restores them."""
        same_flow = self["flow"] == self.saved["flow"]
        if key == "flow":
            places = self.flows.places(self["flow"])
            wanted = self.saved["env"] if same_flow else self["env"]
            self.values["env"] = wanted if wanted in places else next(iter(places), wanted)
            self.values["start_step"] = self.saved["start_step"] if same_flow else ""
        same_place = same_flow and self["env"] == self.saved["env"]
        self.values["pin"] = self.saved["pin"] if same_place else ""

    def _carry_preset_over(self) -> None:
        """Advanced starts from what the preset says, until its expressions have been edited."""
        rows = items_of(self.values, "cron")
        with suppress(BadInput):
            if rows == self._carried:
                self._carried = numbered("cron", compound.preset_expressions(self.values))
                self.values |= dict.fromkeys(rows, "") | self._carried
                self.build("cron.0")

    def _own_zone(self) -> str:
        try:
            return machine_zone()
        except BadInput:
            return self.ws.settings.shown_zone


def _own_environment(ws: Workspace, usual: str) -> str:
    """Somebody whose role is limited to other environments could never save in the usual one."""
    names = (usual, *(each.name for each in all_environments(ws)))
    return next((name for name in names if not refusal(ws, ws.actor, "member", name)), usual)


def _free_name(ws: Workspace, wanted: str, environment: str) -> str:
    name, numbers = wanted, count(1)
    while True:
        with suppress(Conflict):
            require_free_name(ws, name, environment)
            return name
        name = f"{wanted}-copy-{next(numbers)}".removesuffix("-1")


def _kept(value: Any, text: str) -> Any:
    return value


def _typed_work(work: Values) -> dict[str, Any]:
    name, value = next(iter(work.items()))
    if not value.strip():
        fix = "pick a schedule" if name == "copy" else f"give the {name} to run"
        raise BadInput(f"is empty; {fix}", field=name)
    return work


def _groups(values: Values) -> dict[str, Values]:
    """The rows in use, grouped by the field that they make."""
    work = _WORK[values["work"] == FLOW]
    return {
        **{name: {name: values[name]} for name in _SINGLE},
        "work": {name: values[name] for name in work},
        "rule": compound.rule_rows(values),
        "data": items_of(values, "input") | items_of(values, "data"),
        "var": items_of(values, "var"),
        "via_option": compound.via_options(values),
    }
