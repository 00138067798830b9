import subprocess

import pytest
from hypothesis import HealthCheck, given, settings

from scheduler_tui.formats.add_line import add_line
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.workspace.schedules.enable import delete_schedule
from tests.support.samples.specs import typed_schedules


def words_of(line):
    """As a real shell splits it."""
    script = f"scheduler() {{ printf '%s\\0' \"$@\"; }}; {line}"
    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    return printed.decode().split("\0")[:-1]


@pytest.mark.databases("sqlite")
@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(typed=typed_schedules)
def test_the_command_makes_an_equal_schedule(ws, clock, cli, typed):
    spec = build_spec(typed, ws.now(), Origin("/srv", "/opt/bin", "C"))
    clock.advance(seconds=1)
    line = add_line(spec, Origin.here(), ws.now(), off=True)
    assert line.isprintable()
    broken = add_line(spec, Origin.here(), ws.now(), off=True, width=40)
    assert "\n" in broken
    assert words_of(broken) == words_of(line)
    cli("", *words_of(line))
    saved = ws.store.schedules.named(spec.name)
    assert (saved.spec, saved.off) == (spec, True)
    delete_schedule(ws, saved.id)


def test_what_the_command_would_take_anyway_is_left_out(clock):
    origin = Origin("/srv", "/opt/bin", "C")
    for rule, flags in (({"now": True}, "--now"), ({"every": "5m"}, "--every 5m")):
        typed = {"name": "job", "command": "date", "zone": "UTC", **rule}
        line = add_line(build_spec(typed, clock.now, origin), origin, clock.now)
        assert line == f"scheduler add job --command date {flags} --zone UTC --cwd /srv"
