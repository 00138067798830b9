"""One remote attempt inside the relay: what is known of it, and what is still to do."""

import time

from scheduler_tui.executors.executor import Launch, Seen
from scheduler_tui.executors.relay.desk import News, Watch
from scheduler_tui.executors.relay.output import OutputCopy

# The far side tells the time in whole seconds, so for a fresh event the relay's own is better.
_FRESH = 3.0
# Between TERM and KILL on the far side.
_GRACE = 10.0


class Errand:
    """Only its target's thread changes it, except through `hear`."""

    def __init__(self, handle: str, watch: Watch, told: News | None, *, is_sent: bool) -> None:
        self.handle = handle
        self.watch = watch
        self.news = told or News()
        # Whether it may have been started, by this relay or an earlier one.
        self.is_sent = is_sent
        # Whether the far side may hold its files, and so its secrets, started or not.
        self.may_be_there = is_sent
        self.launch: Launch | None = None
        self.is_being_made = False
        self.copy: OutputCopy | None = None
        # Its end, while the rest of its output is read.
        self.end: Seen | None = None
        # Whether it is known not to be running on the far side.
        self.is_over = self.news.state in ("ended", "never")
        self.stop_asked_at: float | None = None
        self.is_told_to_stop = False
        self.is_done = False
        self.is_forgotten = False
        self._unreachable_since: float | None = None

    @property
    def has_work(self) -> bool:
        return self.is_done or self.is_going

    @property
    def is_going(self) -> bool:
        """Whether a loop still waits for its end."""
        return self.news.state == "going" and not self.is_done

    def hear(self, *, is_stopped: bool, is_done: bool) -> bool:
        """Returns whether that is new. One that the store has given up must not go on either."""
        before = self.stop_asked_at, self.is_done
        if (is_stopped or is_done) and self.stop_asked_at is None:
            self.stop_asked_at = time.monotonic()
        self.is_done |= is_done
        return before != (self.stop_asked_at, self.is_done)

    def end_unstarted(self, news: News) -> None:
        self.is_over, self.launch = True, None
        if self.news.state == "going":
            self.news = news._replace(ended_at=time.time())

    def see(self, seen: Seen) -> None:
        self._unreachable_since = None
        if seen.state in ("ended", "gone"):
            self.end = seen
        elif seen.state == "never":
            is_stopped = self.stop_asked_at is not None
            self.end_unstarted(News("ended", stopped=True) if is_stopped else News("never"))
            return
        if self.is_going:
            has_begun = seen.state == "running" or seen.started_at is not None
            started_at = self.news.started_at or (_when(seen.started_at) if has_begun else None)
            why = seen.why if self.end is None else None
            self.news = News("going", seen.place or self.news.place, why, started_at)

    def finish(self) -> None:
        """Once all its output is here."""
        assert self.end
        seen, self.is_over = self.end, True
        if not self.is_going:
            # Only to close its file: nobody waits for the news.
            self._close(self.news)
            return
        facts = {name: getattr(seen, name) for name in Seen._fields if name in News._fields}
        news = News(**facts)._replace(place=self.news.place, started_at=self.news.started_at)
        # One that was stopped while it waited has no record of its own.
        if seen.state == "gone" and self.is_told_to_stop:
            news = news._replace(stopped=True)
        if news.report and self.copy is None:
            why = "its report could not be masked: the far side has lost the list of its secrets"
            news = news._replace(report=None, why=news.why or why)
        ended_at = max(_when(seen.ended_at), news.started_at or 0)
        self._close(news._replace(ended_at=ended_at))

    def miss(self, why: str, *, is_lasting: bool) -> None:
        """For a far side that does not answer. The job may be going on there all the same."""
        if not self.is_going:
            return
        now, news, patience = time.monotonic(), self.news, self.watch.patience
        since = self._unreachable_since = self._unreachable_since or now
        words = f"cannot reach {self.watch.target.via}: {why}"
        doubt = news._replace(state="gone", why=f"unconfirmed: {words}")
        timeout = self.watch.timeout
        late = time.time() - news.started_at - timeout if timeout and news.started_at else 0
        if not self.is_sent and (is_lasting or now - since >= patience):
            self.end_unstarted(News("ended", start_error=words, unreachable=not is_lasting))
        elif self.stop_asked_at and now - max(since, self.stop_asked_at) >= patience:
            self._close(doubt._replace(stopped=True))
        elif late > _GRACE + patience and now - since >= patience:
            self._close(doubt._replace(timed_out=True))
        elif self.stop_asked_at:
            self.news = news._replace(why=f"its stop is unconfirmed: {words}")
        elif late > 0:
            self.news = news._replace(why=f"its timeout is unconfirmed: {words}")
        else:
            self.news = news._replace(why=words)

    def _close(self, news: News) -> None:
        self.news = self.copy.finish(news) if self.copy else news
        self.copy = None


def _when(far_time: float | None) -> float:
    now = time.time()
    return far_time if far_time and now - far_time > _FRESH else now
