"""A relay in front of a PostgreSQL server's socket, which delays or falls silent as a network does.

It is a process of its own, so that a busy test cannot make it late.
"""

import select
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import deque
from contextlib import contextmanager, suppress
from pathlib import Path

SOCKET = ".s.PGSQL.5432"
# A sleeper wakes late. The relay asks to be woken early by its usual lateness, up to this much.
_MOST_ALLOWANCE = 0.0003


class Relay:
    """`with Relay(server, milliseconds=2) as relay: url = relay.url(server.new_database())`"""

    def __init__(self, server, milliseconds):
        """`milliseconds` is added to each round trip, half on the way out and half back."""
        self._far = server.folder
        self._one_way = milliseconds / 2000

    def __enter__(self):
        # Short, because the path of a socket is limited to about 100 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="scheduler-relay-", dir="/tmp"))
        arguments = (self.folder / SOCKET, self._far / SOCKET, str(self._one_way))
        self._process = subprocess.Popen(
            [sys.executable, "-I", __file__, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        # It answers once it listens.
        self.round_trips()
        return self

    def __exit__(self, *failure):
        self._process.kill()
        self._process.communicate()
        shutil.rmtree(self.folder)

    def url(self, direct):
        return direct.replace(f"host={self._far}", f"host={self.folder}")

    def round_trips(self):
        """How often a client has spoken first or after an answer, over all connections so far.

        A pipeline counts once, if all of it is sent before its first answer arrives. Give the
        relay a delay to make sure of that.
        """
        return self._ask(b"?")

    @contextmanager
    def silent(self):
        """Nothing arrives meanwhile, and neither end is told. Afterwards it all does."""
        self._ask(b"-")
        try:
            yield
        finally:
            self._ask(b"+")

    def _ask(self, order):
        self._process.stdin.write(order)
        return int(self._process.stdout.readline())


class _Wires:
    """The relay's process. It uses `select`, because `poll` and `epoll` round up to 1 ms."""

    def __init__(self, near, far, one_way):
        self._listener = socket.create_server(near, family=socket.AF_UNIX, backlog=128)
        self._far = far
        self._one_way = one_way
        self._allowance = 0.0
        # For each socket that is still read, where its bytes go.
        self._other_end = {}
        self._clients = set()
        self._unanswered = set()
        self._round_trips = 0
        # When, to whom and what. No bytes mean that the sender has hung up.
        self._travelling = deque()
        # What has arrived for each socket, and waits for it to have room.
        self._arrived = {}

    def serve(self):
        questions, is_silent = sys.stdin.buffer.raw, False
        while True:
            is_moving = self._travelling and not is_silent
            wait = max(0, self._travelling[0][0] - time.monotonic()) if is_moving else None
            sources = [*self._other_end, self._listener, questions]
            for source in select.select(sources, self._arrived, [], wait)[0]:
                if source is self._listener:
                    self._accept()
                elif source is not questions:
                    self._read(source)
                elif order := questions.read(1):
                    is_silent = {b"-": True, b"+": False}.get(order, is_silent)
                    print(self._round_trips, flush=True)
                else:
                    return
            while not is_silent and self._travelling and self._travelling[0][0] <= time.monotonic():
                due, sink, data = self._travelling.popleft()
                late = min(time.monotonic() - due, _MOST_ALLOWANCE)
                self._allowance += (late - self._allowance) / 16
                self._arrived.setdefault(sink, deque()).append(data)
            for sink in list(self._arrived):
                with suppress(BlockingIOError):
                    self._deliver(sink)

    def _accept(self):
        client, server = self._listener.accept()[0], socket.socket(socket.AF_UNIX)
        try:
            server.connect(self._far)
        except OSError:  # The database is down.
            client.close()
            server.close()
            return
        client.setblocking(False)
        server.setblocking(False)
        self._other_end |= {client: server, server: client}
        self._clients.add(client)

    def _read(self, source):
        try:
            data = source.recv(1 << 16)
        except ConnectionError:
            data = b""
        sink = self._other_end[source] if data else self._other_end.pop(source)
        self._travelling.append((time.monotonic() + self._one_way - self._allowance, sink, data))
        if data and source in self._clients and source not in self._unanswered:
            self._unanswered.add(source)
            self._round_trips += 1

    def _deliver(self, sink):
        """Raises BlockingIOError for a reader that has stopped, which must hold up no other."""
        chunks = self._arrived[sink]
        self._unanswered.discard(sink)
        while chunks:
            try:
                if not chunks[0]:
                    # Reading it then ends too, and with nothing left to name it, it is closed.
                    self._clients.discard(sink)
                    sink.shutdown(socket.SHUT_RDWR)
                elif (sent := sink.send(chunks[0])) < len(chunks[0]):
                    chunks[0] = chunks[0][sent:]
                    continue
            except BlockingIOError:
                raise
            except OSError:  # It has hung up itself.
                pass
            chunks.popleft()
        del self._arrived[sink]


if __name__ == "__main__":
    _Wires(sys.argv[1], sys.argv[2], float(sys.argv[3])).serve()
