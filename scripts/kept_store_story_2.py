"""The part of the kept store's story that holds what version 0.2 added."""

from scheduler_tui.engine.triggers.arrivals import record_found
from scheduler_tui.model.starts.triggers import Arrival
from tests.support.flows import deploy
from tests.support.release.kept_store import RUNNER, acting_as
from tests.support.samples.graphs import ETL, NOTIFY

_SCHEDULES = [
    "timer --calendar 'Mon..Fri *-06-* 09:00' --after-boot 5m --off"
    " --systemd-env /etc/default/timer --nice 10 --io idle --memory-max 500M --cpu-max 50%"
    " -- echo timer",
    "rested --every 30d --from-end --rerunnable --tag db --tag nightly -- echo rested",
    "remote --manual --off --via ssh://ops@web1.invalid --via-option jump=gate.invalid -- uptime",
    "extract --manual --ok-exit 3 --env-command 'echo KEY=sesame' --secret KEY"
    " --not-secret A_TOKEN --command 'echo \"with $KEY\"; exit 3'",
    "clean --manual -- echo cleaned",
    "load --after-success extract --after-success clean -- echo loaded",
    "ingest --on-file '/srv/drop/*.csv' --settle 30s --command 'echo \"took $DATA_file\"'",
    "twin --manual -- echo in default",
    "twin --manual --env staging -- echo in staging",
    "graph --manual --flow etl",
]


def use_what_0_2_added(cli, bench):
    for flow in (NOTIFY, ETL):
        deploy(bench.ws, flow)
    for line in _SCHEDULES:
        cli(f"add {line}")
    cli("edit rested timer --retries 1 --yes")
    cli("hook add clean")
    cli("notify add --on slow --of-env staging --tag db --one-by-one --mail ops@example.com")
    cli("notify mute rested --until 2027-04-01 --reason 'known to be slow'")
    # It is left with one of its two successes, and `graph` at its question.
    cli("run extract --key build-1")
    cli("run graph")
    ingest, now = bench.schedule("ingest"), bench.ws.now()
    file = Arrival(schedule_id=ingest.id, key="a", path="/srv/drop/a.csv", touched=1, found_at=now)
    with bench.ws.transaction():
        record_found(bench.ws, ingest, [file])
    bench.settle()
    cli("host drain spare")


def leave_a_request(cli):
    """No loop has answered it yet."""
    cli("team init")
    cli(f"user add {RUNNER} --role runner --schedule default/twin")
    with acting_as(RUNNER):
        cli("run default/twin", code=None)
