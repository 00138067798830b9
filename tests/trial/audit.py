"""Holds every record in the store against what the jobs wrote and what the person asked for."""

from collections import Counter, defaultdict
from datetime import timedelta
from itertools import groupby

from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.runs.output import output_tail
from tests.trial import graphs, reruns
from tests.trial.changes import NEVER, SLACK, Changes
from tests.trial.triggers import owed_runs
from tests.trial.workload import NEVER_SKIPPED

FAULTS = ("lost", "doubled", "wrong result", "forbidden overlap")


class Audit:
    def __init__(self, ws, ledger, killed_keepers=(), full_disks=(), changes=()):
        self.faults = {kind: [] for kind in FAULTS}
        self.tally = Counter()
        self._ws = ws
        self._killed = killed_keepers
        self._full_disks = full_disks
        self._changes = Changes(changes)
        self._runs = {run.id: run for run in ws.store.runs.each(RunFilter())}
        # A job is known by name and planned time, and by its id too where it may share those.
        by_id = {_job(run)[2] for run in self._runs.values()}
        self._lines = [
            ((name, planned, run_id if run_id in by_id else None), verb, word)
            for name, planned, run_id, verb, word in map(str.split, ledger.read_text().splitlines())
        ]
        self._written = defaultdict(list)
        for job, *what in self._lines:
            self._written[job].append(tuple(what))
        runs_of, self._retries_of = defaultdict(list), defaultdict(list)
        for run in self._runs.values():
            runs_of[run.schedule_id].append(run)
            if run.cause == "retry":
                self._retries_of[run.parent_run].append(run)
        self._run_of = {_job(run): run for run in self._runs.values()}
        self._graphs = graphs.GraphAudit(ws, ledger, killed_keepers)
        self._reruns = reruns.read_ledger(ledger)
        for run in self._runs.values():
            if run.spec.policy.rerunnable:
                self._check_rerunnable(run)
            else:
                (self._check_graph if run.spec.flow in graphs.FLOWS else self._check_run)(run)
            self._check_count("retry", run.id, len(self._retries_of[run.id]))
        schedules = ws.store.schedules.find(ScheduleFilter(deleted=None))
        for schedule in schedules:
            if schedule.spec.when.kind != "trigger":
                self._check_occurrences(schedule, runs_of[schedule.id])
            self._check_changes(schedule, runs_of[schedule.id])
        inbox = ledger.with_name("inbox")
        for kind, what, owed, made in owed_runs(schedules, self._runs.values(), inbox):
            self.tally[kind] += made
            if made != owed:
                self.faults["lost" if made < owed else "doubled"].append(f"{what} has {made} runs")
        unknown = self._written.keys() - self._run_of.keys()
        unknown |= {*self._graphs.written, *self._reruns} - self._runs.keys()
        self.faults["lost"] += [f"{job} ran with no record" for job in unknown]
        self._check_overlap()

    def _check_run(self, run):
        written = self._written.get(_job(run), [])
        self.tally["runs"] += 1
        self.tally["jobs"] += sum(verb != "leave" for verb, _ in written)
        if via := run.spec.job.via:
            self.tally[f"jobs via {via.partition(':')[0]}"] += bool(written)
        about = f"run {run.id} of {run.name} ({run.state}, {run.exit_code}, {run.error}): {written}"
        marks = Counter(verb if verb == "exit" else (verb, word) for verb, word in written)
        if max(marks.values(), default=0) > 1:
            self.faults["doubled"].append(about)
        elif run.state == "lost":
            last = self._ws.store.attempts.of_run(run.id)[-1]
            excused = last.keeper in self._killed and not last.via
            self.tally["marked lost with their keeper"] += excused
            if not excused:
                self.faults["lost"].append(about)
        elif run.state == "cancelled" and self._changes.asked("stop", run.id):
            self.tally["runs stopped"] += 1
        elif run.state in ("skipped", "missed", "cancelled"):
            if written:
                self.faults["wrong result"].append(about)
            elif not self._may_pass_over(run):
                self.faults["lost"].append(about)
        elif not run.ended or not (written or (run.spec.flow and run.cause == "retry")):
            self.faults["lost"].append(about)
        elif not self._is_right(run, written):
            self.faults["wrong result"].append(about)
        if run.spec.flow == "journey" and run.state == "succeeded":
            self.tally["flows"] += 1
            ids = (run.id, run.parent_run) if run.cause == "retry" else (run.id,)
            # The person may delete a reminder too. `_check_changes` holds that to what was asked.
            filters = (ScheduleFilter(booked_by=id, deleted=None) for id in ids)
            booked = sum(map(self._ws.store.schedules.count, filters))
            if booked != 1:
                self.faults["doubled" if booked else "lost"].append(f"the reminder of {about}")

    def _check_rerunnable(self, run):
        attempts, written = self._ws.store.attempts.of_run(run.id), self._reruns[run.id]
        self.tally.update({"runs": 1, "jobs": len(attempts)})
        self.tally["jobs run again on another host"] += len({each.host for each in attempts}) > 1
        for kind, words in reruns.faults_of(run, attempts, written):
            lines = [line for line, _ in groupby(written)]
            self.faults[kind].append(f"run {run.id} of {run.name}: {words}: {lines}")

    def _check_graph(self, run):
        written = self._graphs.written[run.id]
        self.tally.update({"runs": 1, "jobs": len(written)})
        self.tally["graphs"] += run.spec.flow == "graph" and run.state == "succeeded"
        self.tally["marked lost with their keeper"] += run.state == "lost" and not run.called_by
        stops = len(self._changes.asked("stop", run.id))
        is_dropped = run.state == "cancelled" and not stops and self._may_pass_over(run)
        for kind, words in () if is_dropped else self._graphs.faults_of(run, stops):
            self.faults[kind].append(f"run {run.id} of {run.name}: {words}: {written}")

    def _may_pass_over(self, run):
        """Turning off or deleting cancels what is queued, and repeats that skip or miss may."""
        if run.state == "cancelled":
            offs = self._changes.asked("off", run.name) if run.cause == "schedule" else []
            return any(
                change.began - SLACK <= run.finished_at <= change.ended + SLACK
                for change in offs + self._changes.asked("delete", run.name)
            )
        strict = run.name in NEVER_SKIPPED and "changed it" not in run.error
        return run.spec.when.kind == "every" and not strict

    def _is_right(self, run, written):
        if written and written[0][0] == "exit":
            code = int(written[0][1])
            whole = output_tail(self._ws, run.id) == run.name + "\n"
            no_room = any(a <= run.finished_at and run.started_at <= b for a, b in self._full_disks)
            self.tally["outputs that met a full disk"] += no_room and not whole
            ending = ("failed" if code else "succeeded", code)
            return (run.state, run.exit_code) == ending and (whole or no_room)
        if run.spec.flow == "journey":
            call = ["call"] if run.spec.data["call"] else []
            expected = [("step", word) for word in ("first", *call, "second", "third")]
        elif run.spec.flow:
            expected = [("step", "reminded")]
        else:
            expected = [(verb, run.spec.job.var["KEY"]) for verb in ("enter", "leave")]
        if run.spec.flow and run.cause == "retry":
            # It goes on from the step that was cut short, which may have written its line.
            before = self._written.get(_job(self._runs[run.parent_run]), [])
            return run.state == "succeeded" and expected in (
                before + written,
                before[:-1] + written,
            )
        return run.state == "succeeded" and written == expected

    def _check_occurrences(self, schedule, runs):
        name, when, second = schedule.name, schedule.spec.when, timedelta(seconds=1)
        if schedule.kind == "repeat":
            count = ((schedule.fired_through or when.anchor) - when.anchor + INSTANT) // second
            expected = {when.anchor + second * number for number in range(1, count + 1)}
        else:
            expected = set() if schedule.deleted_at and not schedule.fired_through else {when.at}
        recorded = Counter(
            run.planned_at + second * number
            for run in runs
            if run.cause not in ("manual", "retry")
            for number in range(run.missed_count or 1)
        )
        for planned in expected - recorded.keys():
            if not self._changes.may_be_idle(name, planned):
                self.faults["lost"].append(f"{name} has no record of {planned}")
        for planned, count in recorded.items():
            if count > 1 or planned not in expected:
                self.faults["doubled"].append(f"{name} has {count} records of {planned}")
            elif self._changes.must_be_idle(name, planned):
                self.faults["wrong result"].append(f"{name} fired at {planned}, off or paused")

    def _check_changes(self, schedule, runs):
        name, description = schedule.name, schedule.spec.description
        self._check_count("run", name, sum(run.cause == "manual" for run in runs))
        deleted = bool(schedule.deleted_at)
        if deleted not in (count > 0 for count in self._changes.count_range("delete", name)):
            self.faults["lost"].append(f"{name} is {'' if deleted else 'not '}deleted")
        if description not in self._changes.possible_values("edit", name, NEVER, ""):
            self.faults["lost"].append(f"an edit of {name}, which says {description!r}")

    def _check_count(self, verb, subject, count):
        possible = self._changes.count_range(verb, subject)
        if count not in possible:
            kind = "lost" if count < possible.start else "doubled"
            self.faults[kind].append(f"`{verb} {subject}` made {count} runs, not {list(possible)}")

    def _check_overlap(self):
        left = {job for job, verb, _ in self._lines if verb == "leave"}
        inside = defaultdict(set)
        for job, verb, key in self._lines:
            if verb == "leave":
                inside[key].discard(job)
            elif verb == "enter" and job in left:
                inside[key].add(job)
                if len(inside[key]) > 1:
                    self.tally["jobs that shared a pool"] += 1
                    if len(inside[key]) > self._room(key, inside[key]):
                        self.faults["forbidden overlap"].append(f"in {key}: {inside[key]}")

    def _room(self, key, jobs):
        """Shrinking a pool stops no job, so its size counts as it was when the last was claimed."""
        claims = [
            attempt.claimed_at
            for job in jobs & self._run_of.keys()
            for attempt in self._ws.store.attempts.of_run(self._run_of[job].id)
        ]
        return max(self._changes.possible_values("pool set", key, max(claims), 1)) if claims else 1


def _job(run):
    may_share = run.cause == "retry" or run.spec.when.on_file
    return run.name, format_instant(run.planned_at), str(run.id) if may_share else None
