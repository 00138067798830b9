"""`serve`."""

import sys
from ipaddress import ip_address
from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT
from scheduler_tui.cli.output import text
from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.fields.values import read_number


@command("serve", REPORT, examples=["scheduler serve", "scheduler serve --port 9100"])
def serve(
    call: Call,
    bind: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here (default: 127.0.0.1).")
    ] = "127.0.0.1",
    port: Annotated[
        str, typer.Option(metavar="N", help="On this port (default: 8642); 0 takes a free one.")
    ] = "8642",
) -> None:
    """Answer HTTP: POST /hooks/NAME, /metrics and /healthz.

    It runs in the foreground, and only queues runs: a loop starts them.
    """
    number = read_number(port, "port", 0, 65535)
    try:
        from scheduler_tui.server import listener, routes
    except ModuleNotFoundError as error:
        if error.name != "aiohttp":
            raise
        raise SchedulerError(
            "this needs the extra `serve`; reinstall as 'scheduler-tui[serve]'"
        ) from None
    open_workspace = call.ws.open_another
    with listener.listen(bind.strip(), number) as socket:
        address, number = socket.getsockname()[:2]
        url = f"http://{f'[{address}]' if ':' in address else address}:{number}"
        if not ip_address(address).is_loopback:
            text.warn("tokens travel unencrypted and /metrics is open; put a TLS proxy in front.")
        call.warn_if_no_loop()
        call.close()

        def ready() -> None:
            call.report({"url": url}, f"Listening on {url}")
            sys.stdout.flush()

        listener.serve(routes.Routes(open_workspace, text.warn), socket, ready)
