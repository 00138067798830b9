"""The product's names as they are today, in the shapes that tests/release/promised/ lists them."""

import tomllib
from pathlib import Path
from typing import get_args

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import CATALOG
from scheduler_tui.cli.parsing.typer_commands import build
from scheduler_tui.model.alerts.event import EventKind
from scheduler_tui.model.run import Cause, RunState
from scheduler_tui.model.status import Status
from tests.support.cli import Cli
from tests.support.clock import FakeClock
from tests.support.release.kept_store import LEFT_AT, STORES, unpack

PROMISED = Path(__file__).parents[2] / "release" / "promised"
_FILES = {
    "flow.toml": 'name = "f"\n[[steps]]\nrun = "true"\n',
    "file.toml": '[[schedules]]\nname = "new"\ncommand = "true"\nevery = "1h"\n',
    "crontab": "0 1 * * * true\n",
}
_MAY_SAY_NO = ("status", "doctor", "apply file.toml --check")


def promised(name):
    return tomllib.loads((PROMISED / f"{name}.toml").read_text(encoding="utf-8"))


def oldest_store(home):
    """Its `Cli`. The lines name files in `home`, so they are typed there."""
    unpack(STORES / "0.1.0", home)
    for name, text in _FILES.items():
        (home / name).write_text(text)
    return Cli(str(home / "scheduler.db"), FakeClock(LEFT_AT))


def json_fields(cli, lines):
    value = _last_of(cli, lines, "--json").json
    return list(value[0] if isinstance(value, list) else value)


def csv_columns(cli, lines):
    return _last_of(cli, lines, "--csv").out.splitlines()[0].split(",")


def _last_of(cli, lines, flag):
    """Lines before a semicolon only set the scene."""
    *earlier, line = lines.split("; ")
    for each in earlier:
        cli(each)
    return cli(f"{line} {flag}", code=None if line in _MAY_SAY_NO else 0)


def job_variables(cli):
    cli("add names --every 1h --set who=team --lang C -- env")
    return [line.partition("=")[0] for line in cli("run names --wait").out.splitlines()]


def words(cli):
    kinds = {"status": Status, "run_state": RunState, "cause": Cause, "event_kind": EventKind}
    settings = [each["name"] for each in cli.json("config list")]
    return {name: get_args(kind) for name, kind in kinds.items()} | {"setting": settings}


def commands():
    """Each command, as typed, with its parser."""
    return {each.path: build(each) for name in CATALOG for each in declared_under(name)}


def flags_of(command):
    spellings = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
    return {flag for flag in spellings if flag.startswith("-")}


def keys_of(schema, root=None, above=""):
    """The dotted path of every key that a JSON Schema names."""
    root = root or schema
    if not isinstance(schema, dict):
        return set()
    keys = set()
    if "$ref" in schema:
        _, group, name = schema["$ref"].split("/")
        keys |= keys_of(root[group][name], root, above)
    for name, inner in schema.get("properties", {}).items():
        keys |= {above + name} | keys_of(inner, root, f"{above}{name}.")
    for inner in (schema.get("items"), *schema.get("oneOf", ()), *schema.get("anyOf", ())):
        keys |= keys_of(inner, root, above)
    return keys | keys_of(schema.get("additionalProperties"), root, f"{above}*.")
