"""The trial's jobs. Each writes what it did to a ledger, which the scheduler never sees."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.workspace.schedules.edits import add_schedule
from scheduler_tui.workspace.schedules.enable import turn_off
from tests.trial import graphs, reruns
from tests.trial.changes import Change

# An occurrence is known by name and planned time, so one fired as two runs shows as doubled.
NOTE = 'echo "$SCHEDULER_NAME $SCHEDULER_PLANNED_AT $SCHEDULER_RUN_ID {}" >> "$LEDGER"'
# The code is the process's own choice, so a record can only be right by coming from it.
PLAIN = (
    f'code=$(($$ & 3)); {NOTE.format("exit $code")}; echo "$SCHEDULER_NAME"; sleep %s; exit $code'
)
SUCCEEDING = f'{NOTE.format("exit 0")}; echo "$SCHEDULER_NAME"'
EXCLUSIVE = f"{NOTE.format('enter $KEY')}; sleep %s; {NOTE.format('leave $KEY')}"

FLOW = f"""
name = "journey"
[inputs.url]
type = "text"
[inputs.call]
type = "boolean"
default = false
[[steps]]
run = '{NOTE.format("step first")}'
[[steps]]
remind = {{ in = "1s", flow = "reminded" }}
[[steps]]
if = {{ call = true }}
http = {{ method = "POST", url = "%s/{{schedule.name}}", body = "{{schedule.planned_at}}" }}
[[steps]]
wait_for = "1s"
[[steps]]
run = '{NOTE.format("step second")}'
[[steps]]
run = '{NOTE.format("step third")}'
"""
REMINDED = f"""
name = "reminded"
[[steps]]
run = '{NOTE.format("step reminded")}'
"""
NEVER_SKIPPED = ("each-second", "switched")
# Those that the person turns off and pauses.
SWITCHED = ("switched", "skipping", "queueing")
REPEATS = ("each-second", *SWITCHED)
RESIZED = "resized"
# Seconds after which a far side counts as unreachable.
SILENCE = 3


class Workload:
    def __init__(self, ws, folder, random, command, far_sides=()):
        self._far_sides = far_sides
        self.ws = ws
        self.ledger = folder / "ledger"
        self.ledger.touch()
        self.inbox = folder / "inbox"
        self.inbox.mkdir()
        self.added = 0
        self._origin = Origin(str(folder), "/usr/bin:/bin")
        self._random = random
        self._server = _ledger_server(self.ledger)
        address = f"http://127.0.0.1:{self._server.server_port}"
        for text in (REMINDED, FLOW % address, graphs.PART, graphs.GRAPH):
            (folder / "flow.toml").write_text(text)
            command("flow", "deploy", str(folder / "flow.toml")).check_returncode()

    def start_repeats(self):
        for name in NEVER_SKIPPED:
            self._add(name, every="1s", command=PLAIN % 0, missed="all", overlap="allow")
        self._add("skipping", key="skipping", every="1s", command=EXCLUSIVE % 1.2)
        self._add("queueing", key="queueing", every="1s", command=EXCLUSIVE % 0.3, overlap="queue")
        for overlap in ("skip", "allow"):
            files = {"on_file": f"inbox/*.{overlap}", "settle": "1s", "overlap": overlap}
            self._add(f"file-{overlap}", command=SUCCEEDING, **files)

    def stop_repeats(self):
        """Returns the changes that it made."""
        began = self.ws.now()
        for name in REPEATS:
            turn_off(self.ws, name)
        return [Change("off", name, began, self.ws.now()) for name in REPEATS]

    def burst(self, jobs):
        random = self._random
        with self.ws.transaction():
            for _ in range(jobs):
                self._add_once("plain", command=PLAIN % random.choice([0, 0, 0, 0.05, 0.4]))
            # Long enough for the person to stop it.
            self._add_once("slow", command=PLAIN % 2)
            self._add_once("pooled", key="one", pool="one", command=EXCLUSIVE % 0.01)
            for _ in range(random.choice([0, 0, 4])):
                self._add_once("pooled", key=RESIZED, pool=RESIZED, command=EXCLUSIVE % 0.05)
            # A call's line in the ledger names no run, so the person leaves those flows alone.
            call = random.random() < 0.05
            self._add_once("calling" if call else "flow", flow="journey", data={"call": call})
            senders = [self._add_once("sender", command=SUCCEEDING) for _ in range(2)]
            self._add(f"fan-in-{self.added}", after_success=senders, command=SUCCEEDING)
            self._add_once("graph", flow="graph")
            if self.ws.store.is_server:
                self._add_once("again", command=reruns.BRIEF, rerunnable=True)
            for far in self._far_sides:
                self._add_remote(far.fields(silence=f"{SILENCE}s"))
        graphs.approve_all(self.ws)
        (self.inbox / f"{self.added}.{random.choice(['skip', 'allow'])}").touch()

    @contextmanager
    def holding(self):
        """Gives a function that adds a re-runnable job, whose first attempt lasts till the end."""
        (hold := self.ledger.with_suffix(".hold")).touch()
        try:
            yield lambda: self._add_once("held", command=reruns.HELD, rerunnable=True)
        finally:
            hold.unlink()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _add_remote(self, fields):
        """A cluster takes far longer over a job than ssh does, so it gets fewer."""
        random, kind = self._random, fields["via"].partition(":")[0]
        for _ in range(2 if kind == "ssh" else random.choice([0, 1])):
            self._add_once(kind, command=PLAIN % random.choice([0, 0, 0.05, 0.4, 2]), **fields)
        if random.random() < 0.2:
            self._add_once(kind, key="far", pool="far", command=EXCLUSIVE % 0.05, **fields)

    def _add_once(self, kind, **typed):
        self.added += 1
        self._add(f"{kind}-{self.added}", now=True, **typed)
        return f"{kind}-{self.added}"

    def _add(self, name, key="", **typed):
        typed = {
            "name": name,
            "zone": "UTC",
            "var": {"LEDGER": str(self.ledger), "KEY": key},
            **typed,
        }
        # At one instant, or a repeat's first time could pass before it is stored.
        with self.ws.transaction() as now:
            add_schedule(self.ws, build_spec(typed, now, self._origin))


def _ledger_server(ledger):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            planned = self.rfile.read(int(self.headers["Content-Length"])).decode()
            with ledger.open("a") as file:
                file.write(f"{self.path[1:]} {planned} - step call\n")
            self.send_response(204)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
