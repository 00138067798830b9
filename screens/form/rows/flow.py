"""The rows for a flow: which one, where, which version, from which step, with which inputs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from scheduler_tui.model.flows.inputs import Input, missing_inputs
from scheduler_tui.model.flows.placeholders import as_text
from scheduler_tui.timing.text.phrases import date_words
from scheduler_tui.timing.wall_clock import wall_time
from screens.form.draft import Draft
from screens.form.rows.kinds import Row
from screens.form.rows.makers import text
from screens.form.rows.search import SearchRow
from screens.form.values import FLOW, items_of
from screens.widgets.options import Option, matching

_TYPE_WORDS = {"boolean": "yes or no", "object": "JSON object", "list": "list, with commas"}
_OPENS = {"date": "calendar", "object": "editor", "text": "editor", "list": "editor"}


def flow_rows(draft: Draft) -> Iterator[Row]:
    flows = [
        Option(name, name, each.latest.description) for name, each in draft.flows.listed.items()
    ]
    nothing = "type to search" if flows else "none yet: deploy one with scheduler flow deploy FILE"
    yield _list_row(draft, "flow", "Flow", flows, placeholder=nothing, main=True)
    yield environment_row(draft)
    yield _version_row(draft)
    flow = draft.flows.flow(draft.values)
    steps = [
        Option(step.name or str(step.index + 1), step.label, step.words)
        for step in (flow.steps if flow else ())
    ]
    own = Option("", "the flow's own start")
    yield _list_row(draft, "start_step", "Start step", [own, *steps], placeholder=own.label)


def environment_row(draft: Draft) -> Row:
    places = draft.flows.places(draft["flow"]) if draft["work"] == FLOW else {}
    options = [
        Option(name, name, " · ".join(filter(None, (version, "protected" * each.protected))))
        for name, each in draft.flows.environments.items()
        if name in places or not places
        for version in [f"v{places[name]}" if places else ""]
    ]
    return _list_row(draft, "env", "Environment", options)


def input_rows(draft: Draft) -> Iterator[Row]:
    inputs = draft.flows.inputs(draft.values)
    environment = draft.flows.environments.get(draft["env"])
    supplied = environment.variables if environment else {}
    required = {each.name for each in missing_inputs(inputs, {}, supplied)}
    for name, each in inputs.items():
        about = input_words(each)
        default = "" if each.default is None else as_text(each.default)
        default = f"as set in {draft['env']}" if name in supplied else default
        yield text(
            draft,
            f"input.{name}",
            name,
            default or f"{'required ' * (name in required)}{about}",
            about if default or draft[f"input.{name}"] else "",
            main=name in required,
            required=name in required,
            opens=_OPENS.get(each.type),
        )
    # What was typed for another flow or version stays in view, since it is saved too.
    for key in items_of(draft.values, "input"):
        if (name := key.removeprefix("input.")) not in inputs:
            yield text(draft, key, name, hint="not an input of this flow")


def input_words(each: Input) -> str:
    kind = _TYPE_WORDS.get(each.type, each.type)
    return f"{kind}: {each.description}" if each.description else kind


def _version_row(draft: Draft) -> Row:
    deployed = draft.flows.places(draft["flow"]).get(draft["env"])
    follow = Option("", "follow", f"whatever is deployed{f', now v{deployed}' * bool(deployed)}")
    versions = [
        Option(
            str(each.number),
            f"v{each.number}",
            f"{date_words(wall_time(each.at, draft.zone))} · {each.author} · {each.message}",
        )
        for each in (draft.flows.versions(draft.values) if deployed else ())
    ]
    pinned = {each.value: f"pinned to {each.label} · {each.detail}" for each in versions}
    shown = pinned.get(draft["pin"], draft["pin"] or f"follow {follow.detail}")
    return _list_row(draft, "pin", "Version", [follow, *versions], shown=shown)


def _list_row(draft: Draft, key: str, label: str, options: list[Option[str]], **more: Any) -> Row:
    return SearchRow(key, label, draft[key], search=partial(matching, options), **more)
