"""Fills an `http` step. Each value is encoded for where it stands, so it changes no structure."""

import html
import json
import re
from collections.abc import Callable
from urllib.parse import quote, urlencode

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.placeholders import (
    Placeholder,
    Variables,
    fill,
    fill_within,
    split,
    text_of,
)

_FORM = "application/x-www-form-urlencoded"


@frozen
class Request:
    method: str
    url: str
    headers: dict[str, str]
    content: bytes | None


def build_request(action: Data, variables: Variables) -> Request:
    headers = {
        name.lower(): fill(text, variables, f"headers.{name}", _for_header).strip(" ")
        for name, text in action.get("headers", {}).items()
    }
    body, kind = action.get("body"), None
    if "json" in action:
        body, kind = json.dumps(fill_within(action["json"], variables, "json")), "application/json"
    elif isinstance(body, dict):
        pairs = {key: fill(text, variables, "body") for key, text in body.items()}
        body, kind = urlencode(pairs), _FORM
    elif body is not None:
        kind = "text/plain; charset=utf-8"
        body = fill(body, variables, "body", _encoding_for(headers.get("content-type", kind)))
    return Request(
        action["method"],
        fill_url(action["url"], variables),
        ({"content-type": kind} if kind else {}) | headers,
        None if body is None else body.encode(),
    )


def fill_url(template: str, variables: Variables) -> str:
    """A placeholder at the very start is the base address; any other is one part of the URL."""
    parts = split(template, "url")
    url = ""
    for index, part in enumerate(parts):
        if isinstance(part, str):
            url += part
            continue
        text = text_of(part, variables, "url")
        rest = "".join(each if isinstance(each, str) else "x" for each in parts[index + 1 :])
        if index == 0:
            url = _base(part, text, rest)
        elif "?" in url or "#" in url:
            url += _for_url(text)
        elif url.count("/") > 2:
            url += _for_url(text)
            segment = url.rpartition("/")[2] + re.split("[/?#]", rest)[0]
            if segment in ("", ".", ".."):
                raise _unfit(part, "is empty or only dots, which would lead to another path")
        elif "@" in re.split("[/?#]", rest)[0]:
            url += _for_url(text)
        elif re.fullmatch(r"[\w.-]+(:[0-9]+)?", text):
            url += text
        else:
            raise _unfit(part, "stands in the host's name, and is not a name or a port")
    return url


def _base(part: Placeholder, text: str, rest: str) -> str:
    if not re.fullmatch(r"https?://[^/?#\s]\S*", text, re.I):
        raise _unfit(part, "begins the URL, so it must be an http:// or https:// address")
    if rest and re.search("[?#]", text):
        raise _unfit(part, "has more of the URL after it, so it cannot hold ? or #")
    return text.rstrip("/") if rest.startswith("/") else text


def _unfit(part: Placeholder, cause: str) -> BadInput:
    """Without the value, which may be a secret."""
    return BadInput(f"{{{part.path}}} {cause}", field="url")


def _for_url(text: str) -> str:
    return quote(text, safe="")


def _for_header(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", lambda match: quote(match[0]), text)


def _encoding_for(content_type: str) -> Callable[[str], str]:
    kind = content_type.partition(";")[0].strip().lower()
    if kind == _FORM:
        return _for_url
    if kind.endswith("json"):
        return lambda text: json.dumps(text)[1:-1]
    return html.escape if kind.endswith(("xml", "html")) else str
