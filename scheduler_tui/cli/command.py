"""Declares commands, and turns them into Typer's when one is asked for."""

import inspect
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, Any, TypeVar, cast

import typer
from typer._coercion import PassThroughRuntimeParam
from typer.core import TyperCommand, TyperOption

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.catalog import CATALOG, FOUNDING
from scheduler_tui.cli.flags import CHANGE, STORE, Flag
from scheduler_tui.cli.hints import require_values
from scheduler_tui.cli.repeated_flags import warn_of_repeats
from scheduler_tui.errors import SchedulerError

Function = TypeVar("Function", bound=Callable[..., int | None])

_FLAG = "flag_"


@dataclass(frozen=True)
class Declared:
    # As typed: "show", or "pool set".
    path: str
    function: Callable[..., int | None]
    flags: Sequence[Flag]
    examples: Sequence[str]
    # What its family does when no subcommand is named.
    default: bool

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""


_DECLARED: dict[str, Declared] = {}


def command(
    path: str, *flags: Sequence[Flag], examples: Sequence[str], default: bool = False
) -> Callable[[Function], Function]:
    """The function takes a `Call`, then Typer's parameters, and may return an exit code."""

    def declare(function: Function) -> Function:
        shared = dict.fromkeys(flag for group in (*flags, [STORE]) for flag in group)
        _DECLARED[path] = Declared(path, function, list(shared), examples, default)
        return function

    return declare


def declared_under(name: str) -> list[Declared]:
    """The command of that name, or the subcommands of that family."""
    import_module(f"scheduler_tui.cli.{CATALOG[name].module}")
    members = [each for path, each in _DECLARED.items() if path.split()[0] == name]
    # A family may span modules, and its order must not depend on which was imported first.
    return sorted(members, key=lambda each: each.function.__module__)


def taking_text_as_typed(parameters: list[Any]) -> list[Any]:
    """Typer would import Pydantic, which nearly doubles the start-up time, to check mere text."""
    for parameter in parameters:
        kind = parameter.type_descriptor
        if kind.annotation in (str, list[str], bool):
            parameter._runtime_param = PassThroughRuntimeParam(kind.parameter_info, object)
    return parameters


class Command(TyperCommand):
    declared: Declared
    after_dashes: Sequence[str] = ()

    def get_params(self, ctx: Any) -> list[Any]:
        return taking_text_as_typed(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        self.after_dashes = args[args.index("--") + 1 :] if "--" in args else ()
        if not ctx.resilient_parsing:
            options = [each for each in self.params if isinstance(each, TyperOption)]
            valued = {name for each in options if not each.is_flag for name in each.opts}
            names = {name for each in options for name in (*each.opts, *each.secondary_opts)}
            require_values(args, valued, names)
        warn_of_repeats(self, ctx, args)
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        from scheduler_tui.cli.help import write_command_help

        write_command_help(self, formatter)


def build(declared: Declared) -> Command:
    def run(ctx: typer.Context, **values: Any) -> int:
        given = {flag.name: values.pop(_FLAG + flag.name) for flag in declared.flags}
        root = ctx.find_root()
        if given["store"] is None:
            given["store"] = root.params.get("store")
        given = {name: value for name, value in given.items() if value is not None}
        founds = declared.path in FOUNDING
        call = Call(
            given,
            root.obj,
            built.after_dashes,
            may_make_store=founds and not values.get("dry_run"),
            may_write=founds or set(CHANGE) <= set(declared.flags),
        )
        try:
            code = declared.function(call, **values) or 0
            call.warn_if_moved()
            return code
        except SchedulerError as error:
            if error.field != "store":
                call.warn_if_moved()
            if error.field == "when":
                error.message = re.sub(r"(?<=one of ).*", _as_flags, error.message)
            if error.field == "at" and "in" in given:
                error.field = "in"
            if error.field == "store" and not call.store and os.environ.get("SCHEDULER_STORE"):
                error.field = "SCHEDULER_STORE"
            else:
                error.field = error.field and _as_typed(error.field, built)
            raise
        finally:
            call.close()

    _, *own = inspect.signature(declared.function).parameters.values()
    context = inspect.Parameter("ctx", inspect.Parameter.POSITIONAL_ONLY, annotation=typer.Context)
    parameters = [context, *own, *map(_parameter, declared.flags)]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command(declared.path.split()[-1], cls=Command, help=declared.help)(run)
    built = cast(Command, typer.main.get_command(app))
    built.declared = declared
    return built


def _parameter(flag: Flag) -> inspect.Parameter:
    kind: Any = bool if flag.value is None else list[str] if flag.kind == "many" else str
    option = typer.Option(
        *flag.spellings, metavar=flag.value, help=flag.help, rich_help_panel=flag.section
    )
    return inspect.Parameter(
        _FLAG + flag.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


def _as_typed(field: str, built: Any) -> str:
    """The field as its flag, where this command has one."""
    flag = "--" + field.replace("_", "-")
    return flag if any(flag in parameter.opts for parameter in built.params) else field


def _as_flags(names: re.Match[str]) -> str:
    return re.sub(r"\w+", r"--\g<0>", names[0])
