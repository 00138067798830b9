"""Every command, and the module that holds it. Only the one that is asked for is imported."""

from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    module: str
    summary: str


SECTIONS: dict[str, list[Entry]] = {
    "Schedules": [
        Entry("add", "saving", "Schedule a command or a flow, once or on a repeat"),
        Entry("list", "listing", "List schedules"),
        Entry("show", "showing", "Show one schedule in full"),
        Entry("edit", "saving", "Change a schedule"),
        Entry("duplicate", "saving", "Copy a schedule under a new name"),
        Entry("on", "switching", "Turn schedules on, or end their pauses"),
        Entry("off", "switching", "Turn schedules off"),
        Entry("pause", "pausing", "Pause schedules, or open a maintenance window"),
        Entry("skip", "pausing", "Skip one coming run"),
        Entry("delete", "switching", "Delete schedules"),
        Entry("remind", "saving", "Book a reminder from inside a job"),
    ],
    "Looking ahead and back": [
        Entry("preview", "forecast", "Show the next times of a schedule or a rule"),
        Entry("upcoming", "forecast", "Show all that will run in the next days"),
        Entry("why", "why", "Say why a schedule did or did not run"),
        Entry("history", "history", "Show who changed what"),
        Entry("restore", "history", "Go back to the settings of an earlier change"),
        Entry("undo", "history", "Take back your latest change"),
    ],
    "Runs": [
        Entry("run", "running", "Run a schedule now"),
        Entry("runs", "runs", "List runs"),
        Entry("logs", "logs", "Print a run's output"),
        Entry("stop", "running", "Stop a run"),
        Entry("resume", "running", "Cut a run's wait short"),
        Entry("retry", "running", "Run a failed run again"),
        Entry("backfill", "running", "Run past occurrences"),
    ],
    "Failures and alerts": [
        Entry("inbox", "inbox", "List, resubmit or dismiss failed runs"),
        Entry("events", "events", "List what has happened"),
        Entry("notify", "notify", "Send events to a URL, mail, a command or a schedule"),
    ],
    "The loop": [
        Entry("status", "status", "Say whether a loop runs, and what needs attention"),
        Entry("daemon", "daemon", "Run the loop that starts jobs"),
        Entry("service", "service", "Keep the daemon running, with systemd or launchd"),
        Entry("tick", "tick", "Run all that is due now, then exit"),
    ],
    "Files and flows": [
        Entry("import", "importing", "Bring a crontab's jobs in"),
        Entry("export", "exporting", "Print the schedules as a file, or hand jobs back to cron"),
        Entry("apply", "applying", "Make the schedules agree with a file"),
        Entry("schema", "applying", "Print the JSON Schema of that file"),
        Entry("flow", "flows", "Deploy, test and look at flows"),
        Entry("env", "environments", "Add environments, and turn them off and on"),
    ],
    "Teams": [
        Entry("team", "people", "Make this a team's store"),
        Entry("user", "people", "Add, change, disable and list the team's people"),
        Entry("chown", "people", "Give schedules to another person"),
        Entry("host", "hosts", "List hosts, or retire one"),
    ],
    "Settings and upkeep": [
        Entry("doctor", "doctor", "Check that all is set to run unattended"),
        Entry("metrics", "metrics", "Print metrics for Prometheus"),
        Entry("prune", "upkeep", "Remove old runs and events"),
        Entry("backup", "upkeep", "Copy the store to a file"),
        Entry("store", "store_review", "Put a backup to use, or move the store"),
        Entry("pool", "pools", "Limit how many runs share something"),
        Entry("config", "config", "Read and change settings"),
        Entry("demo", "demo", "Try the app on a throwaway store"),
    ],
}

CATALOG = {entry.name: entry for entries in SECTIONS.values() for entry in entries}

# The commands that may be the first on a new store. Any other would find nothing in it.
FOUNDING = frozenset(
    {"add", "remind", "apply", "import crontab", "flow deploy", "flow test", "notify add"}
    | {"env add", "pool set", "team init", "daemon", "tick", "service install", "service remove"}
)
