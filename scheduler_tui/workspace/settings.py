"""The settings in `config.toml`."""

from dataclasses import fields
from datetime import timedelta
from pathlib import Path
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.files import replacing
from scheduler_tui.frozen import frozen
from scheduler_tui.model import limits
from scheduler_tui.model.fields.values import read_number, read_text, suggestion
from scheduler_tui.timing.zones import find_zone, machine_zone

_RANGES = {
    "max_ahead_days": (1, 36_500),
    "max_running": (1, 10_000),
    "output_mib": (1, 10_000),
    "keep_days": (1, 36_500),
    "lease_seconds": (3, 86_400),
}


@frozen
class Settings:
    display_zone: str | None = None
    max_ahead_days: int = 366
    max_running: int = 64
    output_mib: int = 10
    keep_days: int = 90
    lease_seconds: int = 60

    @property
    def lease(self) -> timedelta:
        return timedelta(seconds=self.lease_seconds)

    @property
    def max_ahead(self) -> timedelta:
        return timedelta(days=self.max_ahead_days)

    @property
    def shown_zone(self) -> str:
        """The zone that times are shown in. Showing must work where the machine names none."""
        try:
            return self.display_zone or machine_zone()
        except BadInput:
            return "UTC"


def load_settings(path: Path) -> Settings:
    return Settings(**_read(path))


def save_setting(path: Path, name: str, value: object) -> Settings:
    """A value of None goes back to the default."""
    import tomli_w

    name = setting_name(name)
    values = _read(path, but=name)
    if value is not None:
        values[name] = read_setting(name, value)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path, 0o666) as draft:
            draft.write_text(tomli_w.dumps(values), encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}", field="settings") from None
    return Settings(**values)


def _read(path: Path, but: str | None = None) -> dict[str, Any]:
    """`but` is left out unchecked, so that a bad value can be replaced."""
    try:
        if not path.exists():
            return {}
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
        if len(content) > limits.FILE_BYTES:
            raise BadInput("is over 10 MiB")
        import tomllib

        table = tomllib.loads(content.decode("utf-8-sig"))
        named = {setting_name(key): value for key, value in table.items()}
        return {name: read_setting(name, value) for name, value in named.items() if name != but}
    except (OSError, ValueError, RecursionError, BadInput) as error:
        raise BadInput(f"{path}: {error}", field="settings") from None


def setting_name(key: str) -> str:
    name = key.strip().lower().replace("-", "_")
    names = [each.name for each in fields(Settings)]
    if name not in names:
        hint = suggestion(name, names) or f"; the settings are {', '.join(names)}"
        raise BadInput(f"is not a setting{hint}", field=key)
    return name


def read_setting(name: str, value: object) -> Any:
    if name == "display_zone":
        try:
            return find_zone(read_text(value, name))
        except BadInput as error:
            raise BadInput(error.message, field=name) from None
    least, most = _RANGES[name]
    return read_number(value, name, least=least, most=most)
