"""A light, steady use of every feature: what is set up once, and what a person does each round."""

import json
import urllib.request
from collections import defaultdict

from tests.support.samples.graphs import ETL, NOTIFY

_VISIT = """
name = "visit"

[[steps]]
http = {{ method = "GET", url = "{web}/step" }}
save_as = "answer"

[[steps]]
wait_for = "5s"

[[steps]]
remind = {{ in = "10s", flow = "notify" }}
"""
_APPLIED = """
source = "soak"

[[schedules]]
name = "applied"
command = "echo round {number}"
every = "15s"
"""
_FAILS_ONCE = "--command 'test $SCHEDULER_ATTEMPT = 2'"
_LIMITS = "--nice 5 --ok-exit 3 --rerunnable"
# Each schedule's flags, and a state in which one of its runs must be seen.
SCHEDULES = {
    "steady": ("--every 2s --tag light -- seq 200", "succeeded"),
    "by-cron": ("--cron '* * * * *' --jitter 5s -- date", "succeeded"),
    "unlogged": ("--every 5s --no-log -- true", "succeeded"),
    "retried": (f"--every 15s --retries 1 --retry-delay 1s {_FAILS_ONCE}", "succeeded"),
    "fails": ("--every 20s --command 'echo broke at $(date) >&2; exit 3'", "failed"),
    "hangs": ("--every 20s --timeout 1s -- sleep 60", "timed_out"),
    "overlaps": ("--every 5s --overlap skip -- sleep 7", "skipped"),
    "pooled": ("--every 10s --pool one -- sleep 2", "succeeded"),
    "pooled-too": ("--every 10s --pool one -- sleep 2", "succeeded"),
    "limited": (f"--every 15s {_LIMITS} --command 'exit 3'", "succeeded"),
    "secret": ("--every 10s --env-command 'echo A_TOKEN=hush-$$-hush' -- env", "succeeded"),
    "follows": ("--after-success pooled --after-success retried -- true", "succeeded"),
    "on-file": ("--on-file 'inbox/*' --settle 1s --command 'rm \"$DATA_file\"'", "succeeded"),
    "hooked": ("--manual -- echo hooked", "succeeded"),
    "by-rule": ("--manual -- echo by rule", "succeeded"),
    "stopped": ("--manual -- sleep 60", "cancelled"),
    "paused": ("--every 5s -- true", "succeeded"),
    "remote": ("--every 5s --via ssh://far --via-option config=ssh_config -- seq 50", "succeeded"),
    "etl": ("--every 30s --flow etl", "succeeded"),
    "visit": ("--every 30s --flow visit", "succeeded"),
}
_LISTINGS = ["list", "status", "upcoming --days 1 -n 20", "events", "history -n 20", "health"]
_LISTINGS += ["inbox --group", "why steady", "show etl", "pool list", "host list", "search broke"]


class Mix:
    def __init__(self, cli, work, web, sshd):
        """Commands are typed in `work`. `web` is where messages and requests go."""
        self._cli, self._work, self._web = cli, work, web
        self._seen = defaultdict(set)
        (work / "inbox").mkdir()
        (work / "ssh_config").symlink_to(sshd.config)
        for text in (NOTIFY, ETL, _VISIT.format(web=web.url)):
            (work / "flow.toml").write_text(text)
            cli("flow deploy flow.toml")
        cli("pool set one 1")
        for name, (flags, _) in SCHEDULES.items():
            cli(f"add {name} {flags}")
        cli(f"notify add --on timed_out --one-by-one --url {web.url}/message")
        cli("notify add --on failed --schedule fails --run by-rule")
        cli("search --index")
        self._token = cli.json("hook add hooked")["token"]

    def round(self, number, server_url):
        cli = self._cli
        cli(f"add once-{number} --in 3s -- echo once")
        (self._work / "inbox" / str(number)).write_text("arrived")
        self._call(server_url, number)
        cli("apply -", stdin=_APPLIED.format(number=number))
        cli(f"edit steady --description 'round {number}'")
        cli("pause paused --for 10s")
        cli("notify mute fails --for 10s")
        for run in cli.json("runs -n 200"):
            self._seen[run["schedule"]].add(run["state"])
            if (run["schedule"], run["state"]) == ("stopped", "running"):
                cli("stop", run["id"])
        for run in cli.json("runs etl --state waiting"):
            if cli.json("flow steps", run["id"])["questions"]:
                cli("approve", run["id"], "--set", 'tables=["orders"]')
        cli("run stopped")
        for line in _LISTINGS:
            # Some answer with 1, as `health` does about a schedule that always fails.
            assert cli(line, code=None).code in (0, 1), line
        cli("inbox dismiss --all --yes")

    def never_seen(self):
        """A feature that did not run cannot have leaked."""
        states = {name: state for name, (_, state) in SCHEDULES.items()}
        states |= dict.fromkeys(("once-0", "applied"), "succeeded")
        runs = [
            f"{name} {state}" for name, state in states.items() if state not in self._seen[name]
        ]
        return runs + sorted({"/step", "/message"} - {each.path for each in self._web.seen})

    def _call(self, server_url, number):
        headers = {"Authorization": f"Bearer {self._token}", "Idempotency-Key": f"key-{number}"}
        body = json.dumps({"round": number}).encode()
        hook = urllib.request.Request(f"{server_url}/hooks/hooked", body, headers)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for request in (hook, f"{server_url}/metrics", f"{server_url}/healthz"):
            direct.open(request, timeout=60).close()
