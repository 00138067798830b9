"""An `http` step's process. It alone sees `{env.NAME}`; the keeper's timeout is its deadline.

The step comes on standard input, and the reply goes to the `SCHEDULER_OUTPUT` file.
"""

import errno
import json
import os
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from scheduler_tui import __version__
from scheduler_tui.engine.flows.secrets import Secrets
from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data, check_data
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.flows.requests import Request, build_request
from scheduler_tui.optional_imports import hidden
from scheduler_tui.workspace.network import trust_system_store

# Given click, httpx loads its own command line too, with Rich and Pygments.
with hidden("click"):
    import httpx

    from scheduler_tui.workspace.proxies import ProxyChooser

_REDIRECTS = 5
_RETRY_FULL_DISK = 0.25
_SHOWN_OF_A_FAILURE = 2000
_HEADERS = {"user-agent": f"scheduler-tui/{__version__}", "accept-encoding": "gzip"}
# An ImportError tells of a SOCKS proxy, for which httpx needs another library.
_FAILURES = (SchedulerError, httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError)


def main() -> int:
    order = json.load(sys.stdin)
    action, secrets = order["request"], Secrets(order["request"], os.environ)
    variables = json.loads(Path(os.environ["SCHEDULER_DATA"]).read_bytes())
    # As the flow has it: filled in, it could show an environment's variables.
    call = mask_credentials(f"{action['method']} {action['url']}")
    try:
        status, body = _exchange(build_request(action, variables | {"env": os.environ}))
        reply: Data = {"status": status}
        _say(f"{call}: HTTP {status}")
        if status >= 400:
            _say(secrets.hidden(body)[:_SHOWN_OF_A_FAILURE])
            reply["error"] = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
        elif order["keep_body"]:
            reply["body"] = secrets.hidden_within(_parsed(body))
            check_data({"reply": reply}, "reply")
    except _FAILURES as error:
        reply = {"error": secrets.hidden(mask_credentials(_words(error)))}
        _say(f"{call}: {reply['error']}")
    result = json.dumps({"reply": reply}, ensure_ascii=False)
    hand_back(Path(os.environ["SCHEDULER_OUTPUT"]), result.encode(errors="replace"))
    return 1 if "error" in reply else 0


def hand_back(path: Path, result: bytes) -> None:
    """Waits out a full disk: the call has been made, and a failure would have it made again."""
    while True:
        try:
            path.write_bytes(result)
            return
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
        time.sleep(_RETRY_FULL_DISK)


def _exchange(wanted: Request) -> tuple[int, str]:
    headers = {name.encode(): text.encode() for name, text in (_HEADERS | wanted.headers).items()}
    trust_system_store()
    with httpx.Client(transport=ProxyChooser(httpx.create_ssl_context()), timeout=None) as client:
        request = client.build_request(
            wanted.method, wanted.url, headers=headers, content=wanted.content
        )
        for _ in range(_REDIRECTS + 1):
            with closing(client.send(request, stream=True)) as response:
                if response.status_code not in (301, 302, 303, 307, 308):
                    text = _content(response).decode(response.encoding or "utf-8", "replace")
                    return response.status_code, text.removeprefix("\ufeff")
                request = _redirected(request, response)
    raise BadInput(f"it was redirected more than {_REDIRECTS} times")


def _redirected(request: httpx.Request, response: httpx.Response) -> httpx.Request:
    status, following = response.status_code, response.next_request
    if following is None:
        raise BadInput(f"HTTP {status} is a redirect, but names no address")
    if _origin(following.url) != _origin(request.url):
        raise BadInput(
            f"HTTP {status} leads to another server, which would be"
            " given this call's headers and data; call that address directly"
        )
    # With a 303 the server says that it has taken the request, and where the result is.
    if following.method == request.method or status == 303:
        return following
    if status == 302:
        # Forms and many services answer so after taking a call, which must not be made twice.
        _say(
            f"Warning: HTTP 302 is followed by a GET, without the {request.method}'s body."
            " If the server has moved, it never got that; call the new address directly."
        )
        return following
    # A 301: httpx would go on with an empty GET, as browsers do.
    return httpx.Request(
        request.method, following.url, headers=request.headers, content=request.content
    )


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _content(response: httpx.Response) -> bytes:
    content = bytearray()
    for piece in _unpacked(response):
        content += piece
        if len(content) > limits.DATA_BYTES:
            raise BadInput("the reply is over 1 MiB; fetch it to a file with a run step instead")
    return bytes(content)


def _unpacked(response: httpx.Response) -> Iterator[bytes]:
    """httpx would unpack each piece whole, however large it turned out."""
    packing = response.headers.get("content-encoding", "identity").strip().lower()
    if packing in ("", "identity"):
        yield from response.iter_raw()
        return
    # The extra 32 makes zlib take both gzip's header and its own.
    unpacker, packed = zlib.decompressobj(zlib.MAX_WBITS + 32), False
    try:
        for piece in response.iter_raw():
            packed = True
            yield unpacker.decompress(piece, limits.DATA_BYTES + 1)
            if unpacker.eof:
                return
    except zlib.error:
        pass
    if packed:
        raise BadInput(f"the reply, packed as {packing[:20]!r}, cannot be unpacked")


def _parsed(body: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(body, parse_constant=str)
    return body


def _words(error: Exception) -> str:
    if isinstance(error, SchedulerError):
        return str(error)
    if isinstance(error, httpx.ConnectError):
        return f"cannot connect: {error}"
    if isinstance(error, httpx.InvalidURL | httpx.LocalProtocolError):
        # Their messages quote pieces of the request.
        return "the URL or a header is not valid once it is filled in"
    return f"the call failed: {error or type(error).__name__}"


def _say(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace") + b"\n")


if __name__ == "__main__":
    sys.exit(main())
