"""Flows for the believable store: one that is scheduled in two environments, and one that waits."""

from dataclasses import replace

from scheduler_tui.model.run import RunFilter
from scheduler_tui.workspace.team.environments import add_environment
from tests.support.app.seeded import add, seed
from tests.support.flows import deploy

DIGEST = """
name = "digest"
operation = "report"

[inputs.region]
type = "text"
required = {required}

[[steps]]
run = ["send-digest"]
"""
FOLLOW_UP = """
name = "follow-up"
operation = "notify"

[[steps]]
run = ["confirm-booking"]

[[steps]]
name = "day-after"
wait_for = "24h"

[[steps]]
run = ["send-survey"]
"""


def seed_with_flows(ws, clock):
    seed(ws, clock)
    add_environment(ws, "prod")
    work = {"flow": "digest", "env": "prod"}
    deploy(ws, DIGEST.format(required="false"), "prod")
    add(ws, "daily-eu", cron="30 7 * * *", data={"region": "eu"}, **work)
    add(ws, "weekly", cron="0 9 * * 1,3,5", **work)
    deploy(ws, DIGEST.format(required="true"), "prod")

    deploy(ws, FOLLOW_UP)
    (waiting,) = ws.store.runs.find(RunFilter(states=("waiting",)))
    spec = replace(waiting.spec, command=None, flow="follow-up")
    with ws.transaction():
        ws.store.runs.update(waiting, spec=spec, version=1, step=1)
