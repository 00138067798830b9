"""Every use of Typer's private names. A test fails when Typer drops one."""

from typing import Any

from typer._click.shell_completion import CompletionItem
from typer._coercion import PassThroughRuntimeParam

__all__ = ["CompletionItem", "answer_completion", "taking_text_as_typed"]


def answer_completion(root: Any) -> None:
    """If the shell's Tab key started this process, prints the choices and exits."""
    root._main_shell_completion({}, "scheduler")


def taking_text_as_typed(parameters: list[Any]) -> list[Any]:
    """Typer would import Pydantic, which nearly doubles the start-up time, to check mere text."""
    for parameter in parameters:
        kind = parameter.type_descriptor
        if kind.annotation in (str, list[str], bool):
            parameter._runtime_param = PassThroughRuntimeParam(kind.parameter_info, object)
    return parameters
