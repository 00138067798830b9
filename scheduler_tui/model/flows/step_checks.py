"""Checks one `[[steps]]` table. A value with no placeholder in it is checked in full."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, get_args

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.job_table import OF_A_STEP
from scheduler_tui.model.fields.kinds import Context, Kind
from scheduler_tui.model.fields.values import (
    read_channel,
    read_choice,
    read_label,
    read_list,
    read_number,
    read_plain_name,
    read_switch,
    read_text,
)
from scheduler_tui.model.fields.when_input import read_duration, read_time, reminder_rule
from scheduler_tui.model.flows.conditions import read_condition
from scheduler_tui.model.flows.dates import moved, wait_end
from scheduler_tui.model.flows.document_reader import (
    Problems,
    Reader,
    read_plain,
    read_table,
    read_variable_name,
)
from scheduler_tui.model.flows.flow import (
    BUILT_IN_NAMES,
    MOST_ITEMS,
    MOST_PARALLEL,
    STEP_KINDS,
    RunsWhen,
)
from scheduler_tui.model.flows.inputs import Input, InputType
from scheduler_tui.model.flows.placeholders import PATH, Placeholder, placeholders_in, split
from scheduler_tui.timing.days import find_country
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.timing.text.phrases import listed, quoted
from scheduler_tui.timing.zones import find_zone

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
# Only how a time is written is checked here, so any moment serves as "now".
SOME_MOMENT = datetime(2001, 1, 1, tzinfo=UTC)

_GOES_WITH = {
    "max_parallel": ["for_each"],
    "host": ["run", "http", "flow"],
    "pool": ["run", "http", "flow"],
    "data": ["flow"],
    "approvers": ["approve"],
    "fields": ["approve"],
    "starter_may_approve": ["approve"],
    **{each.name: ["run"] for each in OF_A_STEP},
}
_NOT_WITH = (
    ("approve", "continue_on_error", "a no, or no answer, would count as a yes"),
    ("approve", "for_each", "ask once, in a step before"),
    ("approve", "retries", "`scheduler retry` asks again"),
    ("flow", "retries", "give them to that flow's own steps"),
)


def clean_step(value: object, problems: Problems) -> Data:
    known = len(problems.found)
    step = problems.read(value, "", step_readers(problems))
    kinds = [kind for kind in STEP_KINDS if kind in step]
    if len(kinds) > 1:
        raise BadInput(f"cannot go with {kinds[0]}; make it a step of its own", field=kinds[1])
    if not kinds and len(problems.found) == known:
        raise BadInput(f"does nothing; give it one of {', '.join(STEP_KINDS)}")
    for key, partners in _GOES_WITH.items():
        if kinds and key in step and step.keys().isdisjoint(partners):
            raise BadInput(f"is only for a step with {listed(partners, 'or')}", field=key)
    for kind, key, why in _NOT_WITH:
        if kind in step and step.get(key) not in (None, False):
            raise BadInput(f"cannot go with {kind}: {why}", field=key)
    return step


def step_readers(problems: Problems) -> dict[str, Reader]:
    return {
        "name": _step_name,
        "needs": _names,
        "when": partial(read_choice, choices=get_args(RunsWhen)),
        "if": read_condition,
        "continue_on_error": read_switch,
        "for_each": _items,
        "max_parallel": partial(read_number, least=1, most=MOST_PARALLEL),
        "host": _LABEL,
        "pool": _LABEL,
        "save_as": read_variable_name,
        "timeout": lambda value, field: format_duration(read_duration(value, field)),
        "retries": partial(read_number, most=limits.RETRIES),
        "run": _command,
        "http": partial(_http, problems),
        "wait_for": _template(lambda text: wait_end("wait_for", text, "UTC", SOME_MOMENT)),
        "wait_until": _TIME,
        "remind": partial(_remind, problems),
        "date": partial(_date, problems),
        "flow": read_plain_name,
        "data": _data,
        "approve": _template(_question),
        "approvers": _approvers,
        "fields": partial(read_inputs, problems, BUILT_IN_NAMES),
        "starter_may_approve": read_switch,
        **{each.name: partial(_setting, each.kind) for each in OF_A_STEP},
    }


def _setting(kind: Kind, value: object, field: str) -> Any:
    return kind.read(value, field, Context("/", "UTC", SOME_MOMENT))


def _template(check: Callable[[str], object] = str) -> Reader:
    def read(value: object, field: str) -> str:
        text: str = _without_secrets(read_text(read_plain(value, field), field), field)
        if not any(placeholders_in(text, field)):
            try:
                check(text)
            except BadInput as error:
                raise BadInput(error.message, field=field) from None
        return text

    return read


def _without_secrets(value: Any, field: str) -> Any:
    for placeholder in placeholders_in(value, field):
        if placeholder.root == "env":
            raise BadInput(
                f"{{{placeholder.path}}} is only for http steps, where it is never stored;"
                " shell text reads the job's environment as $NAME",
                field=field,
            )
    return value


def _step_name(value: object, field: str) -> str:
    name = read_label(value, field)
    if name.isdigit():
        raise BadInput("cannot be all digits, which would read as a step's number", field=field)
    return name


def _question(text: str) -> None:
    if not text.strip():
        raise BadInput("is empty; ask a question")


def _names(value: object, field: str) -> list[str]:
    return list(dict.fromkeys(read_label(name, field) for name in read_list(value)))


def _approvers(value: object, field: str) -> list[str]:
    if names := _names(value, field):
        return names
    raise BadInput("is empty; name somebody, or leave it out to let any member answer", field=field)


def _items(value: object, field: str) -> Any:
    items = _without_secrets(read_plain(value, field), field)
    if isinstance(items, list) and len(items) > MOST_ITEMS:
        raise BadInput(f"has more than {MOST_ITEMS:,} items; split the work", field=field)
    if isinstance(items, list) or re.fullmatch(rf"\{{ ?{PATH} ?\}}", str(items)):
        return items
    raise BadInput('must be a list, or one placeholder such as "{files.output}"', field=field)


def _data(value: object, field: str) -> Data:
    return dict(_without_secrets(read_table(read_plain(value, field), field), field))


def read_inputs(problems: Problems, reserved: tuple[str, ...], value: object, field: str) -> Data:
    inputs = {}
    for name, written in read_table(value, field).items():
        path = f"{field}.{name[:60]}"
        with problems.at():
            table = problems.read(written, path, INPUT_READERS)
            inputs[read_variable_name(name, path, reserved)] = table
            if "default" in table and None not in table.values():
                Input(name, **table).read(table["default"], "UTC", SOME_MOMENT, f"{path}.default")
    return inputs


def _command(value: object, field: str) -> str | list[str]:
    if isinstance(value, list):
        words = [_template()(word, field) for word in value]
        if words and words[0].strip():
            return words
    elif text := read_text(value, field).replace("\r\n", "\n").strip():
        return text
    raise BadInput('is empty; give shell text, or a list such as ["echo", "hi"]', field=field)


def _http(problems: Problems, value: object, field: str) -> Data:
    request = problems.read(value, field, HTTP_READERS)
    if "url" not in request:
        raise BadInput("is missing; give the address to call", field=f"{field}.url")
    for placeholder in placeholders_in(request, field):
        if placeholder.root == "env" and placeholder.path.count(".") != 1:
            raise BadInput(f"{{{placeholder.path}}} must be written {{env.NAME}}", field=field)
    if "json" in request and "body" in request:
        raise BadInput("cannot go with json; give only one of them", field=f"{field}.body")
    return {"method": "POST" if request.keys() & {"json", "body"} else "GET"} | request


def _url(value: object, field: str) -> str:
    url = read_text(value, field).strip()
    parts = split(url, field)
    has_base = bool(parts) and isinstance(parts[0], Placeholder)
    if not (has_base or re.match(r"https?://[^/?#\s]", url, re.I)) or re.search(r"[\r\n\t]", url):
        raise BadInput(
            "must be one line that begins with http://, https:// or a placeholder", field=field
        )
    if has_base and not re.fullmatch(rf"\{{ ?{PATH} ?\}}([/?].*)?", url):
        raise BadInput("needs a / or ? after the placeholder that it begins with", field=field)
    return url


def _headers(value: object, field: str) -> dict[str, str]:
    headers = {name: read_text(text, field) for name, text in read_table(value, field).items()}
    for name, text in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise BadInput(f"{quoted(name)} is not a header's name", field=field)
        if re.search(r"[\x00-\x1f\x7f]", text):
            raise BadInput("holds a control character; keep it to a line", field=f"{field}.{name}")
        split(text, f"{field}.{name}")
    return headers


def _content(value: object, field: str) -> Any:
    content = read_plain(value, field)
    list(placeholders_in(content, field))
    return content


def _body(value: object, field: str) -> Any:
    """Text, or a table to send as a form."""
    if isinstance(value, dict):
        return {key: _body(read_text(item, field), field) for key, item in value.items()}
    return _content(read_text(value, field, limits.DATA_BYTES), field)


def _remind(problems: Problems, value: object, field: str) -> Data:
    known = len(problems.found)
    reminder = problems.read(value, field, REMIND_READERS)
    if len(problems.found) == known:
        with problems.at(field):
            reminder_rule(reminder)
    return reminder


def _date(problems: Problems, value: object, field: str) -> Data:
    action = problems.read(value, field, DATE_READERS)
    foreign = ("from", "add", "next_business_day") if "check" in action else ("min", "max")
    for key in foreign:
        if key in action:
            cause = "cannot go with check; use two steps" if "check" in action else "needs check"
            raise BadInput(cause, field=f"{field}.{key}")
    if "holidays" in action and "next_business_day" not in action:
        raise BadInput("needs next_business_day = true", field=f"{field}.holidays")
    return action


_TIME = _template(lambda text: read_time(text, "", "UTC", SOME_MOMENT))
_DURATION = _template(lambda text: read_duration(text, ""))
_LABEL = _template(lambda text: read_label(text, ""))

INPUT_READERS: dict[str, Reader] = {
    "type": partial(read_choice, choices=get_args(InputType)),
    "description": read_text,
    "required": read_switch,
    "default": read_plain,
}
HTTP_READERS: dict[str, Reader] = {
    "method": lambda value, field: read_choice(value, field, METHODS).upper(),
    "url": _url,
    "headers": _headers,
    "json": _content,
    "body": _body,
}
# A reminder's target takes no placeholders, so that a deploy can check it.
REMIND_READERS: dict[str, Reader] = {
    "in": _DURATION,
    "at": _TIME,
    "before": _DURATION,
    "after": _DURATION,
    "of": _TIME,
    "flow": read_plain_name,
    "env": read_plain_name,
    "channel": read_channel,
    "max_late": _DURATION,
    "data": _data,
}
DATE_READERS: dict[str, Reader] = {
    "from": _TIME,
    "add": _template(lambda text: moved(SOME_MOMENT, text, "UTC")),
    "next_business_day": read_switch,
    "holidays": _template(find_country),
    "zone": _template(find_zone),
    "format": _template(),
    "check": _template(),
    "min": _TIME,
    "max": _TIME,
}
