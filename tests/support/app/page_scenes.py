"""What the pages' tests add to the seeded store."""

from dataclasses import replace
from datetime import timedelta

from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.team.host import Host
from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule
from scheduler_tui.workspace.team.environments import add_environment
from tests.support.app.seeded import ORIGIN
from tests.support.flows import deploy

DIGEST = """
name = "digest"
description = "Fetch the figures and post them on"
operation = "report"

[inputs.region]
type = "text"
default = "north"

[[steps]]
name = "fetch"
run = ["echo", "figures of {region}"]

[[steps]]
name = "settle"
wait_for = "%s"

[[steps]]
name = "post"
run = "echo posted"
"""


def latest_run(ws, name):
    schedule = ws.store.schedules.named(name)
    return ws.store.runs.find(RunFilter(schedule_id=schedule.id), 1)[0]


def add_flows(ws):
    add_environment(ws, "staging")
    deploy(ws, DIGEST % "1h")
    deploy(ws, DIGEST % "1h", "staging")
    deploy(ws, DIGEST % "2h", "staging")


def add_silent_host(ws, name="web-2"):
    seen = ws.now() - timedelta(minutes=7)
    host = Host(name=name, boot_id="boot", mode="daemon", pid=644, started_at=seen, seen_at=seen)
    with ws.transaction():
        return ws.store.hosts.add(replace(host, labels=("eu", "batch")))


def add_url_rule(ws):
    typed = {"on": "failed,lost", "url": "json://user:secret@alerts.example.org/hook"}
    return add_rule(ws, draft_rule(ws, typed, ORIGIN))
