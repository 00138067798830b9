"""`config`: the settings in `config.toml`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from scheduler_tui.cli import text
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING, REPORT
from scheduler_tui.cli.tables import Column
from scheduler_tui.cli.wiring import settings_file
from scheduler_tui.workspace.settings import Settings, load_settings, save_setting, setting_name

Name = Annotated[
    str,
    typer.Argument(
        metavar="NAME", help="A setting's name.", autocompletion=lambda: list(asdict(Settings()))
    ),
]


@command("config list", LISTING, examples=["scheduler config list"], default=True)
def list_settings(call: Call) -> None:
    """List the settings, with their defaults."""
    settings = load_settings(settings_file())
    records = [_record(settings, name) for name in asdict(Settings())]
    columns: list[Column[dict[str, Any]]] = [
        Column("Name", lambda each: each["name"]),
        Column("Value", lambda each: _shown(each["value"]), least=20),
        Column("Default", lambda each: _shown(each["default"])),
    ]
    call.listing(records, dict, columns, empty="There are no settings.")
    if call.for_people:
        text.note(f"They are kept in {settings_file()}", "dim")


@command("config get", REPORT, examples=["scheduler config get keep_days"])
def get_setting(call: Call, name: Name) -> None:
    """Print one setting's value."""
    record = _record(load_settings(settings_file()), name)
    call.report(record, "" if record["value"] is None else str(record["value"]))


@command("config set", REPORT, examples=["scheduler config set display_zone Europe/Rome"])
def set_setting(
    call: Call, name: Name, value: Annotated[str, typer.Argument(help="Its new value.")]
) -> None:
    """Change a setting.

    A daemon that is running takes it up when it is restarted.
    """
    _save(call, name, value)


@command("config unset", REPORT, examples=["scheduler config unset display_zone"])
def unset_setting(call: Call, name: Name) -> None:
    """Put a setting back to its default."""
    _save(call, name, None)


def _save(call: Call, name: str, value: str | None) -> None:
    record = _record(save_setting(settings_file(), name, value), name)
    call.report(record, f"{record['name']} is now {_shown(record['value'])}.")


def _record(settings: Settings, name: str) -> dict[str, Any]:
    name = setting_name(name)
    return {"name": name, "value": getattr(settings, name), "default": getattr(Settings(), name)}


def _shown(value: object) -> str:
    return "not set" if value is None else str(value)
