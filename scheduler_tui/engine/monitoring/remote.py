"""A loop's side of the relay: it leaves remote attempts on the desk, and reads the news of them."""

import os
import subprocess
import threading
import time
from collections.abc import Collection, Iterable
from datetime import UTC, datetime

from scheduler_tui.engine.children import PYTHON
from scheduler_tui.executors.executor import Target
from scheduler_tui.executors.relay.desk import DONE, JOB, STOP, WATCH, Desk, News, Watch, read_news
from scheduler_tui.frozen import changed
from scheduler_tui.keeper.files import ring
from scheduler_tui.keeper.job import Job
from scheduler_tui.model import limits
from scheduler_tui.model.fields.via import split_options, wait_of
from scheduler_tui.model.run import RunState
from scheduler_tui.model.task import Attempt
from scheduler_tui.planner import outcomes
from scheduler_tui.planner.outcomes import Result
from scheduler_tui.workspace.spool import HostFolder
from scheduler_tui.workspace.workspace import Workspace

_RELAY = (*PYTHON, "-m", "scheduler_tui.executors.relay")
# Seconds between two starts of a relay that keeps dying.
_RESTART_AFTER = 1.0


class Remote:
    """A cache of the desk, as the monitor is of the store."""

    def __init__(self, ws: Workspace, folder: HostFolder) -> None:
        self._ws = ws
        self._folder = folder
        self._desk = Desk(folder.relay)
        self._text, self._news = b"", dict[str, News]()
        self._stopped: set[str] = set()
        self._never_left: set[str] = set()
        # The desks of attempts that a teammate's loop started. Only their relay can follow those.
        self._borrowed: dict[str, Desk] = {}
        self._started_at = -_RESTART_AFTER
        self._has_leftovers = False
        self._desk.make()

    def take_over(self, attempts: Iterable[Attempt], keepers: Collection[str]) -> None:
        """Makes the desk agree with the store. `keepers` are those that have a folder here."""
        desk, files = self._desk, self._desk.files()
        desk.remove_drafts()
        others = map(Desk, self._folder.other_relays())
        theirs = {h: each for each in others for h, has in each.files().items() if WATCH in has}
        for attempt in attempts:
            if (handle := _handle(attempt)) in theirs:
                self._borrowed[handle] = theirs[handle]
                continue
            is_left = WATCH in files.pop(handle, ()) or attempt.started_at or attempt.place
            if not is_left and attempt.keeper in keepers:
                # This is the folder of the loop that claimed it, which died before it left it here.
                self._never_left.add(handle)
            elif desk.watch(handle) is None:
                desk.leave(handle, WATCH, self._watch(attempt))
        self._mark(files, DONE)

    def hand_over(self, started: Iterable[tuple[Attempt, Job]]) -> None:
        for attempt, job in started:
            self._desk.leave(_handle(attempt), JOB, job)
            self._desk.leave(_handle(attempt), WATCH, self._watch(attempt))
        self._call()

    def request_stop(self, attempt: Attempt) -> None:
        if _handle(attempt) not in self._stopped:
            self._mark([_handle(attempt)], STOP)
            self._stopped.add(_handle(attempt))

    def release(self, attempt: Attempt) -> None:
        """Once the store no longer has it as open. If it is still going, it is stopped."""
        self._stopped.discard(_handle(attempt))
        self._mark([_handle(attempt)], DONE)
        self._borrowed.pop(_handle(attempt), None)

    def read(self, attempts: Collection[Attempt]) -> None:
        if (text := self._desk.news_text()) != self._text:
            self._text, self._news = text, read_news(text)
        if self._has_leftovers and not attempts:
            # Ended runs that the relay has yet to stop, or to clear away, on the far side.
            self._has_leftovers = any(DONE in kinds for kinds in self._desk.files().values())
        for desk in set(self._borrowed.values()):
            self._news |= self._news_from(desk)
        own = (each for each in attempts if _handle(each) not in self._borrowed)
        if self._has_leftovers or not all(map(self.has_ended, own)):
            self._keep_relay()

    def _news_from(self, theirs: Desk) -> dict[str, News]:
        told = read_news(theirs.news_text())
        news = {h: told.get(h, News()) for h, desk in self._borrowed.items() if desk is theirs}
        if (lock := theirs.take_lock()) is None:
            return news
        os.close(lock)
        why = "a teammate's loop started it, and only a loop of theirs can follow it"
        for handle in (handle for handle, each in news.items() if each.state == "going"):
            if handle in self._stopped:
                news[handle] = News("gone", why=f"unconfirmed: {why}", stopped=True)
            else:
                news[handle] = news[handle]._replace(why=why)
        return news

    def has_ended(self, attempt: Attempt) -> bool:
        news = self._news.get(_handle(attempt))
        return news is not None and news.state != "going"

    def judge(self, attempt: Attempt, stop_reason: str | None) -> Result | None:
        if _handle(attempt) in self._never_left:
            return outcomes.NeverStarted(attempt)
        if (news := self._news.get(_handle(attempt))) is None:
            return None
        waits = news.why if news.state == "going" else None
        started_at = attempt.started_at or self._time(news.started_at)
        facts = {"place": news.place or attempt.place, "waits": waits, "started_at": started_at}
        if news.state == "going":
            is_known = all(getattr(attempt, name) == value for name, value in facts.items())
            is_new = 0 <= time.time() - (news.started_at or 0) < outcomes.SHORT_JOB
            return None if is_known or is_new else outcomes.Started(changed(attempt, facts))
        return self._end(changed(attempt, facts), news, stop_reason)

    def _end(self, attempt: Attempt, news: News, stop_reason: str | None) -> Result:
        if news.state == "never":
            return outcomes.NeverStarted(attempt)
        has_result = news.exit_code is not None or news.stopped or news.timed_out
        if news.state == "ended" and (has_result or news.start_error or news.why):
            same = ("exit_code", "timed_out", "stopped", "start_error", "report", "output_bytes")
            more = ("cpu_seconds", "out_of_memory", "may_pass", "unreachable")
            masked = ("masked_in_output", "masked_in_result")
            facts = {name: getattr(news, name) for name in (*same, *more, *masked)}
            at = self._time(news.ended_at) or self._ws.now()
            return outcomes.Exited(attempt, at, remark=news.why, **facts)
        state: RunState = "lost"
        why = news.why or "the far side has no record of it"
        if news.stopped:
            state, why = "cancelled", f"{stop_reason or 'stopped'}; {why}"
        elif news.timed_out:
            state, why = "timed_out", f"{outcomes.timeout_words(attempt)}; {why}"
        return outcomes.Gone(attempt, state, why)

    def _time(self, seconds: float | None) -> datetime | None:
        return datetime.fromtimestamp(seconds + self._ws.skew(), UTC) if seconds else None

    def _watch(self, attempt: Attempt) -> Watch:
        via = attempt.via
        assert via
        return Watch(
            target_of(via["via"], via["options"], via["user"], via["path"]),
            split_options(via["via"], via["options"])[1],
            self._ws.spool.output_path(attempt.id),
            self._ws.settings.output_mib * limits.MIB,
            attempt.timeout.total_seconds() if attempt.timeout else None,
            wait_of(via["options"], "patience").total_seconds(),
        )

    def _mark(self, handles: Collection[str], kind: str) -> None:
        for handle in handles:
            desk = self._borrowed.get(handle, self._desk)
            # Its age says for how long the relay has been trying.
            if not desk.has(handle, kind):
                desk.leave(handle, kind)
        # A teammate's relay finds them within a second.
        if not self._borrowed.keys() >= set(handles):
            self._has_leftovers |= kind == DONE
            self._call()

    def _call(self) -> None:
        self._started_at = -_RESTART_AFTER
        self._keep_relay()
        ring(self._desk.bell)

    def _keep_relay(self) -> None:
        now = time.monotonic()
        if now - self._started_at < _RESTART_AFTER or (lock := self._desk.take_lock()) is None:
            return
        self._started_at = now
        arguments = map(str, (self._desk.path.absolute(), lock, self._folder.wakeup.absolute()))
        try:
            with self._folder.log.open("ab") as log:
                relay = subprocess.Popen(
                    [*_RELAY, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    pass_fds=[lock],
                    cwd="/",
                    start_new_session=True,
                )
        finally:
            os.close(lock)
        threading.Thread(target=relay.wait, name="relay-reaper", daemon=True).start()


def target_of(via: str, options: dict[str, str], user: str | None, path: str) -> Target:
    shared = tuple(sorted(split_options(via, options)[0].items()))
    return Target(via, shared, user, path, wait_of(options, "silence").total_seconds())


def _handle(attempt: Attempt) -> str:
    assert attempt.via
    return str(attempt.via["handle"])
