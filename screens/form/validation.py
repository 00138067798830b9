"""Reads a draft as saving would, but goes on past an error to find the others."""

from typing import Any

from scheduler_tui.errors import BadInput, Conflict, NotAllowed, NotFound, SchedulerError
from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.spec_input import build_spec
from scheduler_tui.model.fields.when_input import RULE_FIELDS, WHEN_FIELDS
from scheduler_tui.model.flows.inputs import MissingInputs
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.cron.builder import check_choice
from scheduler_tui.timing.cron.fields import FIELD_KINDS
from scheduler_tui.workspace.access import authorize
from scheduler_tui.workspace.schedules.edits import check_spec, require_own_settings
from scheduler_tui.workspace.schedules.links import check_links
from scheduler_tui.workspace.workspace import Workspace
from screens.form.draft import Draft
from screens.form.rows.compound import rule_rows
from screens.form.rows.cron import text_choice
from screens.form.values import ADVANCED

REFUSALS = (BadInput, Conflict, NotAllowed, NotFound)
# Stands in for a name that is missing or wrong. It has to be free, so nobody would choose it.
UNNAMED = "(unnamed)"


@frozen
class Reading:
    typed: dict[str, Any]
    # With stand-ins for what has an error; None if even so there is none.
    spec: Spec | None
    # By row. The key is "" for one that belongs to no row.
    errors: dict[str, str]
    # Whether the spec's times are the ones that were meant.
    timed: bool


def noting(draft: Draft) -> Workspace:
    return draft.ws.noting(draft["change_ref"], draft["reason"])


def read(draft: Draft) -> Reading:
    typed: dict[str, Any] = {}
    errors = _builder_errors(draft)
    for part in draft.typed_parts():
        try:
            typed |= part()
        except BadInput as error:
            if not (errors and error.field == draft.built):
                errors[row_of(error, draft)] = error.message
    if draft.editing:
        try:
            require_own_settings(draft.editing)
        except Conflict as error:
            errors[""] = error.message
    spec = _spec(draft, dict(typed), errors)
    timed = not any(is_timing(key, draft) for key in errors)
    return Reading(typed, spec, errors, timed and spec is not None)


def is_timing(key: str, draft: Draft) -> bool:
    return key.partition(".")[0] in (*WHEN_FIELDS, "field") or key in rule_rows(draft.values)


def row_of(error: SchedulerError, draft: Draft) -> str:
    if error.field in ("cron", "calendar", "when", "now"):
        return next(reversed(rule_rows(draft.values)))
    if error.field in ("url", "mail"):
        return "alert"
    if error.field in ("data", "var", "via_option"):
        return f"{error.field}.0"
    field = error.field or ""
    return field.replace("data.", "input.", 1) if field not in draft.values else field


def _spec(draft: Draft, typed: dict[str, Any], errors: dict[str, str]) -> Spec | None:
    if draft.base is None:
        typed |= {} if typed.keys() & {"command", "flow"} else {"command": ":"}
        typed |= {} if typed.keys() & RULE_FIELDS else {"every": "1h"}
    spec = None
    # Each round leaves out one more field.
    for _ in range(len(typed) + 2):
        try:
            spec = build_spec(typed, draft.ws.now(), draft.origin, draft.base)
            check_spec(draft.ws, spec, draft.editing)
            check_links(draft.ws, spec, draft.editing)
            authorize(noting(draft), spec)
        except MissingInputs as error:
            for each in error.inputs:
                errors.setdefault(f"input.{each.name}", f"is empty; flow {draft['flow']} needs it")
            break
        except REFUSALS as error:
            errors.setdefault(row_of(error, draft), error.message)
            if not _set_aside(error.field, typed):
                break
        else:
            break
    return spec


def _set_aside(field: str | None, typed: dict[str, Any]) -> bool:
    stand_ins: dict[str | None, dict[str, str]] = {
        "name": {"name": UNNAMED},
        "command": {"command": ":"},
        "at": {"at": "in 1 hour"},
        "every": {"every": "1h"},
        "calendar": {"every": "1h"},
        "after_success": {"manual": "yes"},
        "on_file": {"manual": "yes", "settle": ""},
    }
    before = dict(typed)
    typed.pop(field or "", None)
    typed |= stand_ins.get(field, {})
    return typed != before


def _builder_errors(draft: Draft) -> dict[str, str]:
    """A fault in one field of the expression stands by that field's builder."""
    errors: dict[str, str] = {}
    if draft["mode"] == ADVANCED and len(draft[draft.built].split()) == len(FIELD_KINDS):
        for kind in FIELD_KINDS:
            key = f"field.{kind.position}"
            try:
                check_choice(kind, text_choice(draft[key]))
            except BadInput as error:
                errors[key] = error.message
    return errors
