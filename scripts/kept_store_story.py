"""Three hours in the life of a store, which leave in it one of everything that it can hold."""

import os
import signal

from scheduler_tui.keeper.journal import Journal
from scripts.kept_store_story_2 import leave_a_request, use_what_0_2_added
from tests.support.flows import deploy
from tests.support.keeper import eventually
from tests.support.release.kept_store import LEFT_AT

_REMIND = """
name = "remind"

[[steps]]
run = ["echo", "See you soon, {who}"]
"""
_VISIT = """
name = "visit"
description = "Confirm a visit, and ask how it went"
operation = "notify"

[inputs.who]
required = true

[inputs.region]
default = "nowhere"

[[steps]]
name = "confirm"
run = ["echo", "Confirmed for {who} in {region}"]

[[steps]]
remind = { in = "1d", flow = "remind", data = { who = "{who}" } }

[[steps]]
name = "pause"
wait_for = "2d"

[[steps]]
name = "survey"
run = ["echo", "How was it, {who}?"]
"""
_DIGEST = """
name = "digest"

[[steps]]
run = "echo digest"

[[schedules]]
name = "nightly"
daily = "22:00"
zone = "UTC"
"""
_FILE = """
source = "web"

[[schedules]]
name = "applied"
command = "echo applied"
monthly = 15
time = "06:00"
zone = "UTC"
cwd = "/"

[[rules]]
on = ["clock_changed"]
mail = "ops@example.com"
"""
_COUNTER = (
    'n=$((${DATA_state_n:-0} + 1)); echo "count $n"; printf'
    """ '{"state": {"n": %d}, "counts": {"processed": %d}}' $n $n > "$SCHEDULER_OUTPUT\""""
)
_SCHEDULES = [
    "backup --daily 02:30 --zone Europe/Rome --description 'Nightly, off site' --pool disks"
    " --timeout 2h --retries 2 --retry-delay 5m --expect 30d --max-late 6h --missed all"
    " --overlap queue --var TOKEN=secret --stdin yes --command 'echo \"saved $TOKEN, città\"'",
    "report --cron '0 9 * * *' --cron '30 17 L * *' --weekdays --holidays IT --jitter 10m"
    ' --start 2027-04-01 --until 2027-12-31 --count 100 --data \'{"to": ["a", "b"]}\''
    " --data-expires 2028-01-01 --channel mail --no-log --destructive --shell /bin/bash"
    " --env-file /srv/report.env --user reports --host gpu -- echo report",
    "boot --cron @reboot -- echo booted",
    "later --at '2027-03-02 08:00' -- echo later",
    "weekly --weekly MON,WED --time 09:00 --off -- echo weekly",
    "paused --daily 13:00 -- echo paused",
    "gone --daily 01:00 -- echo gone",
    "strict --every 1h --missed skip -- echo strict",
    "fails --now --command 'echo broken >&2; exit 3'",
    "slow --now --timeout 1s -- sleep 60",
    "again --now --retries 1 --retry-delay 1d -- false",
    "busy --every 1h --overlap skip --retries 1 --retry-delay 1d -- false",
]


def tell(cli, bench, hook):
    cli("config set display_zone Europe/Rome")
    cli("config set keep_days 30")
    cli("pool set disks 2")
    # A second host, while there is nothing for it to run or send.
    cli("tick --host spare")
    _add_schedules(cli, hook)
    _add_flows(cli, bench.ws)
    cli("run backup")
    cli("run counter")
    bench.settle()
    _change_things(cli, bench.ws)
    bench.settle()
    _lose_a_run(cli, bench)
    use_what_0_2_added(cli, bench)
    bench.restart_loop()
    # An outage, after which some occurrences are missed.
    bench.clock.now = LEFT_AT.replace(hour=14, minute=30)
    bench.settle()
    bench.clock.now = LEFT_AT
    bench.settle()
    _stop_with_a_job_running(cli, bench)
    cli("run backup")
    leave_a_request(cli)


def _add_schedules(cli, hook):
    for line in _SCHEDULES:
        cli(f"add {line}")
    cli("add counter --every 1h --command", _COUNTER)
    cli("apply -", stdin=_FILE)
    cli("import crontab - --zone UTC", stdin="# rotate\n15 4 * * 0 echo rotated\n")
    cli(f"notify add --on failed --schedule fails --url {hook}/failed")
    cli("notify add --on timed_out --command 'echo too slow'")
    cli("notify add --on lost --after-failures 2 --run backup")


def _add_flows(cli, ws):
    cli("env add production --protected")
    cli("env add staging --var region=eu")
    cli("env off production --change-ref CHG-1 --reason 'not live yet'")
    for flow in (_REMIND, _VISIT, _DIGEST):
        deploy(ws, flow, "staging")
    cli("add visit-depot --flow visit --env staging --now --set who=depot")
    cli("add pinned --flow visit --env staging --pin 1 --start-step survey --in 7d --set who=shop")
    cli("add held --flow visit --env staging --monthly 1 --time 08:00 --set who=office")


def _change_things(cli, ws):
    deploy(ws, _VISIT + "\n[inputs.phone]\nrequired = true\n", "staging")
    cli("edit backup --daily 03:00 --change-ref CHG-2 --reason 'after the clocks change'")
    cli("skip backup")
    cli("pause paused --until 2027-03-10")
    cli("pause --all --from '2027-03-20 22:00' --for 2h --catch-up --change-ref CHG-3")
    cli("delete gone")
    cli("backfill applied --from 2027-02-01 --to 2027-02-28")
    cli("retry", cli.json("runs fails")[0]["id"])
    cli("stop", cli.json("run weekly")["id"])


def _lose_a_run(cli, bench):
    cli("add crashed --now -- sleep 60")
    bench.step_until(lambda: any(run.pid for run in bench.runs("crashed")))
    os.kill(bench.loop.keeper.pid, signal.SIGKILL)
    os.killpg(bench.runs("crashed")[0].pid, signal.SIGKILL)
    bench.settle()


def _stop_with_a_job_running(cli, bench):
    cli("add unharvested --now --command 'echo ended with no loop; exit 7'")
    bench.step()
    journal = Journal(bench.loop.folder.keepers, bench.loop.keeper.name)
    bench.restart_loop()
    eventually(lambda: not journal.keeper_alive())
