import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.spec_fields import differences, from_fields, masked, to_fields
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from tests.support.clock import START

ORIGIN = Origin("/srv", "/bin", "C")
USUAL = {"name": "job", "command": "true", "every": "1h", "zone": "UTC"}


def build(base=None, **typed):
    return build_spec(typed if base else USUAL | typed, START, ORIGIN, base)


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"name": "123"}, "name"),
        ({"name": "x" * 201}, "name"),
        ({"name": "two\nlines"}, "name"),
        ({"name": "\udcff"}, "name"),
        ({"command": ""}, "command"),
        ({"command": "x" * 65537}, "command"),
        ({"command": "a\0b"}, "command"),
        ({"flow": "digest"}, "flow"),
        ({"pin": 2}, "pin"),
        ({"data": "[1]"}, "data"),
        ({"data": "{oops"}, "data"),
        ({"data": '{"a": NaN}'}, "data"),
        ({"data": '{"a": "\\ud800"}'}, "data"),
        ({"data": nested(33)}, "data"),
        ({"data": nested(100_000)}, "data"),
        ({"data": {"a": "x" * 2**20}}, "data"),
        ({"set": ["novalue"]}, "set"),
        ({"var": ["1A=b"]}, "var"),
        ({"retries": "many"}, "retries"),
        ({"retries": -1}, "retries"),
        ({"overlap": "sometimes"}, "overlap"),
        ({"timeout": "soon"}, "timeout"),
        ({"cron": "* * * * *"}, "every"),
        ({"every": None}, "when"),
        ({"time": "09:00"}, "time"),
        ({"every": None, "in": "1h", "count": 2}, "count"),
        ({"timout": "5m"}, "timout"),
    ],
)
def test_bad_input_names_its_field(typed, field):
    with pytest.raises(BadInput) as refusal:
        build(**typed)
    assert refusal.value.field == field


def test_the_limits_themselves_are_allowed():
    spec = build(name="x" * 200, command="x" * 65536, data=nested(32))
    assert from_fields(to_fields(spec)) == spec


def test_values_as_people_type_them():
    typed = build(name=" job ", command="a\r\nb", overlap="Queue", log="No", zone="europe/rome")
    assert typed == build(command="a\nb", overlap="queue", log=False, zone="Europe/Rome")


def test_a_new_schedule_takes_after_its_maker_and_an_edit_does_not():
    spec = build(env_file="conf/.env")
    job = spec.job
    assert (job.cwd, job.path, job.lang, job.env_file) == ("/srv", "/bin", "C", "/srv/conf/.env")
    assert build_spec({"retries": 1}, START, Origin("/tmp", "/opt"), spec).job == job


def test_an_edit_adds_to_data_and_variables_and_clears_what_is_blank():
    base = build(data={"a": 1}, var=["A=1", "B=2"], timeout="5m", pool="disk")
    spec = build(base, set=["b=2"], var=["C=3=3"], unset_var=["A"], timeout="none", pool="")
    assert (spec.data, spec.job.var) == ({"a": 1, "b": "2"}, {"B": "2", "C": "3=3"})
    assert (spec.policy.timeout, spec.policy.pool) == (None, None)


def test_secrets_are_masked_and_a_changed_one_still_shows():
    before = to_fields(build(var=["TOKEN=old"], command="curl https://me:p@ss@example.org/a@b"))
    assert masked(before)["command"] == "curl https://***@example.org/a@b"
    after = before | {"var": {"TOKEN": "new"}}
    assert differences(before, after) == [("var", {"TOKEN": "***"}, {"TOKEN": "***"})]
