"""A real HTTP server on loopback, which keeps what it was sent."""

import json
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        seen = Seen(self.command, self.path, self.headers, body)
        self.server.seen.append(seen)
        reply = self.server.replies.get(self.path.partition("?")[0], (200, {}))
        status, content, *headers = reply(seen) if callable(reply) else reply
        if isinstance(content, dict | list):
            content = json.dumps(content).encode()
        self.send_response(status)
        for name, value in dict(*headers).items():
            self.send_header(name, value)
        with suppress(OSError):
            self.end_headers()
            for piece in [content] if isinstance(content, bytes) else content:
                self.wfile.write(piece)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *arguments):
        pass


@contextmanager
def web_server(certificate=None):
    """`.replies` maps a path to (status, content[, headers]), or to a function that gives that.

    The content is a JSON value, bytes, or an iterator of bytes. With `certificate`, the paths
    of one and of its key, it speaks HTTPS.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.seen, server.replies = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http", "https")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
