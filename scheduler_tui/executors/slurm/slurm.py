"""The batch script is the watcher, so a job starts once however often Slurm runs that."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence

from scheduler_tui.executors.executor import Launch, Seen, Target, UnreachableError
from scheduler_tui.executors.folders.folders import Folders
from scheduler_tui.executors.slurm.attempt import Attempt
from scheduler_tui.executors.slurm.commands import Commands, RefusedError
from scheduler_tui.executors.slurm.listing import Listing

# Seconds for which an answer shows that the controller is there, and whose job a number is.
_RECENT = 3.0


class Slurm:
    def __init__(self, target: Target) -> None:
        self._silence = target.silence
        self._commands = Commands(target)
        self._listing = Listing(self._commands, target.silence)
        folders = self._folders = Folders(target, self._commands.shell, is_beside=False)
        self._attempts = defaultdict[str, Attempt](lambda: Attempt(target.silence))
        self.prepare, self.read, self.secrets = folders.prepare, folders.read, folders.secrets
        self.close = folders.close

    def connect(self) -> None:
        # A controller that is down is waited for here, where nothing can have been sent yet.
        self._listing.refresh(after=time.monotonic() - _RECENT)
        self._folders.connect()

    def start(self, launches: Sequence[Launch]) -> dict[str, str]:
        """sbatch may fail and yet submit, so even a refusal is left for `look` to confirm."""
        wasted = 0.0
        for launch in launches:
            attempt, began = self._attempts[launch.handle], time.monotonic()
            arguments = self._folders.watcher_arguments(launch)
            try:
                attempt.job = self._commands.submit(launch.handle, launch.options, arguments)
            except RefusedError as refusal:
                attempt.refusal = str(refusal)
            except UnreachableError as error:
                attempt.refusal = str(error) if error.is_lasting else None
                wasted += time.monotonic() - began
            attempt.changed_at = time.monotonic()
            # The rest turn out never to have started, and so are offered again.
            if wasted >= self._silence:
                break
        self._listing.hurry()
        return {}

    def look(self, handles: Sequence[str]) -> dict[str, Seen]:
        listing = self._listing
        if not self._attempts.keys() >= set(handles):
            listing.hurry()
        attempts = {handle: self._attempts[handle] for handle in handles}
        listing.refresh_if_due(handles)
        trouble = self._cancel_stopped(handles) or listing.trouble
        self._hear(handles)
        self._read(handles, [handle for handle, each in attempts.items() if each.needs_fence])
        seen = {handle: each.seen(listing, self._folders.root) for handle, each in attempts.items()}
        # Output and results come through the folder. Only a stop depends on the controller.
        for handle, each in attempts.items():
            if trouble and each.is_stopped and seen[handle].state in ("waiting", "running"):
                seen[handle] = seen[handle]._replace(unstoppable=str(trouble))
        return seen

    def stop(self, handles: Sequence[str]) -> None:
        self._folders.stop(handles)
        self._read(handles)
        for attempt in map(self._attempts.__getitem__, handles):
            attempt.is_stopped = True
            # The others cannot start any more, and `forget` takes them out of the queue.
            attempt.awaits_cancel = attempt.record.state in ("running", "unclaimed")
        self._cancel_stopped(handles)

    def forget(self, handles: Sequence[str]) -> None:
        self._folders.forget(handles)
        self._cancel([each for each in handles if self._attempts[each].needs_cancel])
        for handle in handles:
            del self._attempts[handle]

    def check(self, options: Mapping[str, str]) -> str | None:
        try:
            self._commands.try_out(options)
        except RefusedError as refusal:
            return str(refusal)
        return self._folders.check()

    def _hear(self, handles: Sequence[str]) -> None:
        for handle in handles:
            self._attempts[handle].hear(self._listing.jobs.get(handle), self._listing.as_of)

    def _read(self, handles: Sequence[str], to_fence: Sequence[str] = ()) -> None:
        for handle, record in self._folders.look(handles, to_fence).items():
            if self._attempts[handle].read(record):
                self._listing.hurry()

    def _cancel_stopped(self, handles: Sequence[str]) -> UnreachableError | None:
        """Returns why not. Each look tries again, and serves the other attempts all the same."""
        due = [each for each in handles if self._attempts[each].awaits_cancel]
        try:
            self._cancel(due)
        except UnreachableError as error:
            return error
        for handle in due:
            self._attempts[handle].awaits_cancel = False
        return None

    def _cancel(self, handles: Sequence[str]) -> None:
        """By numbers that Slurm has just given for their names: it may reuse an old one."""
        if not handles:
            return
        changes = (self._attempts[each].changed_at for each in handles)
        self._listing.refresh(after=max(time.monotonic() - _RECENT, *changes))
        self._hear(handles)
        listed = filter(None, map(self._listing.jobs.get, handles))
        if jobs := [job for job in listed if not job.is_final]:
            self._commands.cancel(jobs)
        self._listing.hurry()
