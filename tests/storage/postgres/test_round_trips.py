"""A pass costs the same few round trips, however much it has to do."""

from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.support.alerts import rule
from tests.support.flows import deploy, flow_of_steps
from tests.support.passes import DryHost
from tests.support.storage.relay import Relay

pytestmark = pytest.mark.databases("postgres")

RUN, WAIT = 'run = "true"', 'wait_for = "10s"'
MESSAGE = {"url": "http://127.0.0.1:9/never-sent"}
# Each case: the settings of every schedule, its rule for a success, and the most round trips.
CASES = {
    "commands": ({}, None, 4),
    "no log": ({"log": False}, None, 5),
    "queue": ({"overlap": "queue"}, None, 4),
    "replace": ({"overlap": "replace"}, None, 5),
    "one pool": ({"pool": "p"}, None, 5),
    "a pool each": ({"pool": "{name}"}, None, 4),
    "message": ({}, MESSAGE, 4),
    "rule's command": ({}, {"command": "true"}, 5),
    "rule's schedule": ({}, {"run": "after-{name}"}, 6),
    # A flow's deployment, its version and the environments are read when first needed.
    "flow": ({"flow": "f"}, None, 7),
    "flow in a queue": ({"flow": "f", "overlap": "queue"}, None, 7),
    "flow with a message": ({"flow": "f"}, MESSAGE, 7),
    "flow with a rule's command": ({"flow": "f"}, {"command": "true"}, 7),
}


def filled(typed, name):
    return {
        field: value.format(name=name) if isinstance(value, str) else value
        for field, value in typed.items()
    }


def add_schedules(bench, count, typed, on_success):
    deploy(bench.ws, flow_of_steps(RUN, RUN, WAIT))
    with bench.ws.transaction():
        for name in (f"job{number}" for number in range(count)):
            bench.add(name, every="1m", **filled(typed, name))
            if on_success and "run" in on_success:
                bench.add(f"after-{name}", every="1d")
                rule(bench, on="succeeded", schedule=f"after-{name}", command="true")
            if on_success:
                rule(bench, on="succeeded", schedule=name, **filled(on_success, name))


def end_with_output(host):
    for attempt in host.open.values():
        output = Path(host.ws.spool.output_path(attempt.id))
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text("done\n")
    host.end(output_bytes=5)


@pytest.mark.parametrize("count", [1, 64])
@pytest.mark.parametrize("case", CASES)
def test_round_trips_do_not_grow_with_the_work(bench, store_location, tmp_path, clock, case, count):
    """The schedules fire, fire again beside their jobs, and then all that runs ends."""
    typed, on_success, most = CASES[case]
    add_schedules(bench, count, typed, on_success)
    host, trips = DryHost(store_location, tmp_path, clock, "here", most_running=128), []
    channel = host.ws.store.database._channel
    with closing(host.ws):
        for seconds in (60, 60, 10, 10, 10, 10, 10):
            clock.advance(seconds=seconds)
            if seconds == 10:
                end_with_output(host)
            while host.look():
                # As in the middle of a burst.
                host.passes._batch = 64
                # A relay would count a long pipeline twice if an answer overtook its end.
                with patch.object(channel, "linked", wraps=channel.linked) as exchanges:
                    host.make_pass()
                trips.append(exchanges.call_count)
    assert "succeeded" in bench.states("job0") or typed.get("overlap") == "replace"
    assert max(trips) <= most, trips


def test_a_pass_is_four_round_trips_on_the_wire(bench, postgres, store_location, tmp_path, clock):
    bench.add(every="1m")
    with Relay(postgres, milliseconds=50) as relay:
        host = DryHost(relay.url(store_location), tmp_path, clock, "here")
        clock.advance(minutes=1)
        before = relay.round_trips()
        with closing(host.ws):
            assert len(host.make_pass()) == 1
            assert relay.round_trips() - before == 4
