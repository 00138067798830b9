"""`service`: the daemon under systemd or launchd."""

from scheduler_tui.cli.arguments import read_labels
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT, Flag
from scheduler_tui.cli.output import text
from scheduler_tui.engine.daemon.process import daemon_comes_up
from scheduler_tui.engine.daemon.service import (
    Service,
    install_service,
    plan_service,
    remove_service,
)
from scheduler_tui.engine.ping import read_ping
from scheduler_tui.workspace.spool import host_name

DAEMON = (
    Flag("host", "NAME", "The daemon's host name."),
    Flag("label", "LABEL", "A label of this host; may be repeated.", "many"),
    Flag("ping", "URL", "Have the daemon ask for this URL each minute."),
)
_START_UP = 4.0


@command(
    "service install",
    DAEMON,
    REPORT,
    examples=[
        "scheduler service install",
        "scheduler service install --ping https://example.com/up",
    ],
)
def install(call: Call) -> None:
    """Keep the daemon running, after you log out and after a reboot.

    It makes a systemd user service, or on macOS a launchd agent, and starts it. Run it again to
    change the options or to restart the daemon; running jobs go on.
    """
    service, host = _planned(call), host_name(call.given(DAEMON).get("host"))
    warnings = install_service(call.ws, service, host)
    running = daemon_comes_up(call.ws, host, _START_UP)
    if not running:
        warnings.append("its daemon has not started yet; `scheduler doctor` looks into that")
    record = {"path": str(service.path), "running": running, "warnings": warnings}
    call.report(record, f"Installed {service.path}{'; the daemon is running' if running else ''}.")
    for warning in warnings:
        text.warn(warning)


@command("service remove", REPORT, examples=["scheduler service remove"])
def remove(call: Call) -> None:
    """Stop the service and remove it. Running jobs go on."""
    path, warnings = remove_service(call.ws)
    words = f"Removed {path}. Nothing starts until a loop runs again."
    call.report({"path": str(path), "warnings": warnings}, words)
    for warning in warnings:
        text.warn(warning)


@command("service print", DAEMON, REPORT, examples=["scheduler service print"])
def print_service(call: Call) -> None:
    """Print the file that `service install` would write."""
    service = _planned(call)
    call.report(
        {"path": str(service.path), "text": service.text}, lambda: print(service.text, end="")
    )


def _planned(call: Call) -> Service:
    given = call.given(DAEMON)
    labels = read_labels(given.get("label"))
    return plan_service(call.ws, given.get("host"), labels, read_ping(given.get("ping")))
