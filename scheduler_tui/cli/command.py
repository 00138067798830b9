"""Declares commands, and finds them by name."""

import inspect
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TypeVar

from scheduler_tui.cli.command_list import CATALOG
from scheduler_tui.cli.flags import STORE, Flag
from scheduler_tui.frozen import frozen

Function = TypeVar("Function", bound=Callable[..., int | None])


@frozen
class Declared:
    # As typed: "show", or "pool set".
    path: str
    function: Callable[..., int | None]
    flags: Sequence[Flag]
    examples: Sequence[str]
    # What its family does when no subcommand is named.
    default: bool
    # The options that `--help` shows if not all fit a screen. Without any, all but the common ones.
    everyday: Sequence[str]
    # Options that still work, but that help leaves out: they add nothing to this command.
    hidden: Sequence[str]

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]


_DECLARED: dict[str, Declared] = {}


def command(
    path: str,
    *flags: Sequence[Flag],
    examples: Sequence[str],
    default: bool = False,
    everyday: Sequence[str] = (),
    hidden: Sequence[str] = (),
) -> Callable[[Function], Function]:
    """The function takes a `Call`, then Typer's parameters, and may return an exit code."""

    def declare(function: Function) -> Function:
        shared = dict.fromkeys(flag for group in (*flags, [STORE]) for flag in group)
        _DECLARED[path] = Declared(
            path, function, list(shared), examples, default, everyday, hidden
        )
        return function

    return declare


def declared_under(name: str) -> list[Declared]:
    """The command of that name, or the subcommands of that family."""
    import_module(f"scheduler_tui.cli.{CATALOG[name].module}")
    members = [each for path, each in _DECLARED.items() if path.split()[0] == name]
    # A family may span modules, and its order must not depend on which was imported first.
    return sorted(members, key=lambda each: each.function.__module__)
