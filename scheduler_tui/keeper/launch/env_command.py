"""Asking a vault's own tool for a job's variables, in the launcher."""

import json

from scheduler_tui.keeper.launch.calls import call
from scheduler_tui.keeper.launch.env_file import LONGEST, assignments
from scheduler_tui.keeper.launch.program import CannotStartError

_SECONDS = 120


def run_env_command(
    command: str, env: dict[str, str]
) -> tuple[dict[str, str], CannotStartError | None]:
    """The variables that it gave, and why the job cannot start if it cannot."""
    failure, printed = call(["/bin/sh", "-c", command], env, _SECONDS, LONGEST)
    found = {}
    try:
        text = printed.decode().removeprefix("\ufeff").replace("\r\n", "\n")
        found = _members(text) if text.lstrip().startswith("{") else assignments(text, env)
    except UnicodeDecodeError:
        failure = failure or "its output is not UTF-8 text"
    except json.JSONDecodeError as error:
        failure = failure or f"its output is not valid JSON, at line {error.lineno}"
    except ValueError as error:
        failure = failure or f"in its output, {error}"
    # In `vault … | jq …` the shell tells only how the last program ended.
    if not (failure or found):
        failure = "it printed no variables"
    if not failure:
        return found, None
    refusal = CannotStartError(f"its env command failed: {failure}")
    refusal.may_pass = True
    return found, refusal


def _members(text: str) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in json.loads(text).items()
        if value is not None and not name.startswith("SCHEDULER_")
    }
