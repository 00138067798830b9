"""Checks what a step does: its command, its request, its reminder or its date."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.values import (
    read_channel,
    read_choice,
    read_plain_name,
    read_switch,
    read_text,
)
from scheduler_tui.model.fields.when_input import read_duration, read_time, reminder_rule
from scheduler_tui.model.flows.dates import moved
from scheduler_tui.model.flows.document_reader import (
    Problems,
    Reader,
    read_plain,
    read_table,
)
from scheduler_tui.model.flows.placeholders import PATH, Placeholder, placeholders_in, split
from scheduler_tui.timing.days import find_country
from scheduler_tui.timing.text.phrases import quoted
from scheduler_tui.timing.zones import find_zone

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
# Only how a time is written is checked here, so any moment serves as "now".
SOME_MOMENT = datetime(2001, 1, 1, tzinfo=UTC)


def template(check: Callable[[str], object] = str) -> Reader:
    def read(value: object, field: str) -> str:
        text: str = without_secrets(read_text(read_plain(value, field), field), field)
        if not any(placeholders_in(text, field)):
            try:
                check(text)
            except BadInput as error:
                raise BadInput(error.message, field=field) from None
        return text

    return read


def without_secrets(value: Any, field: str) -> Any:
    for placeholder in placeholders_in(value, field):
        if placeholder.root == "env":
            raise BadInput(
                f"{{{placeholder.path}}} is only for http steps, where it is never stored;"
                " shell text reads the job's environment as $NAME",
                field=field,
            )
    return value


def read_data(value: object, field: str) -> Data:
    return dict(without_secrets(read_table(read_plain(value, field), field), field))


def read_command(value: object, field: str) -> str | list[str]:
    if isinstance(value, list):
        words = [template()(word, field) for word in value]
        if words and words[0].strip():
            return words
    elif text := read_text(value, field).replace("\r\n", "\n").strip():
        return text
    raise BadInput('is empty; give shell text, or a list such as ["echo", "hi"]', field=field)


def read_http(problems: Problems, value: object, field: str) -> Data:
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


def read_remind(problems: Problems, value: object, field: str) -> Data:
    known = len(problems.found)
    reminder = problems.read(value, field, REMIND_READERS)
    if len(problems.found) == known:
        with problems.at(field):
            reminder_rule(reminder)
    return reminder


def read_date(problems: Problems, value: object, field: str) -> Data:
    action = problems.read(value, field, DATE_READERS)
    foreign = ("from", "add", "next_business_day") if "check" in action else ("min", "max")
    for key in foreign:
        if key in action:
            cause = "cannot go with check; use two steps" if "check" in action else "needs check"
            raise BadInput(cause, field=f"{field}.{key}")
    if "holidays" in action and "next_business_day" not in action:
        raise BadInput("needs next_business_day = true", field=f"{field}.holidays")
    return action


TIME = template(lambda text: read_time(text, "", "UTC", SOME_MOMENT))
_DURATION = template(lambda text: read_duration(text, ""))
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
    "at": TIME,
    "before": _DURATION,
    "after": _DURATION,
    "of": TIME,
    "flow": read_plain_name,
    "env": read_plain_name,
    "channel": read_channel,
    "max_late": _DURATION,
    "data": read_data,
}
DATE_READERS: dict[str, Reader] = {
    "from": TIME,
    "add": template(lambda text: moved(SOME_MOMENT, text, "UTC")),
    "next_business_day": read_switch,
    "holidays": template(find_country),
    "zone": template(find_zone),
    "format": template(),
    "check": template(),
    "min": TIME,
    "max": TIME,
}
