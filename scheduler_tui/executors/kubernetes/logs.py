"""Following the pods' logs: a stream for each, and no thread."""

import json
import selectors
import time
from collections.abc import Collection
from contextlib import suppress

from scheduler_tui.executors.kubernetes.api import Api, Stream
from scheduler_tui.executors.kubernetes.manifests import CONTAINER
from scheduler_tui.executors.kubernetes.status import Pod
from scheduler_tui.executors.kubernetes.transcript import Transcript

# Bytes of output that are held here, for all pods together. The rest waits on the nodes.
_ROOM, _LEAST_ROOM = 4 << 20, 16 << 10
# Seconds: for which one round reads, and for which it waits for more of what is flowing.
_ROUND, _LULL = 0.2, 0.005
# Seconds before a stream that broke is opened again.
_SOONEST, _LATEST = 0.25, 30.0
# Rounds in which the relay has taken nothing, before that means that it wants no more.
_MOST_UNREAD = 3


class Log:
    def __init__(self, api: Api, handle: str, silence: float) -> None:
        self._api = api
        self._handle = handle
        self._silence = silence
        self.transcript = Transcript(handle)
        self.stream: Stream | None = None
        # Whether all that can be had has come.
        self.is_finished = False
        self.rounds_unread = 0
        self._pod = Pod()
        self._is_last_stream = False
        self._ended_at_position: object = None
        self._refusal = b""
        self._rest, self._open_at = _SOONEST, 0.0
        self._heard_at = self._opened_at = time.monotonic()

    @property
    def trouble(self) -> str | None:
        complaint = self.transcript.complaint
        return f"its output cannot be read: {complaint}" if complaint else None

    def tend(self, pod: Pod) -> None:
        """Opens its stream when that is due, and gives up on what cannot be had."""
        now, had_ended = time.monotonic(), self._pod.is_over or self._pod.is_removed
        self._pod = pod
        if self.is_finished or not pod.has_started:
            return
        if not had_ended:
            self._heard_at = now
            if pod.is_over:
                self._rest, self._open_at = _SOONEST, now
        self.rounds_unread += had_ended and bool(self.transcript.unread)
        quiet = now - max(self._heard_at, self._api.connected_at)
        if self.rounds_unread > _MOST_UNREAD:
            self.close()
            self.is_finished = True
        elif pod.is_removed:
            if self.stream is None or quiet > self._silence / 4:
                self.give_up("the pod was deleted")
        elif quiet > 3 * self._silence:
            self.give_up(self.transcript.complaint or "its node does not answer")
        elif self.stream is None and now >= self._open_at:
            self._open()
        elif self.stream and min(quiet, now - self._opened_at) > self._silence:
            self.close()

    def read(self) -> None:
        assert self.stream
        stream, transcript = self.stream, self.transcript
        data, before = stream.read(), transcript.position[:2]
        if stream.status == 200:
            transcript.feed(data)
        else:
            self._refusal = (self._refusal + data)[:4096]
        if transcript.position[:2] != before:
            self._heard_at, self._rest = time.monotonic(), _SOONEST
        if transcript.last_words:
            self.close()
            self.is_finished = True
        elif stream.is_over:
            self.close()
            self._after(stream.status)

    def give_up(self, why: str) -> None:
        self.close()
        # A node gives no start time to a container that it lost, nor to one that it never made.
        if (self._pod.started_at or self.transcript.size) and not self.is_finished:
            self.transcript.flush()
            self.transcript.remark(f"the end of its output may be missing: {why}")
        self.is_finished = True

    def close(self) -> None:
        if self.stream:
            self.stream.close()
            self.stream = None

    def _open(self) -> None:
        self._is_last_stream, self._refusal = self._pod.is_over, b""
        query = {"container": CONTAINER, "timestamps": "true"}
        query |= {} if self._pod.is_over else {"follow": "true"}
        query |= {"sinceTime": since} if (since := self.transcript.rewind()) else {}
        self.stream = self._api.stream(f"pods/{self._handle}/log", **query)
        self._opened_at = time.monotonic()

    def _after(self, status: int | None) -> None:
        transcript = self.transcript
        self._open_at, self._rest = time.monotonic() + self._rest, min(2 * self._rest, _LATEST)
        if status != 200:
            with suppress(ValueError, KeyError, TypeError):
                transcript.complaint = json.loads(self._refusal)["message"][:300]
            if self._is_last_stream and status in (400, 403, 404):
                self.give_up(transcript.complaint)
            return
        # A stream that breaks looks like one that ends. So where a killed wrapper has left no mark,
        # the end is the place at which two streams have ended.
        is_same = transcript.position == self._ended_at_position
        self._ended_at_position = transcript.position
        if self._is_last_stream and is_same and not self._pod.last_words:
            if transcript.is_behind:
                self.give_up(transcript.complaint or "its node no longer has it")
            transcript.flush()
            self.is_finished = True


def read_logs(logs: Collection[Log]) -> None:
    """Takes what has come, as far as there is room."""
    room = max(_LEAST_ROOM, _ROOM // max(1, len(logs)))
    until, wait = time.monotonic() + _ROUND, 0.0
    with selectors.PollSelector() as streams:
        for log in logs:
            if log.stream and len(log.transcript.unread) < room:
                streams.register(log.stream.fileno(), selectors.EVENT_READ, log)
        while time.monotonic() < until and (ready := streams.select(wait)):
            wait = _LULL
            for key, _ in ready:
                log = key.data
                log.read()
                if log.stream is None or len(log.transcript.unread) >= room:
                    streams.unregister(key.fd)
