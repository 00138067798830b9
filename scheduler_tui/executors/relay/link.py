"""One target's thread. In each round, one call of each kind serves all of its attempts."""

import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from scheduler_tui.executors.executor import (
    Executor,
    Launch,
    Seen,
    Target,
    UnreachableError,
    executor_for,
)
from scheduler_tui.executors.relay.desk import DONE, JOB, Desk, News
from scheduler_tui.executors.relay.errand import Errand
from scheduler_tui.executors.relay.launches import launch_for, needs_launcher
from scheduler_tui.executors.relay.output import OutputCopy
from scheduler_tui.keeper.files import ring
from scheduler_tui.keeper.job import Job
from scheduler_tui.keeper.output import remove_output

# Seconds for which a connection, and the relay itself, wait for more work.
IDLE = 10.0
# It looks soon after a start or a stop, and then ever less often.
_SOONEST, _LATEST, _SLOWING = 0.005, 1.0, 1.3
_LATEST_RETRY = 15.0
# Servers ban a machine whose logins fail a few times in ten minutes.
_AFTER_REFUSAL = 180.0
# So that a burst of starts holds up no stop and no result for long.
_STARTS_A_ROUND = 50
_BYTES_A_ROUND = 4 << 20
_LEAST_BYTES = 64 << 10
# After a week, a far side that has not come back keeps what an ended attempt left there.
_TO_FORGET = 7 * 86_400.0
# Starts in a row that came to nothing, before that counts as the job's failure.
_MOST_DUDS = 3
_LAUNCHERS = threading.Semaphore(8)


