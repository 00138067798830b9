"""The demo's schedules. Their commands only print and sleep."""

from datetime import timedelta
from typing import Any

from scheduler_tui.formats.files.flow_file import parse_flow
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.timing.occurrences import last_between
from scheduler_tui.workspace.flows.deploys import deploy_flows
from scheduler_tui.workspace.runs.actions import backfill, run_now
from scheduler_tui.workspace.schedules.edits import add_schedule, edit_schedule
from scheduler_tui.workspace.schedules.enable import delete_schedule, skip_occurrence, turn_off
from scheduler_tui.workspace.team.environments import add_environment
from scheduler_tui.workspace.workspace import Workspace

_SCHEDULES: dict[str, dict[str, Any]] = {
    "backup": {
        "cron": "30 2 * * *",
        "description": "Nightly, off site",
        "command": 'echo "312 new files"; sleep 0.3; echo "snapshot $SCHEDULER_RUN_ID saved"',
    },
    "disk-check": {
        "cron": "* * * * *",
        "description": "Fails now and then",
        "command": 'used=$((70 + SCHEDULER_RUN_ID % 4 * 7)); echo "/var is $used% full";'
        " [ $used -lt 90 ]",
    },
    "heartbeat": {"every": "5s", "command": "date '+alive at %T'"},
    "invoices": {"cron": "0 6 1 * *", "command": "echo sent 214 invoices"},
    "old-export": {"cron": "0 1 * * *", "command": "echo exported"},
    "sales-report": {"cron": "0 9 * * 1-5", "command": "echo 1,204 orders, up 3%"},
    "sync-orders": {
        "every": "20s",
        "description": "Press l to watch it",
        "command": "for n in 1 2 3 4 5 6 7 8; do sleep 1;"
        r' printf "batch $n of 8: \033[32mok\033[0m\n"; done;'
        """ echo '{"counts": {"matched": 38, "processed": 38}}' > "$SCHEDULER_OUTPUT\"""",
    },
    "vacuum": {"cron": "0 3 * * 0", "command": "echo vacuumed 14 tables"},
    "reindex": {"at": "in 15 seconds", "command": "sleep 2; echo indexed 48,210 products"},
    "restart-db": {"at": "tomorrow 23:00", "command": "echo restarting, but not really"},
    "book-visit": {
        "every": "2m",
        "flow": "appointment",
        "env": "prod",
        "data": {"customer": "1042"},
    },
}
# How many of their past occurrences are run at once, to give them a history.
_PAST_RUNS = {"backup": 10, "disk-check": 10, "invoices": 3, "sales-report": 7, "vacuum": 4}

_FLOW = """
name = "appointment"
description = "Confirm a visit, remind the customer, and ask how it went"
operation = "notify"

[inputs.customer]
type = "text"
required = true

[[steps]]
name = "confirm"
run = ["echo", "confirmed the visit of customer {customer}"]

[[steps]]
remind = { in = "3m", flow = "send-reminder", data = { customer = "{customer}" } }

[[steps]]
name = "visit"
wait_for = "5m"

[[steps]]
name = "survey"
run = ["echo", "sent a survey to customer {customer}"]
"""
_REMINDER_FLOW = """
name = "send-reminder"
operation = "notify"

[[steps]]
run = ["echo", "reminded customer {customer}"]
"""


def seed(ws: Workspace, folder: str) -> None:
    origin = Origin(folder)
    with ws.transaction() as now:
        add_environment(ws, "prod")
        flows = [parse_flow(source, "demo", folder) for source in (_REMINDER_FLOW, _FLOW)]
        deploy_flows(ws, flows, "prod")
        for name, typed in _SCHEDULES.items():
            typed = {"name": name, "zone": ws.settings.shown_zone, **typed}
            schedule = add_schedule(ws, build_spec(typed, now, origin))
            if count := _PAST_RUNS.get(name):
                past = last_between(schedule.spec.when, now - timedelta(days=100), now, count)
                backfill(ws, name, past[0], now + INSTANT)
            elif schedule.spec.when.every:
                run_now(ws, name)
        edit_schedule(ws, "backup", {"timeout": "1h"}, origin)
        skip_occurrence(ws, "sales-report")
        turn_off(ws, "vacuum")
        delete_schedule(ws, "old-export")
