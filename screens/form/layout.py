"""Which rows the form has just now, in which order."""

from collections.abc import Iterator
from functools import partial

from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.text.words import describe
from scheduler_tui.workspace.reports.selections import select_schedules
from scheduler_tui.workspace.workspace import Workspace
from screens.form.draft import Draft
from screens.form.rows.flow import environment_row, flow_rows, input_rows
from screens.form.rows.folds import FOLDS, fold_rows, summary
from screens.form.rows.kinds import FoldRow, LeadInRow, Row
from screens.form.rows.makers import list_keys, text
from screens.form.rows.search import SearchRow
from screens.form.rows.when import when_rows
from screens.form.values import COMMAND, COPY, FLOW
from screens.widgets.options import Option

# The title in the margin, and its rows.
Section = tuple[str, list[Row]]


def sections_of(draft: Draft) -> list[Section]:
    more: list[Row] = [draft.alerts.row(draft.values)]
    for key, label in FOLDS.items():
        more.append(FoldRow(key, label, draft[key], summary(draft, key)))
        more += fold_rows(draft, key) if draft[key] else ()
    return [
        ("What", list(_what(draft))),
        ("Data", list(_data(draft))),
        ("When", list(when_rows(draft))),
        ("More", more),
        ("Why", list(_notes(draft))),
    ]


def folded_rows(draft: Draft) -> dict[str, tuple[str, Row]]:
    """Each row that can be folded away, with the key of its fold."""
    return {row.key: (key, row) for key in FOLDS for row in fold_rows(draft, key)}


def _what(draft: Draft) -> Iterator[Row]:
    work = draft["work"]
    yield text(draft, "name", "Name", main=True)
    kinds = (COMMAND, FLOW) if draft.editing else (COMMAND, FLOW, COPY)
    yield LeadInRow("work", "Run", work, options=kinds)
    if work == FLOW:
        yield from flow_rows(draft)
    elif work == COPY:
        yield SearchRow(
            "copy",
            "Copy from",
            draft["copy"],
            search=partial(_schedules, draft.ws),
            placeholder="type to search schedules, deleted ones too",
            main=True,
        )
    else:
        yield text(draft, "command", "Command", "shell text", main=True, opens="editor")
    if work != FLOW and len(draft.flows.environments) > 1:
        yield environment_row(draft)
    yield text(draft, "description", "Description", opens="editor")


def _data(draft: Draft) -> Iterator[Row]:
    inputs = list(input_rows(draft))
    yield from inputs
    for index, key in enumerate(list_keys(draft, "data")):
        label = "" if index else "Other values" if inputs else "Values"
        yield text(draft, key, label, "KEY=VALUE, or a JSON object", opens="editor")


def _notes(draft: Draft) -> Iterator[Row]:
    """Moving a schedule out of a protected environment is a change to that one too."""
    states = [draft.values, *[draft.saved] * bool(draft.editing)]
    guarded = [state for state in states if draft.flows.is_protected(state["env"])]
    if guarded:
        ask = partial(text, draft, main=True)
        needs_reason = any(map(draft.flows.is_destructive, guarded))
        hint = f"{guarded[0]['env']} is protected: a ticket or change number"
        yield ask("change_ref", "Change ref", hint, required=True)
        yield ask("reason", "Reason", "kept in history", required=needs_reason)


def _schedules(ws: Workspace, query: str) -> list[Option[str]]:
    where = ScheduleFilter(search=query.strip() or None, deleted=None)
    return [
        Option(
            str(each.id),
            each.ref,
            f"{'deleted · ' * bool(each.deleted_at)}{describe(each.spec.when)}",
        )
        for each in select_schedules(ws, where).first(50)
        if not each.spec.fault
    ]