class Link:
    def __init__(self, target: Target, desk: Desk, publish: Callable[[], object]) -> None:
        self._desk = desk
        self._publish = publish
        self._target = target
        self._made: Executor | None = None
        self._is_asleep = self._is_retired = False
        self._errands: dict[str, Errand] = {}
        self._woken = threading.Event()
        self._duds = 0
        self.is_asked = False
        threading.Thread(target=self._serve, name=target.via, daemon=True).start()

    def add(self, errand: Errand) -> None:
        self._errands[errand.handle] = errand
        self.is_asked = True

    def look_if_asked(self) -> None:
        if self.is_asked:
            self.is_asked = False
            self._woken.set()

    def retire(self) -> bool:
        """Once it has no attempts. False while it keeps its connection for more."""
        if self._is_asleep:
            self._is_retired = True
            self._woken.set()
        return self._is_retired

    @property
    def _executor(self) -> Executor:
        """Made within a round, so that a failure is only this target's."""
        self._made = self._made or executor_for(self._target)
        return self._made

    def _disconnect(self) -> None:
        if self._made:
            self._made.close()

    def _serve(self) -> None:
        rest = _SOONEST
        while not self._is_retired:
            is_idle = not any(each.has_work for each in self._errands.copy().values())
            if is_idle and not self._woken.wait(IDLE):
                self._disconnect()
                self._is_asleep = True
                self._woken.wait()
                self._is_asleep = False
            if self._woken.wait(rest):
                self._woken.clear()
                rest = _SOONEST
            errands = list(self._errands.copy().values())
            try:
                rest = _SOONEST if self._round(errands) else min(rest * _SLOWING, _LATEST)
            except UnreachableError as error:
                rest = self._miss(errands, error, rest)
                if error.is_lasting:
                    rest = self._sit_out(errands, error)
            except Exception as error:  # The thread's end would leave its jobs unwatched.
                traceback.print_exc()
                self._disconnect()
                rest = self._miss(errands, UnreachableError(f"the relay failed: {error!r}"), rest)
            self._publish()

    def _miss(self, errands: list[Errand], error: UnreachableError, rest: float) -> float:
        """Returns how long to rest."""
        for errand in errands:
            errand.miss(str(error), is_lasting=error.is_lasting)
            is_stale = self._desk.age(errand.handle, DONE, time.time()) > _TO_FORGET
            if errand.is_done and (is_stale or not errand.may_be_there):
                self._drop(errand)
            elif errand.is_done:
                # Without this file, a later relay too knows that there is something to clear.
                self._desk.remove(errand.handle, JOB)
        patience = [each.watch.patience / 4 for each in errands if each.is_going]
        return max(_LATEST / 4, min(_SLOWING * rest, _LATEST_RETRY, *patience))

    def _sit_out(self, errands: list[Errand], refusal: UnreachableError) -> float:
        """Tries no login, but lets stops and timeouts run out. Returns how much longer to rest."""
        until = time.monotonic() + _AFTER_REFUSAL
        while any(each.is_going for each in errands) and time.monotonic() < until:
            self._publish()
            if self._woken.wait(_LATEST):
                break
            for errand in errands:
                errand.miss(str(refusal), is_lasting=True)
        return max(_SOONEST, until - time.monotonic())

    def _round(self, errands: list[Errand]) -> bool:
        """Returns whether to look again at once."""
        for errand in errands:
            if errand.stop_asked_at and not (errand.is_sent or errand.is_over):
                errand.end_unstarted(News("ended", stopped=True))
        followed = [each for each in errands if each.is_sent and each.has_work and not each.is_over]
        to_stop = [each for each in followed if each.stop_asked_at and not each.is_told_to_stop]
        if to_stop:
            self._executor.stop([each.handle for each in to_stop])
            for errand in to_stop:
                errand.is_told_to_stop = True
        is_busy = bool(followed) and self._follow(followed)
        unsent = [each for each in errands if not (each.is_sent or each.is_over)]
        try:
            is_busy |= self._start(unsent)
        except UnreachableError as error:
            if not followed:
                raise
            # Slurm's results come through a folder, also while its controller takes no jobs.
            self._miss(unsent, error, _LATEST)
        if spent := [each for each in errands if each.is_done and each.is_over]:
            self._publish()
            self._executor.forget([each.handle for each in spent])
            for errand in spent:
                self._drop(errand)
        return is_busy

    def _drop(self, errand: Errand) -> None:
        errand.is_forgotten = True
        self._errands.pop(errand.handle, None)
        ring(self._desk.bell)

    def _start(self, unsent: list[Errand]) -> bool:
        ready: list[tuple[Errand, Launch]] = []
        for errand in unsent:
            if len(ready) < _STARTS_A_ROUND and (launch := errand.launch or self._make(errand)):
                ready.append((errand, launch))
        if ready:
            self._executor.connect()
            for errand, _ in ready:
                errand.may_be_there = True
            self._refuse(self._executor.prepare([launch for _, launch in ready]))
        # Connecting can take long enough for a stop to come.
        ready = [(each, made) for each, made in ready if not (each.is_over or each.stop_asked_at)]
        if not ready:
            return False
        for errand, launch in ready:
            # From here on nobody starts it again, even after a power cut: they only look.
            self._desk.remove(errand.handle, JOB)
            remove_output(errand.watch.output)
            errand.is_sent, errand.launch = True, None
            errand.copy = OutputCopy(errand.watch, launch.secrets)
        self._desk.sync()
        self._refuse(self._executor.start([launch for _, launch in ready]))
        return True

    def _refuse(self, refusals: dict[str, str]) -> None:
        for handle, why in refusals.items():
            self._errands[handle].end_unstarted(News("ended", start_error=why))

    def _make(self, errand: Errand) -> Launch | None:
        """An env command may take minutes, so it gets a thread."""
        if errand.is_being_made:
            return None
        if (job := self._desk.job(errand.handle)) is None:
            errand.end_unstarted(News("never"))
        elif needs_launcher(job):
            errand.is_being_made = True
            threading.Thread(target=self._make_apart, args=(errand, job), daemon=True).start()
        else:
            self._make_from(errand, job)
        return errand.launch

    def _make_apart(self, errand: Errand, job: Job) -> None:
        with _LAUNCHERS:
            self._make_from(errand, job)
        self._woken.set()

    def _make_from(self, errand: Errand, job: Job) -> None:
        try:
            made = launch_for(errand.handle, job, errand.watch)
        except (OSError, UnreachableError) as error:
            made = News("ended", start_error=str(error))
        except Exception as error:  # Otherwise it would wait for ever, or hold up the others.
            made = News("ended", start_error=f"the relay failed: {type(error).__name__}")
        if isinstance(made, News):
            errand.end_unstarted(made)
        else:
            errand.launch = made

    def _follow(self, errands: list[Errand]) -> bool:
        unended = [each.handle for each in errands if each.end is None]
        looked = self._executor.look(unended) if unended else {}
        seen = {each.handle: each.end or looked[each.handle] for each in errands}
        self._count_duds([each for each in errands if each.copy], seen)
        for errand in errands:
            if why := seen[errand.handle].unstoppable:
                self._miss([errand], UnreachableError(why), _LATEST)
            else:
                errand.see(seen[errand.handle])
        going = [each for each in errands if each.is_going]
        has_more = self._copy_output(going, seen)
        for errand in errands:
            if errand.end and errand.handle not in has_more:
                errand.finish()
        return bool(has_more)

    def _count_duds(self, own: list[Errand], seen: dict[str, Seen]) -> None:
        """A far side that takes every start and runs none must not be offered it for ever."""
        states = {seen[each.handle].state for each in own}
        self._duds = 0 if states & {"running", "ended"} else self._duds + ("never" in states)
        for errand in own if self._duds >= _MOST_DUDS else ():
            if seen[errand.handle].state == "never" and not errand.stop_asked_at:
                why = f"{errand.watch.target.via} took the job, again, and did not start it"
                errand.end_unstarted(News("ended", start_error=why, unreachable=True))

    def _copy_output(self, errands: list[Errand], seen: dict[str, Seen]) -> set[str]:
        """Returns those that have more."""
        has_text = (each for each in errands if seen[each.handle].size or each.end)
        if adopted := {each.handle: each for each in has_text if each.copy is None}:
            for handle, secrets in self._executor.secrets(list(adopted)).items():
                # A power cut there may have left only a part of them.
                with suppress(ValueError):
                    adopted[handle].copy = OutputCopy(adopted[handle].watch, secrets)
        # Output whose secrets are no longer known is not read.
        copies = {each.handle: each.copy for each in errands if each.copy}
        printing = [handle for handle, copy in copies.items() if copy.wanted(seen[handle], 1)]
        most = max(_LEAST_BYTES, _BYTES_A_ROUND // max(1, len(printing)))
        wanted = {
            each: span for each in printing if (span := copies[each].wanted(seen[each], most))
        }
        got = self._executor.read(wanted) if wanted else {}
        for handle, printed in got.items():
            copies[handle].write(printed)
        return {each for each in got if got[each] and copies[each].wanted(seen[each], 1)}
