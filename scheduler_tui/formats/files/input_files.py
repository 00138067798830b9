"""Reads the files that people hand us: their text, TOML or JSON, and their keys."""

import json
import re
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from scheduler_tui.errors import BadInput, NotFound
from scheduler_tui.model import limits
from scheduler_tui.timing.text.phrases import quoted

STANDARD_INPUT = "-"
_CRONTAB_LINE = re.compile(r"(?m)^([\d*][\d*/,-]*[ \t]+){3}\S+[ \t]+\S+[ \t]+\S|^@[a-z]+[ \t]+\S")
# What editors and web pages leave in a file, where the parser says only that it cannot go on.
_SLIPS = {
    r"^\s*```": "remove the ``` lines round it",
    r"\r(?!\n|$)": "its lines end in a carriage return; end them with a line feed",
    r"[\u00a0\u202f\u200b]": "that line has a no-break or invisible space; type a plain one",
    r"[“”‘’]": "that line has curly quotes; type straight ones",
    r"^\s*//": "a comment cannot begin with //; JSON has none, and TOML's begin with #",
}


def file_label(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def read_bytes(path: str | Path, long_if: re.Pattern[bytes] | None = None) -> bytes:
    """Reads no further than the limit, so an endless file is refused as quickly as any.

    A file with `long_if` within that limit may go on to the larger one.
    """
    label, most = file_label(path), limits.FILE_BYTES
    try:
        piped = str(path) == STANDARD_INPUT
        with nullcontext(sys.stdin.buffer) if piped else open(path, "rb") as file:
            parts = [file.read(most + 1)]
            if len(parts[0]) > most and long_if and long_if.search(parts[0]):
                most = limits.SCHEDULE_FILE_BYTES
                while sum(map(len, parts)) <= most and (part := file.read(limits.FILE_BYTES)):
                    parts.append(part)
    except FileNotFoundError:
        raise NotFound(f"there is no file {label}; check its path") from None
    except OSError as error:
        raise BadInput(f"{label} cannot be read: {error.strerror}") from None
    if sum(map(len, parts)) > most:
        raise BadInput(f"{label} is over {most // limits.MIB:,} MiB; split it")
    return b"".join(parts)


def read_file(path: str | Path, long_if: re.Pattern[bytes] | None = None) -> str:
    try:
        return read_bytes(path, long_if).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{file_label(path)}: line {line} is not UTF-8; save it as UTF-8") from None


def read_start(path: str) -> bytes:
    """Enough to tell what kind of file it is."""
    try:
        with open(path, "rb") as file:
            return file.read(limits.FILE_BYTES)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}") from None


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
