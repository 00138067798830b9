"""A service's `Exec` lines."""

import re
from collections.abc import Callable
from itertools import groupby

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.systemd.syntax import raw_words, unquoted
from scheduler_tui.importers.systemd.units import Unit


@frozen
class Command:
    # Such as `-`, which ignores a failure.
    prefixes: str
    words: tuple[str, ...]

    @property
    def program(self) -> str:
        return self.words[0]


def commands_of(service: Unit, key: str, expand: Callable[[str], str]) -> list[Command]:
    found = []
    for line in service.all("Service", key):
        for is_separator, raw in groupby(raw_words(line), lambda word: word == ";"):
            if not is_separator:
                first, *rest = (";" if word == "\\;" else unquoted(word) for word in raw)
                program = re.sub(r"^[-@:+!|]+", "", first)
                if not program:
                    raise BadInput(f"{key} of {service.name} names no program")
                words = tuple(map(expand, [program, *rest]))
                found.append(Command(first.removesuffix(program), words))
    return found
