"""Calls to the API server, and answers that go on for long, all through kubectl's proxy."""

import http.client
import json
import re
import socket
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, urlencode

from scheduler_tui.executors.clients import last_line
from scheduler_tui.executors.executor import UnreachableError
from scheduler_tui.executors.kubernetes.kubectl import Kubectl, Proxy

_Item = TypeVar("_Item")
_AT_ONCE = 8
_LASTING = "x509:|executable .* not found"
# The server tells the time in whole seconds.
_SAME_CLOCK = 2.0


class Answer(NamedTuple):
    status: int
    body: Any

    @property
    def is_ok(self) -> bool:
        return self.status < 300

    @property
    def why(self) -> str:
        return " ".join(str(self.body.get("message") or f"status {self.status}").split())[:500]


class Stream:
    """An answer that is read as it comes, without waiting. Under HTTP/1.0 it has no framing."""

    def __init__(self, line: socket.socket, path: str) -> None:
        self._line = line
        self._head = b""
        self.status: int | None = None
        self.is_over = False
        with suppress(OSError):
            line.sendall(f"GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
        line.setblocking(False)

    def fileno(self) -> int:
        return self._line.fileno()

    def read(self) -> bytes:
        """Nothing, if no more has come yet or if it `is_over`."""
        try:
            data = self._line.recv(1 << 16)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        self.is_over = not data
        if self.status is not None or self.is_over:
            return data
        self._head += data
        head, is_whole, data = self._head.partition(b"\r\n\r\n")
        if is_whole:
            self.status, self._head = int(head.split()[1]), b""
        return data or self.read()

    def close(self) -> None:
        self._line.close()


class Api:
    """A path that does not begin with a slash is in the target's namespace."""

    def __init__(self, kubectl: Kubectl, silence: float) -> None:
        self._kubectl = kubectl
        self._silence = silence
        self._proxy: Proxy | None = None
        # What broke the link. Calls that were to follow fail with the same cause.
        self._fault: UnreachableError | None = None
        self.namespace = ""
        # Time without a link is held against no pod.
        self.connected_at = 0.0
        self.heard_at = -silence
        # How far this machine's clock is ahead of the cluster's.
        self.skew = 0.0

    def connect(self) -> Proxy:
        """After a failure it starts afresh, with a new connection and the kubeconfig as it is."""
        if self._proxy and (self._fault or not self._proxy.is_alive):
            self.close()
        if self._proxy is None:
            self.namespace = self._kubectl.namespace()
            self._proxy, self._fault = self._kubectl.proxy(), None
            self.connected_at = time.monotonic()
        return self._proxy

    def close(self) -> None:
        self.heard_at = -self._silence
        if self._proxy:
            self._proxy.close()
            self._proxy = None

    def call(self, method: str, path: str, body: object = None, **query: str) -> Answer:
        """What it returns is the server's own answer, and tells whether the call took effect."""
        kind = "application/json-patch+json" if method == "PATCH" else "application/json"
        sent = None if body is None else json.dumps(body).encode()
        with closing(http.client.HTTPConnection("localhost")) as connection:
            connection.sock = self._line()
            try:
                connection.request(method, self._url(path, query), sent, {"Content-Type": kind})
                response = connection.getresponse()
                text = response.read().decode(errors="replace")
            except TimeoutError:
                raise self._broken(f"it has not answered for {self._silence:g} s") from None
            except (OSError, http.client.HTTPException):
                raise self._broken("the connection was closed") from None
        try:
            answer = Answer(response.status, dict(json.loads(text)))
        except (ValueError, TypeError):
            # Then the words are the proxy's.
            why = last_line(text) or f"status {response.status}"
            raise self._broken(why, is_lasting=bool(re.search(_LASTING, why))) from None
        if answer.status == 401:
            raise self._broken(f"it does not accept the login: {answer.why}", is_lasting=True)
        # A webhook that is down has let nothing through.
        if answer.status == 429 or "failed calling webhook" in answer.why:
            return Answer(429, answer.body)
        if answer.status >= 500:
            raise UnreachableError(answer.why)
        self._note_time(response.getheader("Date"))
        return answer

    def sure_call(self, method: str, path: str, body: object = None, **query: str) -> Answer:
        """For a caller that can only try again later if the server is too busy."""
        if (answer := self.call(method, path, body, **query)).status == 429:
            raise UnreachableError(answer.why)
        return answer

    def stream(self, path: str, **query: str) -> Stream:
        return Stream(self._line(), self._url(path, query))

    def for_each(self, act: Callable[[_Item], object], items: Iterable[_Item]) -> None:
        """A few at a time, since a cluster may be far away. The first failure ends it."""
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            list(threads.map(act, items))

    def _line(self) -> socket.socket:
        if self._fault:
            raise UnreachableError(str(self._fault), is_lasting=self._fault.is_lasting)
        if self._proxy is None:
            raise UnreachableError("the connection was closed")
        try:
            return self._proxy.connect()
        except OSError as error:
            raise self._broken(f"kubectl proxy does not answer: {error}") from None

    def _url(self, path: str, query: dict[str, str]) -> str:
        if not path.startswith("/"):
            path = f"/api/v1/namespaces/{quote(self.namespace, safe='')}/{path}"
        return f"{path}?{urlencode(query)}" if query else path

    def _broken(self, why: str, *, is_lasting: bool = False) -> UnreachableError:
        self._fault = UnreachableError(why, is_lasting=is_lasting)
        return self._fault

    def _note_time(self, date: str | None) -> None:
        self.heard_at = time.monotonic()
        with suppress(ValueError):
            skew = time.time() - parsedate_to_datetime(date or "").timestamp()
            self.skew = skew if abs(skew) > _SAME_CLOCK else 0.0
