"""How stored fields, and the differences between them, read to people."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from scheduler_tui.model.fields.spec_fields import INSTANT_FIELDS, PAIR_FIELDS, differences

_TIMES = INSTANT_FIELDS | {"skips", "paused_from", "paused_until", "muted_until"}


def _as_flag(name: str) -> str:
    return name.replace("_", "-")


class Wording(NamedTuple):
    # Is told whether to show seconds.
    time: Callable[[datetime, bool], str]
    nothing: str
    # What a changed field is called: on the command line, by the flag that changes it.
    label: Callable[[str], str] = _as_flag

    def field(self, name: str, value: Any) -> str:
        if name == "environments" and value == []:
            # A person's role then holds in all of them.
            return "no limit"
        if value is None or value in ("", [], {}):
            return self.nothing
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, list):
            items = [self.field(name, item) for item in value]
            return ("; " if any("," in item for item in items) else ", ").join(items)
        if name in _TIMES:
            instant = datetime.fromisoformat(value)
            return self.time(instant, bool(instant.second))
        if name in PAIR_FIELDS and isinstance(value, dict):
            return " ".join(f"{key}={item}" for key, item in value.items())
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value)

    def differences(
        self, before: Mapping[str, Any] | None, after: Mapping[str, Any] | None
    ) -> Iterator[tuple[str, str | None, str]]:
        """Each field that differs, as it was and as it is. With one side only, `was` is None."""
        for name, old, new in differences(before, after):
            if isinstance(old, bool) or isinstance(new, bool):
                old, new = bool(old), bool(new)
            if not (before and after):
                yield name, None, self.field(name, new if after else old)
            elif old == new:
                yield name, None, f"{self.field(name, new)} (a hidden value changed)"
            else:
                yield name, self.field(name, old), self.field(name, new)
