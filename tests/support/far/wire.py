"""A stretch of network on loopback, which a test can silence or cut."""

import socket
import threading
from contextlib import contextmanager, suppress


class Wire:
    """`far` is the address of a server on this machine. Clients connect to `port`."""

    def __init__(self, far):
        self._far = far
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.connections = 0
        self._sockets = set()
        self._is_down = False
        self._carries = threading.Event()
        self._carries.set()
        threading.Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def silent(self):
        """Nothing arrives meanwhile, and neither end is told. Afterwards it all does."""
        self._carries.clear()
        try:
            yield
        finally:
            self._carries.set()

    @contextmanager
    def down(self):
        """Every connection is closed, at once."""
        self._is_down = True
        self.cut()
        try:
            yield
        finally:
            self._is_down = False

    def cut(self):
        for each in list(self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self._carries.set()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                self.connections += 1
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError):
            if self._is_down:
                return
            with socket.create_connection(self._far) as server:
                self._sockets |= {client, server}
                back = threading.Thread(target=self._carry, args=(server, client), daemon=True)
                back.start()
                self._carry(client, server)
                back.join()
                self._sockets -= {client, server}

    def _carry(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                self._carries.wait()
                sink.sendall(data)
        self._carries.wait()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
