"""Which rows the form has just now, in which order."""

from collections.abc import Iterator, Sequence
from functools import partial

from scheduler_tui.model.fields.spec_fields import default_field
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.text.words import describe
from scheduler_tui.workspace.reports.selections import select_schedules
from scheduler_tui.workspace.workspace import Workspace
from screens.form.draft import Draft
from screens.form.rows.flow import environment_row, flow_rows, input_rows
from screens.form.rows.kinds import FoldRow, LeadInRow, Row, TextRow
from screens.form.rows.makers import choice, list_keys, switch, text
from screens.form.rows.search import SearchRow
from screens.form.rows.when import when_rows
from screens.form.values import COMMAND, COPY, FLOW
from screens.widgets.options import Option

# The title in the margin, and its rows.
Section = tuple[str, list[Row]]

_OVERLAP = {
    "skip": "not while the last one runs",
    "queue": "wait for the last one",
    "allow": "run beside the last one",
    "replace": "stop the last one",
}


def sections_of(draft: Draft) -> list[Section]:
    more: list[Row] = []
    for key, (label, rows) in _folds(draft).items():
        more.append(FoldRow(key, label, draft[key], _summary(rows)))
        more += rows if draft[key] else []
    return [
        ("What", list(_what(draft))),
        ("Data", list(_data(draft))),
        ("When", list(when_rows(draft))),
        ("More", more),
        ("Why", list(_notes(draft))),
    ]


def folded_rows(draft: Draft) -> dict[str, tuple[str, Row]]:
    """Each row that can be folded away, with the key of its fold."""
    return {row.key: (key, row) for key, (_, rows) in _folds(draft).items() for row in rows}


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


def _folds(draft: Draft) -> dict[str, tuple[str, list[Row]]]:
    return {
        "fold.policies": ("Policies", list(_policies(draft))),
        "fold.job": ("Job settings", list(_job(draft))),
    }


def _policies(draft: Draft) -> Iterator[Row]:
    short = partial(text, draft, short=True)
    yield choice(draft, "overlap", "Overlap", tuple(_OVERLAP), _OVERLAP[draft["overlap"]])
    yield short("timeout", "Timeout", "none", "stop a run that takes longer, such as 1h")
    yield short("retries", "Retries", "0", "more attempts after a failure")
    yield short("retry_delay", "Retry delay", default_field("retry_delay"), "doubles each time")
    if draft.repeats:
        yield short("max_late", "Max late", "none", "later than this, a run is missed")
        yield short("count", "Run count", "no limit", "finish after this many runs")
        yield short("holidays", "Holidays", "none", "a country whose holidays to leave out: IT")
        yield short("jitter", "Jitter", "none", "a fixed delay of up to this, such as 5m")
    yield short("expect", "Expect", "none", "an event if nothing succeeds for this long")
    yield short("pool", "Pool", "none", "runs in one pool share its slots")
    yield switch(draft, "log", "Keep log", "no: keep only failures and the latest success")
    yield switch(draft, "destructive", "Destructive", "a protected environment asks for a reason")
    if not draft.editing:
        yield switch(draft, "off", "Save as off", "it runs only once it is turned on")


def _job(draft: Draft) -> Iterator[Row]:
    origin = draft.origin if draft.base is None else None
    yield text(draft, "cwd", "Folder", origin.cwd if origin else "the user's home")
    yield text(draft, "shell", "Shell", default_field("shell"))
    yield text(draft, "path", "PATH", (origin and origin.path) or default_field("path"))
    yield text(draft, "lang", "LANG", (origin and origin.lang) or "none")
    for index, key in enumerate(list_keys(draft, "var")):
        masked = bool(draft.saved.get(key) and draft[key]) and not draft.revealed
        label = "" if index else "Variables"
        yield TextRow(key, label, draft[key], placeholder="NAME=VALUE", masked=masked)
    yield text(draft, "env_file", "Env file", "none", "read at each run")
    yield text(draft, "stdin", "Stdin", "none", opens="editor")
    yield text(draft, "user", "User", "the loop's own")
    yield text(draft, "host", "Host", "any", "a host's name or label")
    yield text(draft, "channel", "Channel", "scheduler")
    yield text(draft, "data_expires", "Data expires", "never", opens="calendar")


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


def _summary(rows: Sequence[Row]) -> str:
    """What is set, or else what could be."""
    defaults = {"overlap": "skip", "log": "yes", "destructive": "no", "off": "no"}
    named = [
        f"{row.label.lower()} {row.value}" if "." not in row.key else row.value.partition("=")[0]
        for row in rows
        if row.value not in ("", defaults.get(row.key)) and row.key not in ("path", "lang")
    ]
    return " · ".join(named) or ", ".join(row.label.lower() for row in rows if row.label)


def _schedules(ws: Workspace, query: str) -> list[Option[str]]:
    where = ScheduleFilter(search=query.strip() or None, deleted=None)
    return [
        Option(
            str(each.id),
            each.name,
            f"{'deleted · ' * bool(each.deleted_at)}{describe(each.spec.when)}",
        )
        for each in select_schedules(ws, where).first(50)
        if not each.spec.fault
    ]
