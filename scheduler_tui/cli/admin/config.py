"""`config`: the settings in `config.toml`, and the one that a shared store holds itself."""

from dataclasses import asdict, replace
from typing import Annotated, Any

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING, REPORT
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.cli.workspace import absent_file, settings_file
from scheduler_tui.errors import BadInput, NotAllowed, StoreUnavailable
from scheduler_tui.workspace.reports.selections import store_location
from scheduler_tui.workspace.settings import Settings, load_settings, save_setting, setting_name
from scheduler_tui.workspace.upkeep.keep_days import days_kept, set_days_kept, store_decides

_SHARED = "keep_days"

Name = Annotated[
    str,
    typer.Argument(
        metavar="NAME", help="A setting's name.", autocompletion=lambda: list(asdict(Settings()))
    ),
]


@command("config list", LISTING, examples=["scheduler config list"], default=True)
def list_settings(call: Call) -> None:
    """List the settings, with their defaults."""
    settings, shared = _in_force(call)
    records = [_record(settings, name) for name in asdict(Settings())]
    columns: list[Column[dict[str, Any]]] = [
        Column("Name", lambda each: each["name"]),
        Column("Value", lambda each: _shown(each["value"]), least=20),
        Column("Default", lambda each: _shown(each["default"])),
    ]
    call.listing(records, dict, columns, empty="There are no settings.")
    if call.for_people:
        but = "; keep_days is the store's, for everybody" if shared else ""
        text.note(f"They are kept in {settings_file()}{but}", "dim")


@command("config get", REPORT, examples=["scheduler config get keep_days"])
def get_setting(call: Call, name: Name) -> None:
    """Print one setting's value."""
    may_be_shared = setting_name(name) == _SHARED
    record = _record(_in_force(call)[0] if may_be_shared else load_settings(settings_file()), name)
    call.report(record, "" if record["value"] is None else str(record["value"]))


@command("config set", REPORT, examples=["scheduler config set display_zone Europe/Rome"])
def set_setting(
    call: Call, name: Name, value: Annotated[str, typer.Argument(help="Its new value.")]
) -> None:
    """Change a setting.

    A daemon that is running takes it up when it is restarted. On a team's store and on PostgreSQL,
    keep_days is the store's: an admin sets it for everybody, and loops need no restart.
    """
    _save(call, name, value)


@command("config unset", REPORT, examples=["scheduler config unset display_zone"])
def unset_setting(call: Call, name: Name) -> None:
    """Put a setting back to its default."""
    _save(call, name, None)


def _save(call: Call, name: str, value: str | None) -> None:
    if setting_name(name) == _SHARED and _saved_in_store(call, value):
        settings, where = _in_force(call)[0], f", for everybody who uses {store_location(call.ws)}"
    else:
        settings, where = save_setting(settings_file(), name, value), ""
    record = _record(settings, name)
    call.report(record, f"{record['name']} is now {_shown(record['value'])}{where}.")


def _saved_in_store(call: Call, value: str | None) -> bool:
    try:
        load_settings(settings_file())
    except BadInput:
        # No store opens until the file is mended, and this may be the value that is wrong.
        save_setting(settings_file(), _SHARED, None)
    if shared := _is_the_store_s(call):
        set_days_kept(call.ws, value)
    return shared


def _in_force(call: Call) -> tuple[Settings, bool]:
    """The settings, and whether one came from the store. Works while the store is away."""
    settings = load_settings(settings_file())
    try:
        if _is_the_store_s(call):
            return replace(settings, keep_days=days_kept(call.ws)), True
    except (StoreUnavailable, NotAllowed) as error:
        text.warn(f"{error.message}. If the store is shared, its own keep_days holds instead.")
    return settings, False


def _is_the_store_s(call: Call) -> bool:
    return absent_file(call.store_name) is None and store_decides(call.ws)


def _record(settings: Settings, name: str) -> dict[str, Any]:
    name = setting_name(name)
    return {"name": name, "value": getattr(settings, name), "default": getattr(Settings(), name)}


def _shown(value: object) -> str:
    return "not set" if value is None else str(value)
