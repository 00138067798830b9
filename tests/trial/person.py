"""Somebody who changes things at random all through the trial, with the real commands."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from scheduler_tui.errors import BadInput, Conflict, NotFound, StoreUnavailable
from tests.trial.changes import Change
from tests.trial.workload import REPEATS, RESIZED, SWITCHED

_ONE_TIME = ("plain-", "slow-", "pooled-", "flow-", "graph-")
PAUSE_SECONDS = 3


class Person:
    """Works inside a `with`. `changes` holds what was asked for, apart from what was refused."""

    def __init__(self, command, random):
        self.changes = []
        # Commands that crashed, or gave an exit code that nothing explains.
        self.mishaps = []
        self._command = command
        self._random = random
        self._retried = set()
        self._leaving = threading.Event()

    def __enter__(self):
        self._thread = ThreadPoolExecutor(1)
        self._work = self._thread.submit(self._keep_changing)
        return self

    def __exit__(self, *failure):
        self._leaving.set()
        self._thread.shutdown()
        self._work.result()

    def _keep_changing(self):
        """Each kind comes at least once, however short the trial."""
        kinds = [self._edit, self._switch, self._pause, self._run]
        kinds += [self._stop, self._retry, self._resize, self._delete]
        while not self._leaving.is_set():
            for change in self._random.sample(kinds, len(kinds)):
                change()
                self._leaving.wait(self._random.uniform(0, 0.4))

    def _edit(self):
        name, text = self._random.choice(REPEATS), f"edit {len(self.changes)}"
        self._ask("edit", name, "--description", text, value=text)

    def _switch(self):
        name = self._random.choice(SWITCHED)
        self._ask("off", name)
        self._leaving.wait(self._random.uniform(0, 2.5))
        self._ask("on", name)

    def _pause(self):
        name = self._random.choice(SWITCHED)
        self._ask("pause", name, "--for", f"{PAUSE_SECONDS}s", value=PAUSE_SECONDS)

    def _run(self):
        self._ask("run", self._random.choice(REPEATS))

    def _stop(self):
        for run in self._some_runs("queued,running,waiting", (*_ONE_TIME, *SWITCHED)):
            if self._ask("stop", run["id"], "--yes"):
                return

    def _retry(self):
        """Once for each run, and never a retry, so that the audit can tell whose work is whose."""
        state = self._random.choice(["cancelled,lost", "failed,cancelled,lost"])
        for run in self._some_runs(state, (*_ONE_TIME, *REPEATS)):
            if run["cause"] != "retry" and run["id"] not in self._retried:
                self._retried.add(run["id"])
                self._ask("retry", run["id"])
                return

    def _resize(self):
        size = self._random.randint(1, 3)
        self._ask("pool set", RESIZED, str(size), value=size)

    def _delete(self):
        for run in self._some_runs("queued,running,waiting", _ONE_TIME):
            if self._ask("delete", run["schedule"], "--yes"):
                return

    def _some_runs(self, states, names):
        listing = self._answer("runs", "--state", states, "--limit", "50", "--json")
        runs = [] if listing.returncode else json.loads(listing.stdout)
        runs = [run for run in runs if run["schedule"].startswith(names)]
        return self._random.sample(runs, min(3, len(runs)))

    def _ask(self, verb, subject, *options, value=None):
        """Returns whether it may have been done."""
        began = datetime.now(UTC)
        done = self._answer(*verb.split(), str(subject), *options)
        if _was_refused(done):
            return False
        ended, confirmed = datetime.now(UTC), not done.returncode
        self.changes.append(Change(verb, subject, began, ended, confirmed, value))
        return True

    def _answer(self, *arguments):
        done = self._command(*arguments)
        explained = done.returncode in (0, StoreUnavailable.exit_code) or _was_refused(done)
        if not explained or "Traceback" in done.stderr:
            self.mishaps.append(f"{arguments} exited with {done.returncode}: {done.stderr}")
        return done


def _was_refused(done):
    """A short pause can be over before an outage lets it be saved."""
    too_late = done.returncode == BadInput.exit_code and "must be in the future" in done.stderr
    return too_late or done.returncode in (NotFound.exit_code, Conflict.exit_code)
