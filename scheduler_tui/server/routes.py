"""The server's three addresses, and the status that each kind of failure gets."""

import time
from collections import Counter
from collections.abc import Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from scheduler_tui.errors import BadInput, NotAllowed, NotFound, SchedulerError, StoreUnavailable
from scheduler_tui.formats.prometheus import exposition
from scheduler_tui.model import limits
from scheduler_tui.server.callers import Connections
from scheduler_tui.server.hooks import Hooks, Refusal, put_off_continue
from scheduler_tui.server.workers import SharedRead, Worker
from scheduler_tui.workspace.loops import running_loops
from scheduler_tui.workspace.reports.metrics import Sample, measure
from scheduler_tui.workspace.runs.hook_calls import WrongToken
from scheduler_tui.workspace.workspace import Workspace

_STATUSES = {WrongToken: 401, BadInput: 400, NotAllowed: 403, NotFound: 410}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "5"},
}
_TEXT_FORMAT = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
_SECONDS_BETWEEN_WARNINGS = 60


class Routes:
    def __init__(
        self, open_workspace: Callable[[], Workspace], warn: Callable[[str], None]
    ) -> None:
        self.connections = Connections()
        # Apart, so that neither a slow scrape nor a write holds up the check of a token.
        reader, scraper, writer = self._workers = [Worker(open_workspace) for _ in range(3)]
        self._hooks = Hooks(reader, writer, self.connections)
        self._loops = SharedRead(reader, lambda ws: len(running_loops(ws)))
        self._metrics = SharedRead(scraper, lambda ws: _text(measure(ws)))
        self._answers = Counter[int]()
        self._warn = warn
        self._quiet_until = 0.0

    def application(self) -> web.Application:
        @web.middleware
        async def answer(request: web.Request, handler: Handler) -> web.StreamResponse:
            response = await self._answer(request, handler)
            self._answers[response.status] += 1
            return response

        app = web.Application(middlewares=[answer], client_max_size=limits.DATA_BYTES)
        app.router.add_post("/hooks/{name:.+}", self._hooks.post, expect_handler=put_off_continue)
        app.router.add_get("/metrics", self._get_metrics)
        app.router.add_get("/healthz", self._get_health)
        return app

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    async def _get_metrics(self, request: web.Request) -> web.Response:
        own = [
            Sample("scheduler_http_requests_total", {"code": str(status)}, count)
            for status, count in sorted(self._answers.items())
        ]
        return web.Response(body=await self._metrics.get() + _text(own), headers=_TEXT_FORMAT)

    async def _get_health(self, request: web.Request) -> web.Response:
        return web.json_response({"ok": True, "loops": await self._loops.get()})

    async def _answer(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPClientError as error:
            response = _refusal(error.status, "use POST /hooks/NAME, GET /metrics or GET /healthz")
            if allowed := error.headers.get("Allow"):
                response.headers["Allow"] = allowed
            return response
        except Refusal as refusal:
            return _refusal(refusal.status, str(refusal))
        except SchedulerError as error:
            if isinstance(error, StoreUnavailable) or error.field == "store":
                return self._without_store(error)
            status = next(
                (code for kind, code in _STATUSES.items() if isinstance(error, kind)), 409
            )
            return _refusal(status, str(error))

    def _without_store(self, error: SchedulerError) -> web.Response:
        """The cause names files and servers, which are not a caller's business."""
        if time.monotonic() > self._quiet_until:
            self._quiet_until = time.monotonic() + _SECONDS_BETWEEN_WARNINGS
            self._warn(str(error))
        return _refusal(503, "the store cannot be used now; the server's log says why")


def _refusal(status: int, message: str) -> web.Response:
    response = web.json_response({"error": message}, status=status, headers=_HEADERS.get(status))
    # The rest of its body may be unread.
    response.force_close()
    return response


def _text(samples: list[Sample]) -> bytes:
    return "".join(f"{line}\n" for line in exposition(samples)).encode()
