"""Holds every record in the store against what the jobs themselves wrote."""

from collections import Counter, defaultdict
from datetime import timedelta

from scheduler_tui.model.backlog import INSTANT
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.instants import format_instant
from scheduler_tui.workspace.output import output_tail

FAULTS = ("lost", "doubled", "wrong result", "forbidden overlap")


class Audit:
    def __init__(self, ws, ledger, killed_keepers=(), full_disks=()):
        self.faults = {kind: [] for kind in FAULTS}
        self.tally = Counter()
        self._ws = ws
        self._killed = killed_keepers
        self._full_disks = full_disks
        self._lines = [line.split() for line in ledger.read_text().splitlines()]
        self._written = defaultdict(list)
        for name, planned, *what in self._lines:
            self._written[name, planned].append(tuple(what))
        runs_of = defaultdict(list)
        for run in ws.store.runs.each(RunFilter()):
            runs_of[run.schedule_id].append(run)
            self._check_run(run)
        for schedule in ws.store.schedules.each(ScheduleFilter()):
            self._check_occurrences(schedule, runs_of[schedule.id])
        self.faults["lost"] += [f"{key} ran with no record" for key in self._written]
        self._check_overlap()

    def _check_run(self, run):
        written = self._written.pop((run.name, format_instant(run.planned_at)), [])
        self.tally["runs"] += 1
        self.tally["jobs"] += sum(verb != "leave" for verb, _ in written)
        about = f"run {run.id} of {run.name} ({run.state}, {run.exit_code}, {run.error}): {written}"
        marks = Counter(verb if verb == "exit" else (verb, word) for verb, word in written)
        if max(marks.values(), default=0) > 1:
            self.faults["doubled"].append(about)
        elif run.state == "lost":
            excused = self._ws.store.attempts.of_run(run.id)[-1].keeper in self._killed
            self.tally["marked lost with their keeper"] += excused
            if not excused:
                self.faults["lost"].append(about)
        elif run.state in ("skipped", "missed", "cancelled"):
            if written:
                self.faults["wrong result"].append(about)
            elif not self._may_pass_over(run):
                self.faults["lost"].append(about)
        elif not run.ended or not written:
            self.faults["lost"].append(about)
        elif not self._is_right(run, written):
            self.faults["wrong result"].append(about)
        if run.spec.flow == "journey" and run.state == "succeeded":
            self.tally["flows"] += 1
            booked = self._ws.store.schedules.count(ScheduleFilter(booked_by=run.id))
            if booked != 1:
                self.faults["doubled" if booked else "lost"].append(f"the reminder of {about}")

    def _may_pass_over(self, run):
        """Repeats are turned off at the end, and those that skip or miss may."""
        strict = run.name == "each-second" and "changed it" not in run.error
        return run.spec.when.kind != "once" and (run.state == "cancelled" or not strict)

    def _is_right(self, run, written):
        if written[0][0] == "exit":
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
        return run.state == "succeeded" and written == expected

    def _check_occurrences(self, schedule, runs):
        when, second = schedule.spec.when, timedelta(seconds=1)
        expected = {when.at}
        if schedule.kind == "repeat":
            count = (schedule.fired_through - when.anchor + INSTANT) // second
            expected = {when.anchor + second * number for number in range(1, count + 1)}
        recorded = Counter(
            run.planned_at + second * number
            for run in runs
            for number in range(run.missed_count or 1)
        )
        for planned in expected - recorded.keys():
            self.faults["lost"].append(f"{schedule.name} has no record of {planned}")
        for planned, count in recorded.items():
            if count > 1 or planned not in expected:
                self.faults["doubled"].append(f"{schedule.name} has {count} records of {planned}")

    def _check_overlap(self):
        left = {(name, planned) for name, planned, verb, _ in self._lines if verb == "leave"}
        inside = {}
        for name, planned, verb, key in self._lines:
            if verb == "enter" and (name, planned) in left:
                if other := inside.get(key):
                    self.faults["forbidden overlap"].append(f"{name} {planned} beside {other}")
                inside[key] = (name, planned)
            elif verb == "leave" and inside.get(key) == (name, planned):
                del inside[key]
