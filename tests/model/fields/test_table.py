"""Every field of the table is in each place where a schedule's settings are read or shown."""

import csv
import io
import json
import shlex
import tomllib

import jsonschema
import pytest

from scheduler_tui.cli.schedules.flags import OPTIONS, WHAT, WHEN
from scheduler_tui.formats.add_line import add_line
from scheduler_tui.model.fields import kinds, table
from scheduler_tui.model.fields.masks import MASK
from scheduler_tui.model.fields.spec_fields import FIELD_NAMES
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.fields.table import FIELDS
from scheduler_tui.model.fields.when_input import WHEN_FIELDS
from tests.support.samples.fields import sample

# These need a flow, an environment or a kind of times that the schedule here does not have.
APART = ("name", "flow", "pin", "start_step", "env", "zone", "at", "cron", "every", "anchor")
APART += ("manual", "after_success", "on_file", "settle", "calendar", "from_end")
# And these cannot go with limits.
APART += ("via", "via_option")
EDIT_ONLY = {"unset_var", "untag"}


def as_flag(name, value):
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    if FIELDS[name].kind is kinds.VARIABLES:
        value = "=".join(*value.items())
    if isinstance(value, list):
        value = ",".join(map(str, value))
    return f"--{flag}={shlex.quote(json.dumps(value) if isinstance(value, dict) else str(value))}"


def test_the_table_has_no_field_that_nothing_stores_or_reads():
    assert {each.name for each in table.WHEN} == set(WHEN_FIELDS)
    assert set(FIELDS) == {*FIELD_NAMES, *WHEN_FIELDS, "set", "tag", *EDIT_ONLY}


@pytest.mark.parametrize(
    ("command", "without"),
    [("add", {"name", "tags", *EDIT_ONLY}), ("edit", set()), ("duplicate", {"name"})],
)
def test_each_field_is_in_the_help(cli, command, without):
    words = cli(f"help {command}").out.replace("/", " ").replace(",", " ").split()
    listed = {name for name in FIELDS if f"--{name.replace('_', '-')}" in words}
    assert listed >= FIELDS.keys() - without
    assert {flag.name for flag in (*WHAT, *WHEN, *OPTIONS)} == FIELDS.keys() - {"name", *EDIT_ONLY}


def test_each_field_is_in_both_schemas(cli):
    in_files = cli("schema").json["$defs"]["schedule"]["properties"]
    in_flows = cli("flow schema").json["definitions"]["schedule"]["properties"]
    assert FIELDS.keys() - in_files.keys() == EDIT_ONLY
    assert FIELDS.keys() - in_flows.keys() == {*EDIT_ONLY, "command", "flow", "env", "pin"}
    assert in_flows.keys() - FIELDS.keys() == {"off"}
    assert all(each["description"] for each in (*in_files.values(), *in_flows.values()))


def test_each_field_goes_from_its_flag_to_json_history_and_a_file_and_back(cli, tmp_path):
    wanted = {name: sample(name) for name in FIELD_NAMES if name not in APART}
    hidden = wanted | {name: {"KEY": MASK} for name in table.names_of(kinds.VARIABLES)}
    cli(f"add all --daily 09:00 {' '.join(as_flag(*each) for each in wanted.items())}")

    assert cli.json("show all --reveal").items() >= wanted.items()
    assert cli.json("show all").items() >= hidden.items()
    assert cli.json("history all")[0]["after"].items() >= hidden.items()
    header = next(csv.reader(io.StringIO(cli("list --csv").out)))
    assert set(FIELD_NAMES) - set(header) == {"env"}
    shown = cli("show all").out
    assert [n for n in wanted if n not in WHEN_FIELDS and FIELDS[n].title not in shown] == []

    exported = cli("export").out
    assert tomllib.loads(exported)["schedules"][0].items() >= wanted.items()
    jsonschema.validate(tomllib.loads(exported), cli("schema").json)
    path = tmp_path / "copy.toml"
    path.write_text(exported.replace('name = "all"', 'name = "copy"'))
    cli(f"apply {path}")
    assert cli.json("show copy --reveal").items() >= wanted.items()


def test_each_field_is_in_the_add_line(clock):
    wanted = {name: sample(name) for name in FIELD_NAMES if name not in APART}
    typed = wanted | {"name": "all", "daily": "09:00", "zone": "UTC"}
    line = add_line(build_spec(typed, clock.now, Origin("/")), Origin("/"), clock.now)
    assert {as_flag(*each).partition("=")[0] for each in wanted.items()} <= set(shlex.split(line))
