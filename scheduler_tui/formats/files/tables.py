"""Reads TOML or JSON as a table with plain keys, and names the slips that people make in it."""

import json
import re
from collections.abc import Mapping
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.timing.text.phrases import quoted

_CRONTAB_LINE = re.compile(r"(?m)^([\d*][\d*/,-]*[ \t]+){3}\S+[ \t]+\S+[ \t]+\S|^@[a-z]+[ \t]+\S")
# What editors and web pages leave in a file, where the parser says only that it cannot go on.
_SLIPS = {
    r"^\s*```": "remove the ``` lines round it",
    r"\r(?!\n|$)": "its lines end in a carriage return; end them with a line feed",
    r"[\u00a0\u202f\u200b]": "that line has a no-break or invisible space; type a plain one",
    r"[“”‘’]": "that line has curly quotes; type straight ones",
    r"^\s*//": "a comment cannot begin with //; JSON has none, and TOML's begin with #",
}


def parse_table(text: str, *, is_json: bool = False) -> dict[str, Any]:
    """Also JSON if it starts with a brace, as no TOML does. The top keys come back plain."""
    is_json = is_json or text.lstrip().startswith("{")
    try:
        if is_json:
            table = json.loads(text, object_pairs_hook=_without_repeats)
        else:
            # The parser that `tomllib` is a copy of, but compiled, and so several times as fast.
            import tomli

            table = tomli.loads(text)
    except json.JSONDecodeError as error:
        place = f"at line {error.lineno}, column {error.colno}"
        raise BadInput(f"is not valid JSON: {error.msg} ({place}){_slip(text, error)}") from None
    except ValueError as error:
        if text.lstrip().startswith("[") and text.lstrip("[ \t\r\n").startswith("{"):
            raise BadInput('is a JSON list; put it in an object, as {"key": [...]}') from None
        if "[[" not in text and _CRONTAB_LINE.search(text[: limits.TEXT_BYTES]):
            raise BadInput("is a crontab; use `scheduler import crontab`") from None
        kind = "JSON" if is_json else "TOML"
        raise BadInput(f"is not valid {kind}: {error}{_slip(text, error)}") from None
    except RecursionError:
        raise BadInput("is nested too deeply; flatten it") from None
    return plain_keys(table)


def _slip(text: str, error: ValueError) -> str:
    if not text.strip():
        return "; it is empty"
    at: int = getattr(error, "pos", 0)
    from_comma = text[text.rfind(",", 0, at + 1) :]
    if isinstance(error, json.JSONDecodeError) and re.match(r",\s*[]}]", from_comma):
        return "; JSON takes no comma before a closing bracket"
    line = text[text.rfind("\n", 0, at) + 1 : at + 200].partition("\n")[0][-1000:]
    return next((f"; {words}" for slip, words in _SLIPS.items() if re.search(slip, line)), "")


def plain_keys(table: object) -> dict[str, Any]:
    """One level of a table, with `Max-Late` and `max late` spelt `max_late`."""
    if not isinstance(table, Mapping):
        raise BadInput("must be a table of keys and values")
    return _without_repeats(
        [("_".join(key.lower().replace("-", " ").split()), value) for key, value in table.items()]
    )


def read_tables(value: object, key: str) -> list[Any]:
    """The tables of `[[key]]`. A lone `[key]` counts as one."""
    if value is None or isinstance(value, list):
        return value or []
    if isinstance(value, dict):
        return [value]
    raise BadInput(f"{key} must be a list of tables, each begun by [[{key}]]")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise _repeated(key)
            seen.add(key)
    return table


def _repeated(key: str) -> BadInput:
    return BadInput(f"the key {quoted(key)} is given twice; keep one")
