"""Keeps the values of `{env.NAME}` out of what is stored, even where a server sends them back."""

import os
from collections.abc import Mapping
from typing import Any

from scheduler_tui.keeper.masking.names import SHORTEST
from scheduler_tui.keeper.masking.spellings import spellings
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.masks import MASK
from scheduler_tui.model.flows.placeholders import placeholders_in

# What the scheduler tells each job about its run is no secret.
_FACTS = ("RUN_ID", "NAME", "ATTEMPT", "ENVIRONMENT", "PLANNED_AT", "LAST_SUCCESS_AT")


class Secrets:
    def __init__(self, request: Data, environ: Mapping[str, str]) -> None:
        paths = {each.path for each in placeholders_in(request, "http") if each.root == "env"}
        names = {path.removeprefix("env.") for path in paths}
        names -= {f"SCHEDULER_{fact}" for fact in _FACTS}
        found = {os.fsdecode(each) for name in names for each in spellings(environ.get(name, ""))}
        self._spellings = sorted(found, key=len, reverse=True)

    def hidden(self, text: str, shortest: int = 1) -> str:
        for spelling in self._spellings:
            if len(spelling) >= shortest:
                text = text.replace(spelling, MASK)
        return text

    def hidden_within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.hidden_within(k): self.hidden_within(item) for k, item in value.items()}
        if isinstance(value, list):
            return [self.hidden_within(item) for item in value]
        return self.hidden(value, SHORTEST) if isinstance(value, str) else value
