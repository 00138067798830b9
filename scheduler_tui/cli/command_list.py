"""Every command, and the module that holds it. Only the one that is asked for is imported."""

from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    module: str
    summary: str


SECTIONS: dict[str, list[Entry]] = {
    "Schedules": [
        Entry("add", "schedules.edits", "Schedule a command or a flow, once or on a repeat"),
        Entry("list", "schedules.list", "List schedules"),
        Entry("show", "schedules.show", "Show one schedule in full"),
        Entry("edit", "schedules.edit", "Change schedules"),
        Entry("duplicate", "schedules.edits", "Copy a schedule under a new name"),
        Entry("on", "schedules.enable", "Turn schedules on, or end their pauses"),
        Entry("off", "schedules.enable", "Turn schedules off"),
        Entry("pause", "schedules.pause", "Pause schedules, or open a maintenance window"),
        Entry("skip", "schedules.pause", "Skip one coming run"),
        Entry("delete", "schedules.enable", "Delete schedules"),
        Entry("remind", "schedules.edits", "Book a reminder from inside a job"),
    ],
    "Looking ahead and back": [
        Entry(
            "preview", "schedules.forecast", "Show when a schedule, saved or not, would run next"
        ),
        Entry("upcoming", "schedules.forecast", "Show everything that will run in the coming days"),
        Entry("quiet", "schedules.quiet", "Find the quietest times in the coming week"),
        Entry("why", "runs.why", "Say why a schedule did or did not run"),
        Entry("history", "schedules.history", "Show who changed what"),
        Entry("restore", "schedules.history", "Go back to the settings of an earlier change"),
        Entry("undo", "schedules.history", "Take back your latest change"),
    ],
    "Runs": [
        Entry("run", "runs.run", "Run a schedule now"),
        Entry("runs", "runs.list", "List runs"),
        Entry("logs", "runs.logs", "Print a run's output"),
        Entry("search", "runs.search", "Find a text in all kept output"),
        Entry("stop", "runs.stop", "Stop a run"),
        Entry("resume", "runs.run", "Let a waiting run go on now"),
        Entry("approve", "runs.approvals", "Answer yes to a flow's question"),
        Entry("reject", "runs.approvals", "Answer no to a flow's question"),
        Entry("retry", "runs.run", "Run a failed run again"),
        Entry("backfill", "runs.run", "Run a schedule for times that have passed"),
        Entry("hook", "schedules.hook", "Make tokens that start a schedule over HTTP"),
    ],
    "Failures and alerts": [
        Entry("inbox", "runs.inbox", "List, resubmit or dismiss failed runs"),
        Entry("health", "runs.health", "Find schedules that are flaky, slowing or overlapping"),
        Entry("events", "runs.events", "List failures, missed runs and other events"),
        Entry("notify", "admin.notify", "Set rules that send alerts or start work on events"),
    ],
    "The loop": [
        Entry(
            "status", "admin.status", "Say whether the loop is running, and what needs attention"
        ),
        Entry("daemon", "admin.daemon", "Run the loop that starts jobs"),
        Entry("service", "admin.service", "Keep the daemon running, with systemd or launchd"),
        Entry("tick", "admin.tick", "Run everything that is due now, then exit"),
        Entry("serve", "admin.serve", "Answer hooks, /metrics and /healthz over HTTP"),
    ],
    "Files and flows": [
        Entry("scan", "imports.scan", "List the jobs of cron, anacron, at and systemd timers"),
        Entry("import", "imports.family", "Bring jobs in from cron, anacron, at or timers"),
        Entry(
            "export", "schedules.export", "Print the schedules as a file, or hand jobs back to cron"
        ),
        Entry("run-unit", "imports.run_unit", "Run a systemd unit as a job"),
        Entry("apply", "schedules.apply", "Make schedules and flows agree with files"),
        Entry("schema", "schedules.apply", "Print the JSON Schema of schedule files"),
        Entry("flow", "schedules.flow", "Deploy, test and look at flows"),
        Entry("env", "team.environments", "Add environments, and turn them off and on"),
    ],
    "Teams": [
        Entry("team", "team.people", "Share this store with a team, and enforce its roles"),
        Entry("user", "team.people", "Add, change, disable and list the team's people"),
        Entry("chown", "team.people", "Give schedules to another person"),
        Entry("host", "team.hosts", "List, drain or retire hosts"),
    ],
    "Settings and upkeep": [
        Entry("doctor", "admin.doctor", "Check that everything is ready to run unattended"),
        Entry("metrics", "admin.metrics", "Print metrics for Prometheus"),
        Entry("prune", "admin.upkeep", "Remove old runs and events"),
        Entry("backup", "admin.upkeep", "Copy the store to a file"),
        Entry("store", "admin.store_review", "Move the store, or start using a backup"),
        Entry("pool", "team.pools", "Limit how many runs execute at once, across schedules"),
        Entry("config", "admin.config", "Read and change settings"),
        Entry("demo", "demo.command", "Try the app on a throwaway store"),
    ],
}

CATALOG = {entry.name: entry for entries in SECTIONS.values() for entry in entries}

# What `scheduler --help` shows. `scheduler help` shows all.
EVERYDAY = {
    "Schedules": [
        ("add", CATALOG["add"].summary),
        ("list, show", "List schedules, or show one in full"),
        ("edit, delete", "Change or delete schedules"),
        ("on, off", "Turn schedules on or off"),
    ],
    "Runs": [
        ("run, stop", "Run a schedule now, or stop a run"),
        ("runs, logs", "List runs, or print a run's output"),
        ("why", CATALOG["why"].summary),
        ("status", CATALOG["status"].summary),
    ],
}

# The commands that may be the first on a new store. Any other would find nothing in it.
FOUNDING = frozenset(
    {"add", "remind", "apply", "import crontab", "flow deploy", "flow test", "notify add"}
    | {"import all", "import anacrontab", "import at", "import timer"}
    | {"env add", "pool set", "team init", "daemon", "tick", "service install", "service remove"}
)
