"""Places for messages to go: a real web server on loopback, and stand-ins for programs."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule


class Hook:
    """Answers with `status`. Under /silent it never answers; under /drip it never finishes."""

    def __init__(self):
        self.status = 200
        self.requests = []
        self.released = threading.Event()
        self.address = ""

    def url(self, path="/hook", scheme="http"):
        return f"{scheme}://{self.address}{path}"

    def bodies(self, path="/hook"):
        return [body for each, body in self.requests if each == path]


@contextmanager
def serving_hook():
    hook = Hook()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            hook.requests.append((self.path, json.loads(body or "null")))
            if self.path == "/silent":
                hook.released.wait()
            elif self.path == "/drip":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while not hook.released.wait(0.05):
                    self.wfile.write(b"x")
            else:
                self.send_response(hook.status)
                self.send_header("Content-Length", "0")
                self.end_headers()

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *arguments: None
        hook.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield hook
        finally:
            hook.released.set()
            server.shutdown()


def stand_in(monkeypatch, folder, name, script=""):
    """Puts a program first on the PATH. Each call adds a line to the file that is returned."""
    folder.mkdir(exist_ok=True)
    calls = folder / "calls"
    (folder / name).write_text(f'#!/bin/sh\necho "{name} $*" >> "{calls}"\n{script}\n')
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return calls


def end_runs_on_time(bench):
    """The keeper dates a run's end by the real clock; this puts it on the test's."""
    with bench.ws.transaction():
        for run in bench.runs(None):
            bench.ws.store.runs.update(run, finished_at=run.planned_at)


def rule(bench, **typed):
    return add_rule(bench.ws, draft_rule(bench.ws, typed, bench.origin))
