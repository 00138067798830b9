"""One attempt has two records, its folder and Slurm's. This says what follows from both."""

import time

from scheduler_tui.executors.executor import Seen
from scheduler_tui.executors.folders.folders import Record
from scheduler_tui.executors.slurm.commands import Job
from scheduler_tui.executors.slurm.listing import Listing

_CAUSES = {
    "BOOT_FAIL": "its node did not boot",
    "CANCELLED": "it was cancelled in Slurm",
    "DEADLINE": "it missed its deadline in Slurm",
    "NODE_FAIL": "its node failed",
    "OUT_OF_MEMORY": "Slurm killed it for lack of memory",
    "PREEMPTED": "Slurm preempted it",
    "TIMEOUT": "Slurm ended it at its time limit",
}
_REQUEUED = "Slurm ended it to requeue it, and the same attempt never starts twice"
# Seconds for which an sbatch that gave no answer may still be on its way.
_TO_APPEAR = 5.0
# NFS may hide a new file for a minute. With the usual silence, this many of them cover that.
_SILENCES_OF_LAG = 4
# Those of a job that KILL or TERM has ended.
_KILLED = (137, 143)


class Attempt:
    def __init__(self, silence: float) -> None:
        # How far either record may be behind the other.
        self._lag = _SILENCES_OF_LAG * silence
        self._to_appear = min(_TO_APPEAR, silence)
        # As last heard of, even if Slurm has forgotten it since.
        self.job: Job | None = None
        self.refusal: str | None = None
        self.is_stopped = self.awaits_cancel = False
        self.record = Record("unclaimed")
        # What Slurm said before this time says nothing of the folder's present state.
        self.changed_at = time.monotonic()
        # When Slurm was first known to be done with it.
        self._left_at: float | None = None

    @property
    def needs_fence(self) -> bool:
        is_due = self.job or self.refusal or time.monotonic() - self.changed_at > self._to_appear
        return bool(self.record.state == "unclaimed" and self._left_at and is_due)

    @property
    def needs_cancel(self) -> bool:
        """Whether it may hold a place in Slurm that it has no use for."""
        return self._is_requeued or not (self._left_at or self.record.state == "ended")

    def hear(self, job: Job | None, as_of: float) -> None:
        is_fresh = as_of > self.changed_at
        if job and (is_fresh or job.is_final):
            self.job = job
        if self.job and self.job.is_final:
            has_left = True
        elif is_fresh:
            has_left = job is None or (job.is_queued and self.record.state in ("running", "ended"))
        else:
            return
        self._left_at = (self._left_at or time.monotonic()) if has_left else None

    def read(self, record: Record) -> bool:
        """Returns whether that is a change."""
        is_change = record.state != self.record.state
        self.record = record
        if is_change:
            self.changed_at = time.monotonic()
        return is_change

    def seen(self, listing: Listing, root: str) -> Seen:
        match self.record.state:
            case "missing":
                seen = Seen("gone", why=f"its folder in {root} is no longer there")
            case "never":
                seen = self._unstarted(root)
            case "ended":
                seen = self._ended(may_wait=not listing.trouble)
            case _:
                seen = self._unended()
        if listing.trouble and seen.state in ("waiting", "running"):
            seen = seen._replace(why=f"cannot reach slurm: {listing.trouble}")
        if job := self.job:
            return seen._replace(place=f"Slurm job {job.id}" + (job.nodes and f" on {job.nodes}"))
        return seen

    @property
    def _is_requeued(self) -> bool:
        job = self.job
        return bool(job and job.restarts and (job.is_queued or self.record.was_signalled))

    @property
    def _cause(self) -> str | None:
        """Why Slurm ended it, if it did."""
        return _REQUEUED if self._is_requeued else self.job and _CAUSES.get(self.job.state)

    def _unstarted(self, root: str) -> Seen:
        job = self.job
        if self.is_stopped or not self._left_at:
            return Seen("never")
        if job is None:
            return Seen("ended", start_error=self.refusal) if self.refusal else Seen("never")
        if not job.is_final:
            why = f"Slurm has forgotten job {job.id}"
        elif job.state == "COMPLETED":
            why = f"{job.nodes} cannot write to {root}; set the option folder to shared storage"
        else:
            why = _CAUSES.get(job.state) or f"Slurm could not launch it: {job.reason or job.state}"
        return Seen("ended", start_error=why)

    def _ended(self, *, may_wait: bool) -> Seen:
        """Slurm signals all of a job's processes at once, so its end can look like its own."""
        seen, job = self.record.seen, self.job
        if seen.stopped or seen.timed_out:
            return seen
        if may_wait and not self._left_at and time.monotonic() - self.changed_at < self._lag:
            return Seen("running", size=seen.size, started_at=seen.started_at)
        if self.is_stopped and (self._cause or seen.exit_code in _KILLED):
            return seen._replace(stopped=True)
        why = self._cause
        if not why and self.record.was_signalled:
            why = "it was ended by a signal, for which Slurm gives no reason"
        return seen._replace(why=why, out_of_memory=bool(job and job.state == "OUT_OF_MEMORY"))

    def _unended(self) -> Seen:
        seen, job = self.record.seen, self.job
        if self._left_at is None:
            return seen._replace(why=job and _wait_of(job, has_begun=seen.state == "running"))
        if time.monotonic() - max(self._left_at, self.changed_at) < self._lag:
            why = "it has left the queue, and its folder has no result yet"
            return seen._replace(why=why if seen.state == "running" else None)
        if self.is_stopped:
            return seen._replace(state="gone", why="unconfirmed: it left no result on its node")
        if job is None or not (job.is_final or self._is_requeued):
            return seen._replace(state="gone", why="Slurm has forgotten it, and it left no result")
        # On a node that is only cut off, it may still be running.
        if not self._cause or job.state == "NODE_FAIL":
            why = self._cause or f"Slurm has it as {job.state}"
            return seen._replace(state="gone", why=f"{why}, and it left no result")
        is_memory = job.state == "OUT_OF_MEMORY"
        return seen._replace(state="ended", why=self._cause, out_of_memory=is_memory)


def _wait_of(job: Job, *, has_begun: bool) -> str | None:
    """They are shown after its place. `Attempt.is_in_slurms_queue` in the model reads them too."""
    if job.is_queued and not has_begun:
        return "queued" + (job.reason and f" ({job.reason})")
    return {
        "COMPLETING": "ending",
        "CONFIGURING": None if has_begun else "its nodes are getting ready",
        "SUSPENDED": "suspended",
        "STOPPED": "suspended",
    }.get(job.state)
