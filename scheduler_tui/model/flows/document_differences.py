"""How two versions of a flow differ, key by key."""

import json
from typing import Any

from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.spec_fields import masked
from scheduler_tui.model.flows.checks.document import place_of


def document_differences(stored: str, document: Data) -> list[tuple[str, Any, Any]]:
    """(key, old, new), masked. Its own schedules are left to be compared as schedules."""
    old, new = _keys(json.loads(stored)), _keys(document)
    shown_old, shown_new = masked(old), masked(new)
    return [
        (key, shown_old.get(key), shown_new.get(key))
        for key in old | new
        # As text, because to Python `true` equals 1.
        if json.dumps(old.get(key), sort_keys=True) != json.dumps(new.get(key), sort_keys=True)
    ]


def _keys(document: Data) -> Data:
    keys = {key: value for key, value in document.items() if key not in ("steps", "schedules")}
    keys |= {f"inputs.{name}": each for name, each in keys.pop("inputs", {}).items()}
    steps = {
        f"step {step['name']}" if step.get("name") else place_of("step", index, None): step
        for index, step in enumerate(document["steps"])
    }
    keys["steps"] = [place.removeprefix("step ") for place in steps]
    for place, step in steps.items():
        keys |= {f"{place}: {key}": value for key, value in step.items() if key != "name"}
    return keys
