"""The rows under Policies and Job settings, which the field table describes."""

from collections.abc import Iterator

from scheduler_tui.model.fields.field import Field, FormRow
from scheduler_tui.model.fields.kinds import LONG_TEXT, SWITCH, TIME
from scheduler_tui.model.fields.spec_fields import PAIR_FIELDS, VARIABLE_FIELDS, default_field
from scheduler_tui.model.fields.table import FIELDS
from scheduler_tui.model.fields.via import kind_of, means_shared_files
from screens.form.draft import Draft
from screens.form.rows.kinds import Row, TextRow
from screens.form.rows.makers import choice, list_keys, switch, text
from screens.form.values import items_of, unset_text

FOLDS = {"fold.policies": "Policies", "fold.job": "Job settings"}

_OFF = "Save as off"
_VIA_EXAMPLES = {"ssh": "jump=gateway", "slurm": "partition=gpu", "kubernetes": "image=debian:12"}
_ROWS = sorted(
    ((field, field.row) for field in FIELDS.values() if field.row), key=lambda each: each[1].place
)
_ROWS_IN = {key: [each for each in _ROWS if key == f"fold.{each[1].fold}"] for key in FOLDS}
_UNSET = {field.name: unset_text(field.name) for field, _ in _ROWS} | {"off": "no"}


def fold_rows(draft: Draft, key: str) -> Iterator[Row]:
    for field, row in _fields(draft, key):
        yield from _rows(draft, field, row)
    if _offers_off(draft, key):
        yield switch(draft, "off", _OFF, "it runs only once it is turned on")


def summary(draft: Draft, key: str) -> str:
    """What is set, or else what could be. Each key asks, so it makes no rows."""
    labels = {field.name: field.title for field, _ in _fields(draft, key)}
    labels |= {"off": _OFF} if _offers_off(draft, key) else {}
    named: list[str] = []
    for name, label in labels.items():
        if name in PAIR_FIELDS:
            named += (pair.partition("=")[0] for pair in items_of(draft.values, name).values())
        elif (value := draft[name]) not in ("", _UNSET[name]) and name not in ("path", "lang"):
            named.append(f"{label.lower()} {value}")
    return " · ".join(named) or ", ".join(labels.values()).lower()


def _fields(draft: Draft, key: str) -> list[tuple[Field, FormRow]]:
    return [
        (field, row)
        for field, row in _ROWS_IN[key]
        if (not row.only_repeats or draft.has_bounds)
        and (field.name != "via_option" or draft["via"].strip())
    ]


def _offers_off(draft: Draft, key: str) -> bool:
    return key == "fold.policies" and not draft.editing


def _rows(draft: Draft, field: Field, row: FormRow) -> Iterator[Row]:
    name, kind, label = field.name, field.kind, field.title
    hint = row.hint if isinstance(row.hint, str) else row.hint[draft[name]]
    if kind.choices:
        yield choice(draft, name, label, kind.choices, hint)
    elif kind is SWITCH:
        yield switch(draft, name, label, hint)
    elif name in PAIR_FIELDS:
        example = name == "via_option" and _VIA_EXAMPLES.get(kind_of(draft["via"].strip().lower()))
        blank = f"{row.blank}, such as {example}" if example else row.blank
        for index, key in enumerate(list_keys(draft, name)):
            is_hidden = name in VARIABLE_FIELDS and not draft.revealed
            masked = bool(draft.saved.get(key) and draft[key]) and is_hidden
            title, empty = ("", row.blank) if index else (label, blank)
            yield TextRow(key, title, draft[key], placeholder=empty, masked=masked)
    else:
        inherited = vars(draft.origin).get(name) if draft.base is None else None
        if name == "cwd" and not means_shared_files(draft["via"]):
            inherited = "the usual one there"
        default = default_field(name)
        blank = inherited or row.blank or ("none" if default in (None, []) else str(default))
        opens = "calendar" if kind is TIME else "editor" if kind is LONG_TEXT else None
        yield text(draft, name, label, blank, hint, short=row.fold == "policies", opens=opens)
