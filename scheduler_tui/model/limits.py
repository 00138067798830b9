"""The fixed limits. Those that are settings are in `workspace.settings`."""

from datetime import timedelta

KIB = 1024
MIB = 1024 * KIB

NAME_LENGTH = 200
TEXT_BYTES = 64 * KIB
DATA_BYTES = MIB
DATA_DEPTH = 32
FILE_BYTES = 10 * MIB
SCHEDULE_FILE_BYTES = 1024 * MIB
CRON_EXPRESSIONS = 100
TAGS = 50
AFTER_SUCCESS = 100
WATCHED_FILES = 100_000
RETRIES = 1000
# The largest id, count or version that both databases hold.
LARGEST_NUMBER = 2**63 - 1

# Of `scheduler serve`.
HOOK_BURST = 100
HOOK_CALLS_A_SECOND = 10
CONNECTIONS = 512
REQUEST_SECONDS = 10

QUEUE_LENGTH = 1000
CATCH_UP_RUNS = 1000
PENDING_MESSAGES = 1000
LAST_RUNS_KEPT = 10
START_FAILURES = 10
# It may be the job that takes its hosts down.
RERUNS = 5
MISSED_AFTER = timedelta(seconds=60)
CLOCK_CORRECTION = timedelta(hours=3)
LONGEST_RETRY_DELAY = timedelta(days=1)
