"""`service`: the daemon under systemd or launchd."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from textwrap import indent

from scheduler_tui.cli.admin.daemon import (
    OPTIONS,
    given_options,
    remembered_words,
    with_remembered,
)
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT, Flag
from scheduler_tui.cli.output import text
from scheduler_tui.cli.workspace import is_usual_store
from scheduler_tui.engine.daemon.options import Options
from scheduler_tui.engine.daemon.process import daemon_comes_up
from scheduler_tui.engine.service.accounts import (
    Account,
    acting_as,
    find_account,
    give_system_places,
    require_can_run_program,
)
from scheduler_tui.engine.service.install import (
    Service,
    in_place_of_daemon,
    install_service,
    is_system,
    plan_service,
    remove_service,
)
from scheduler_tui.errors import BadInput
from scheduler_tui.workspace.reports.selections import store_location

WHOSE = (
    Flag("system", None, "A service of the system, not of your login; the default for root."),
    Flag("user", "NAME", "A service of the system that runs as this user, on their store."),
)
_START_UP = 4.0


@command(
    "service install",
    WHOSE,
    OPTIONS,
    REPORT,
    examples=[
        "scheduler service install",
        "scheduler service install --ping https://example.com/up",
        "scheduler service install --system --user backup",
    ],
)
def install(call: Call) -> None:
    """Keep the daemon running, after you log out and after a reboot.

    It makes a systemd service, or on macOS a launchd agent, and starts it. Run it again to
    change the options or to restart the daemon; running jobs go on.
    """
    account = _account(call)
    _prepare(call, account)
    with _as_its_user(call):
        service, options = _planned(call)
        warnings = install_service(call.ws, service, options.name)
        running = daemon_comes_up(call.ws, options.name, _START_UP)
        store = store_location(call.ws)
    if not running:
        warnings.append("its daemon has not started yet; `scheduler doctor` looks into that")
    words = f"Installed {service.path}{'; the daemon is running' if running else ''}."
    if account and is_system(service.path):
        sudo = "sudo" if account.pw_uid == 0 else f"sudo -u {account.pw_name}"
        words += f"\nIt runs as {account.pw_name}, on {store}."
        words += f" Use it with `{sudo} scheduler`." if is_usual_store(call.store_name) else ""
    call.report({"path": str(service.path), "running": running, "warnings": warnings}, words)
    for warning in warnings:
        text.warn(warning)


@command("service remove", WHOSE, REPORT, examples=["scheduler service remove"])
def remove(call: Call) -> None:
    """Stop the service and remove it. Running jobs go on."""
    with _as_its_user(call):
        path, warnings = remove_service(call.ws)
    words = f"Removed {path}. Nothing starts until a loop runs again."
    call.report({"path": str(path), "warnings": warnings}, words)
    for warning in warnings:
        text.warn(warning)


@command("service print", WHOSE, OPTIONS, REPORT, examples=["scheduler service print"])
def print_service(call: Call) -> None:
    """Print the file that `service install` would write."""
    if call.given(WHOSE):
        _prepare(call, _account(call))
    with _as_its_user(call):
        service, _ = _planned(call)
    whole = service.text
    if service.secrets:
        whole += indent(f"\nIn {service.secrets_path}:\n{service.secrets}", "# ")
    call.report({"path": str(service.path), "text": whole}, lambda: print(whole, end=""))


def _account(call: Call) -> Account | None:
    """The user of a system service, if it may be one."""
    given = call.given(WHOSE)
    if sys.platform != "darwin":
        return find_account(given.get("user")) if given or os.geteuid() == 0 else None
    if given:
        raise BadInput("needs systemd; here the service is a launchd agent", field=min(given))
    return None


def _prepare(call: Call, account: Account | None) -> None:
    """Before the store is opened, which settles where it is."""
    if account and os.geteuid() == 0:
        require_can_run_program(account)
        if is_usual_store(call.store_name):
            give_system_places(account)


@contextmanager
def _as_its_user(call: Call) -> Iterator[None]:
    with acting_as(_account(call)), closing(call):
        yield


def _planned(call: Call) -> tuple[Service, Options]:
    given = named = given_options(call)
    if "forget" not in call.given(OPTIONS):
        named = in_place_of_daemon(call.ws, given)
    options = with_remembered(call, named)
    for note in remembered_words(given, options):
        text.note(note)
    return plan_service(call.ws, options, system=bool(call.given(WHOSE))), options
