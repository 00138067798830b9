"""`POST /hooks/NAME`. Whatever can be refused without the body or a write is refused first."""

import asyncio
from collections import defaultdict

from aiohttp import HttpVersion11, web

from scheduler_tui.errors import BadInput
from scheduler_tui.formats.records import run_record
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data, parse_data
from scheduler_tui.model.run import Run
from scheduler_tui.server.callers import Allowance, Connections
from scheduler_tui.server.workers import SharedRead, Worker
from scheduler_tui.workspace.runs.hook_calls import WrongToken, call_hook, token_digests
from scheduler_tui.workspace.schedules.hooks import digest_of
from scheduler_tui.workspace.workspace import Workspace


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Hooks:
    def __init__(self, reader: Worker, writer: Worker, connections: Connections) -> None:
        self._digests = SharedRead(reader, token_digests)
        # As last read. The write checks a token again.
        self._known: set[str] = set()
        self._writer = writer
        self._connections = connections
        self._allowances: dict[str, Allowance] = defaultdict(Allowance)

    async def post(self, request: web.Request) -> web.Response:
        digest = await self._checked(request.headers.get("Authorization", ""))
        allowance = self._allowances[digest]
        if not allowance.take():
            raise Refusal(429, f"a token may make {limits.HOOK_CALLS_A_SECOND} calls a second")
        name, key = request.match_info["name"], request.headers.get("Idempotency-Key")
        with self._connections.trusting(request):
            body = await _body(request)

            def call(ws: Workspace) -> tuple[Run, bool]:
                return call_hook(ws, digest, name, _data(body), key)

            # Only the wait is cut short: a write that has begun gets its true answer.
            try:
                await asyncio.wait_for(allowance.turn.acquire(), limits.REQUEST_SECONDS)
            except TimeoutError:
                raise Refusal(503, "the store is busy, and nothing was started") from None
            try:
                run, is_new = await self._writer.write(call)
            except WrongToken:
                self._known.discard(digest)
                raise
            finally:
                allowance.turn.release()
        status = 409 if run.state == "skipped" else 202 if is_new else 200
        return web.json_response(run_record(run), status=status)

    async def _checked(self, authorization: str) -> str:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer":
            if (digest := digest_of(token.strip())) not in self._known:
                self._known = await self._digests.get()
            if digest in self._known:
                return digest
        raise WrongToken


async def put_off_continue(request: web.Request) -> None:
    """aiohttp would ask for the body before the token is checked."""


async def _body(request: web.Request) -> bytes:
    too_large = Refusal(413, "the body is over 1 MiB; send a path or a URL instead")
    if (request.content_length or 0) > limits.DATA_BYTES:
        raise too_large
    expects = request.headers.get("Expect", "").lower() == "100-continue"
    if expects and request.version == HttpVersion11 and request.transport:
        request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    try:
        return await asyncio.wait_for(request.read(), limits.REQUEST_SECONDS)
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError:
        raise Refusal(408, f"the body took over {limits.REQUEST_SECONDS} s to come") from None
    except (ConnectionError, web.RequestPayloadError):
        raise Refusal(400, "the body was cut short") from None


def _data(body: bytes) -> Data:
    try:
        text = body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput("is not UTF-8; send plain JSON, uncompressed", field="body") from None
    return parse_data(text, "body") if text.strip() else {}
