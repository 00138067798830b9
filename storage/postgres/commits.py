"""Hears of other connections' commits: by notification or, through a pooler, by their count."""

import os
import select
from functools import cache

import psycopg

from storage.postgres.channel import Channel
from storage.postgres.link import Link
from storage.trip import Row

# After the commit, because notifying inside a transaction has all commits take turns. The count
# is for those who reach the server through a pooler, which passes no notifications on.
ANNOUNCE = ("NOTIFY scheduler", "SELECT nextval('scheduler_commits')")


class CommitListener:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._listens_on: Link | None = None
        self._heard = self._told = 0
        # The count of commits, as last read.
        self._count = 0

    def generation(self) -> int:
        self._told = self._heard
        return self._heard

    def fileno(self) -> int | None:
        if (link := self._listening()) is None:
            return None
        # A notification that came in with a query's answer has left the socket already.
        return link.fileno() if self._heard == self._told else _always_readable()

    def hear(self) -> None:
        """Outside a transaction."""
        channel = self._channel
        if link := self._listening():
            try:
                while select.select([link.pgconn.socket], [], [], 0)[0]:
                    link.pgconn.consume_input()
                while notification := link.pgconn.notifies():
                    self._note_sender(notification.be_pid)
            except psycopg.Error:
                channel.close()
        if channel.connected().is_pooled:
            self._note_count(channel.run_afresh("SELECT last_value FROM scheduler_commits")[0][0])
        elif not self._listening():
            channel.run_afresh("LISTEN scheduler")
            self._listens_on = channel.connected()
            self._listens_on.add_notify_handler(lambda told: self._note_sender(told.pid))
            # Anything may have happened while nobody listened.
            self._heard += 1

    def note_own(self, answer: list[Row]) -> None:
        """From the answer to `ANNOUNCE`."""
        self._note_count(answer[0][0] - 1)
        self._count = answer[0][0]

    def _listening(self) -> Link | None:
        return self._listens_on if self._listens_on is self._channel.link else None

    def _note_sender(self, pid: int) -> None:
        if (link := self._channel.link) and pid != link.pgconn.backend_pid:
            self._heard += 1

    def _note_count(self, count: int) -> None:
        if (link := self._channel.link) and link.is_pooled and count != self._count:
            self._count, self._heard = count, self._heard + 1


@cache
def _always_readable() -> int:
    return os.open(os.devnull, os.O_RDONLY)
