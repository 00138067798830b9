from contextlib import AsyncExitStack, closing

import httpx
import pytest

from scheduler_tui.server.listener import listen, serving
from scheduler_tui.server.routes import Routes


@pytest.fixture
async def start_server(ws):
    """The real server on a free port of loopback, under the test's clock."""
    async with AsyncExitStack() as stack:

        async def start():
            routes = stack.enter_context(closing(Routes(ws.open_another, print)))
            socket = stack.enter_context(listen("127.0.0.1", 0))
            await stack.enter_async_context(serving(routes, socket))
            url = f"http://127.0.0.1:{socket.getsockname()[1]}"
            client = httpx.AsyncClient(base_url=url, trust_env=False, timeout=60)
            return await stack.enter_async_context(client)

        yield start


@pytest.fixture
async def http(start_server):
    return await start_server()
