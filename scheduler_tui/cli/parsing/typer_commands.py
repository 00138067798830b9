"""Turns a declared command into Typer's, when it is asked for."""

import inspect
import os
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Annotated, Any, cast

import typer
from typer.core import TyperCommand, TyperOption

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import Declared
from scheduler_tui.cli.command_list import FOUNDING
from scheduler_tui.cli.flags import CHANGE, Flag
from scheduler_tui.cli.parsing.help import command_help
from scheduler_tui.cli.parsing.hints import require_values
from scheduler_tui.cli.parsing.repeated_flags import warn_of_repeats
from scheduler_tui.cli.parsing.typer_private import taking_text_as_typed
from scheduler_tui.errors import SchedulerError

_FLAG = "flag_"


class Command(TyperCommand):
    declared: Declared
    after_dashes: Sequence[str] = ()
    leading_words = 0

    def get_params(self, ctx: Any) -> list[Any]:
        return taking_text_as_typed(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        self.after_dashes = args[args.index("--") + 1 :] if "--" in args else ()
        self.leading_words = len(list(takewhile(lambda word: not word.startswith("-"), args)))
        if not ctx.resilient_parsing:
            options = [each for each in self.params if isinstance(each, TyperOption)]
            valued = {name for each in options if not each.is_flag for name in each.opts}
            names = {name for each in options for name in (*each.opts, *each.secondary_opts)}
            require_values(args, valued, names)
        warn_of_repeats(self, ctx, args)
        return super().parse_args(ctx, args)

    def get_help(self, ctx: Any) -> str:
        return command_help(self.declared, self.params, ctx)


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
            command=declared.path,
            leading_words=built.leading_words,
            may_make_store=founds and not (values.get("dry_run") or values.get("check")),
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
            if error.field == "store" and not call.store_name and os.environ.get("SCHEDULER_STORE"):
                error.field = "SCHEDULER_STORE"
            else:
                error.field = error.field and _as_typed(error.field, built)
            raise
        finally:
            call.close()

    _, *own = inspect.signature(declared.function).parameters.values()
    context = inspect.Parameter("ctx", inspect.Parameter.POSITIONAL_ONLY, annotation=typer.Context)
    parameters = [context, *own, *(_parameter(flag, declared) for flag in declared.flags)]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command(declared.path.split()[-1], cls=Command, help=declared.help)(run)
    built = cast(Command, typer.main.get_command(app))
    built.declared = declared
    return built


def _parameter(flag: Flag, declared: Declared) -> inspect.Parameter:
    kind: Any = bool if flag.value is None else list[str] if flag.kind == "many" else str
    option = typer.Option(
        *flag.spellings,
        metavar=flag.value,
        help=flag.help,
        rich_help_panel=flag.section,
        hidden=flag.spellings[0] in declared.hidden,
    )
    return inspect.Parameter(
        _FLAG + flag.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


def _as_typed(field: str, built: Any) -> str:
    """The field as its flag, where this command has one."""
    flag = _flag(field)
    return flag if any(flag in parameter.opts for parameter in built.params) else field


def _as_flags(names: re.Match[str]) -> str:
    return re.sub(r"\w+", lambda name: _flag(name[0]), names[0])


def _flag(field: str) -> str:
    return "--" + field.replace("_", "-")
