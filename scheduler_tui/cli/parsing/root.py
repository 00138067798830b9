"""`scheduler` itself, which finds the command that was named or else opens the app."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from scheduler_tui import __version__
from scheduler_tui.cli.app import open_app
from scheduler_tui.cli.command import Declared, declared_under
from scheduler_tui.cli.command_list import CATALOG
from scheduler_tui.cli.flags import STORE
from scheduler_tui.cli.output import text
from scheduler_tui.cli.parsing.help import ask_for_whole_help, family_help, root_help
from scheduler_tui.cli.parsing.hints import unknown_command, usage_hint
from scheduler_tui.cli.parsing.repeated_flags import warn_of_repeats
from scheduler_tui.cli.parsing.typer_commands import build
from scheduler_tui.cli.parsing.typer_private import (
    CompletionItem,
    answer_completion,
    taking_text_as_typed,
)
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.workspace.workspace import Clock

_HELP = ["--help", "-h"]
_SUMMARIES = {name: entry.summary for name, entry in CATALOG.items()}
_SUMMARIES["help"] = "List every command, or every option of one"


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return taking_text_as_typed(super().get_params(ctx))


class Family(_Group):
    """A command with subcommands, such as `pool`."""

    def __init__(self, name: str, members: list[Declared]) -> None:
        super().__init__(name=name, commands=[build(each) for each in members])
        self._members = members
        self._default = [each.path.split()[-1] for each in members if each.default]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args and (args[0] in _HELP or not args[0].startswith("-"))
        if not (named or ctx.resilient_parsing):
            args = [*(self._default or ["--help"]), *args]
        elif not (ctx.resilient_parsing or args[0] in (*_HELP, *self.commands)):
            raise unknown_command([self.name or "", args[0]], self.commands)
        return super().parse_args(ctx, args)

    def get_help(self, ctx: Any) -> str:
        return family_help(self.name or "", self._members, ctx)


class Root(_Group):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        warn_of_repeats(self, ctx, args)
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(CATALOG)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in CATALOG:
            return None
        members = declared_under(cmd_name)
        return build(members[0]) if members[0].path == cmd_name else Family(cmd_name, members)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] == "help":
            ask_for_whole_help(ctx)
            args = [*(word for word in args if word != "help"), "--help"]
        if not (args[0] in CATALOG or args[0].startswith("-") or ctx.resilient_parsing):
            raise unknown_command(args[:1], _SUMMARIES)
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        """From the catalog, since importing every command would make Tab slow."""
        if incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        names = [name for name in _SUMMARIES if name.startswith(incomplete)]
        return [CompletionItem(name, help=_SUMMARIES[name]) for name in names]

    def get_help(self, ctx: Any) -> str:
        return root_help(self.params, ctx)


def parse_and_run(arguments: list[str], clock: Clock) -> int:
    root = build_root()
    answer_completion(root)
    try:
        with root.make_context("scheduler", list(arguments), obj=clock) as context:
            return int(root.invoke(context) or 0)
    except typer.Exit as exit:
        return exit.exit_code
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        # It repeats what was typed, which may be a misplaced URL.
        message = mask_credentials(error.format_message())
        text.fail(message, usage_hint(getattr(context, "command_path", "scheduler"), arguments))
        return error.exit_code
    except typer.Abort:
        raise KeyboardInterrupt from None


def build_root() -> Any:
    app = typer.Typer(
        cls=Root,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": _HELP},
    )
    app.callback(invoke_without_command=True)(_scheduler)
    return typer.main.get_command(app)


def _scheduler(
    ctx: typer.Context,
    store: Annotated[str | None, typer.Option(metavar=STORE.value, help=STORE.help)] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"scheduler {__version__}")
        raise typer.Exit
    if ctx.invoked_subcommand is None:
        raise typer.Exit(open_app(store, ctx.obj))
