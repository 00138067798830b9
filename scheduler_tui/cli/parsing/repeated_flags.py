"""A flag that is given more than once. One that names a set adds up; of any other, the last wins.

Warnings name the flag and never its values, which may be secrets.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from typer.core import TyperOption

from scheduler_tui.cli.output import text
from scheduler_tui.model.data import repeated_keys


def warn_of_repeats(command: Any, ctx: Any, args: list[str]) -> None:
    """Parses apart from the command, whose own parsing keeps no trace of what it drops."""
    if not ctx.resilient_parsing:
        values, _, given = command.make_parser(ctx).parse_args(list(args))
        for what in _overridden(Counter(given), values, ctx.find_root().params):
            text.warn(f"{what} is given more than once; only the last one counts.")


def _overridden(
    given: Counter[Any], values: dict[str, Any], before_command: dict[str, Any]
) -> Iterator[str]:
    for option, times in given.items():
        if not isinstance(option, TyperOption):
            continue
        name = "/".join([option.opts[0], *option.secondary_opts])
        if name == "--store" and before_command.get("store") is not None:
            times += 1
        if option.metavar == "JSON":
            yield from (f"{name}'s key {key[:60]}" for key in repeated_keys(values[option.name]))
        if option.metavar == "KEY=VALUE":
            keys = Counter(pair.partition("=")[0] for pair in values[option.name] if "=" in pair)
            yield from (f"{name} {key[:60]}" for key, count in keys.items() if count > 1)
        elif times > 1 and not option.multiple and (option.secondary_opts or not option.is_flag):
            yield name
