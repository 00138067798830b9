"""The audit of triggers: each file, and each fan-in whose senders succeeded, has one run."""

from collections import Counter


def owed_runs(schedules, runs, inbox):
    """For each file and fan-in: how many runs it should have, and how many it has."""
    succeeded = {run.name for run in runs if run.state == "succeeded"}
    made = Counter(run.spec.data.get("file", run.name) for run in runs if run.cause == "schedule")
    for path in map(str, inbox.glob("*")):
        yield "files", path, 1, made[path]
    for each in schedules:
        if senders := each.spec.when.after_success:
            yield "fan-ins", each.name, int(succeeded.issuperset(senders)), made[each.name]
