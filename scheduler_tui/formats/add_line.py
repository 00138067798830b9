"""Settings as the `scheduler add` line that makes an equal schedule."""

import json
import shlex
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from scheduler_tui.model.fields.spec_fields import (
    INSTANT_FIELDS,
    PAIR_FIELDS,
    Fields,
    default_field,
    to_fields,
)
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.fields.via import shares_files
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.cron.presets import LAST_DAY, recognise
from scheduler_tui.timing.text.instants import format_local
from scheduler_tui.timing.text.phrases import WEEKDAYS, time_words

_FIRST = (
    *("command", "flow", "now", "at", "every", "daily", "weekly", "monthly", "time", "cron"),
    *("calendar", "from_end", "after_boot", "manual", "after_success", "on_file", "settle"),
)
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\\": r"\\", "'": r"\'"}


def add_line(
    spec: Spec, origin: Origin, now: datetime, *, off: bool = False, width: int | None = None
) -> str:
    """PATH and LANG are left out where `origin` would give the same, as is all that is `now`.

    With `width`, it is broken between flags by backslashes.
    """
    fields = to_fields(spec) | {"path": spec.job.path}
    if shares_files(spec.job.via):
        fields.setdefault("cwd", "~")
    fields["lang"] = spec.job.lang or ""
    implied = {"path": origin.path or default_field("path"), "lang": origin.lang or ""}
    fields = {name: value for name, value in fields.items() if implied.get(name, ...) != value}
    _shorten_rule(fields, spec, now)
    name = _quoted(fields.pop("name"))
    ordered = {key: fields[key] for key in (*_FIRST, "zone", *fields) if key in fields}
    flags = [
        word for key, value in ordered.items() for word in _flag(key, value, spec.when.zone)
    ] + ["--off"] * off
    words = [*flags, "--", name] if spec.name.startswith("-") else [name, *flags]
    lines = ["scheduler add"]
    for word in words:
        if width and len(f"{lines[-1]} {word} \\") > width:
            lines.append(" ")
        lines[-1] += f" {word}"
    return " \\\n".join(lines)


def _shorten_rule(fields: Fields, spec: Spec, now: datetime) -> None:
    when, preset = spec.when, recognise(spec.when.cron)
    if when.at == now:
        fields["now"] = bool(fields.pop("at"))
    elif when.anchor == now.replace(microsecond=0):
        del fields["anchor"]
    elif preset and preset.kind in ("daily", "weekly", "monthly"):
        del fields["cron"]
        fields["time"] = ",".join(map(time_words, preset.times))
        if preset.kind == "daily":
            fields["daily"] = fields.pop("time")
        elif preset.kind == "weekly":
            fields["weekly"] = ",".join(WEEKDAYS[day][:3].upper() for day in preset.weekdays)
        else:
            fields["monthly"] = ",".join("L" if d == LAST_DAY else str(d) for d in preset.days)


def _flag(name: str, value: Any, zone: str) -> Iterator[str]:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        yield f"--{flag}" if value else f"--no-{flag}"
        return
    if name in PAIR_FIELDS:
        texts = [f"{key}={text}" for key, text in value.items()]
    elif isinstance(value, dict):
        texts = [json.dumps(value, ensure_ascii=False)]
    elif name in INSTANT_FIELDS:
        texts = [format_local(datetime.fromisoformat(value), zone)]
    elif name == "ok_exit":
        texts = [",".join(map(str, value))]
    else:
        texts = value if isinstance(value, list) else [str(value)]
    for text in texts:
        yield f"--{flag}{'=' if text.startswith('-') else ' '}{_quoted(text)}"


def _quoted(text: str) -> str:
    """Control characters are spelt out, so that pasting the line cannot act as keys would."""
    if text.isprintable():
        return shlex.quote(text)
    spelt = (
        _ESCAPES.get(each)
        or (each if each.isprintable() else "".join(f"\\{byte:03o}" for byte in each.encode()))
        for each in text
    )
    return f"$'{''.join(spelt)}'"
