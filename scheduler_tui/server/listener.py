"""Listens until a signal ends it."""

import asyncio
import logging
import os
import resource
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress

from aiohttp import web
from aiohttp.http import HttpProcessingError

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.model import limits
from scheduler_tui.server.routes import Routes

# Seconds for which a refused body is still read, so that its sender gets to see the refusal.
_LINGER = 2


def listen(address: str, port: int) -> socket.socket:
    try:
        family, *_, where = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        message = f"{address[:60]!r} is not an address; give one such as 127.0.0.1"
        raise BadInput(message, field="bind") from None
    try:
        return socket.create_server(where, family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise Conflict(
            f"cannot listen on {address}, port {port}: {cause}; choose another --port or --bind"
        ) from None


def serve(routes: Routes, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Requests that are under way at TERM or INT get their answers."""
    _allow_descriptors(4 * limits.CONNECTIONS)
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)

    async def until_stopped() -> None:
        stopping = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        async with serving(routes, listener):
            ready()
            await stopping.wait()

    with closing(routes):
        asyncio.run(until_stopped())


@asynccontextmanager
async def serving(routes: Routes, listener: socket.socket) -> AsyncIterator[None]:
    runner = web.AppRunner(
        routes.application(),
        access_log=None,
        auto_decompress=False,
        # This also bounds the time that a request's headers may take.
        keepalive_timeout=limits.REQUEST_SECONDS,
        lingering_time=_LINGER,
        shutdown_timeout=limits.REQUEST_SECONDS,
    )
    await runner.setup()
    loop, server = asyncio.get_running_loop(), runner.server
    assert server
    accepting = await loop.create_server(lambda: routes.connections.accept(server), sock=listener)
    try:
        yield
    finally:
        accepting.close()
        await runner.cleanup()


def _allow_descriptors(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(count, hard) if hard > 0 else count, hard)
            )


def _is_our_fault(record: logging.LogRecord) -> bool:
    """What is not HTTP gets its 400, and no traceback in the log."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)
