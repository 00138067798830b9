"""Points from what people type out of habit to what it is called here.

These are hints and not aliases, since every spelling that works has to go on working.
"""

from collections.abc import Collection, Iterable, Sequence

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.fields.values import suggestion

_HABITS = {
    "list": "ls, list-timers, jobs",
    "add": "create, new, at",
    "delete": "rm, remove, del",
    "on": "enable, unpause",
    "on --all": "resume --all",
    "off": "disable",
    "stop": "kill, cancel, abort",
    "run": "trigger, exec",
    "show": "get, info, describe, cat",
    "edit REF --name NAME": "rename, mv",
    "edit": "update, modify",
    "logs": "tail, output",
    "upcoming": "next",
    "notify": "alert, alerts",
    "pause --all --until TIME": "maintenance, window",
    "flow deploy": "deploy",
    "flow test FILE": "flow run",
    "flow remove": "flow delete, flow rm",
    "notify remove": "notify delete, notify rm",
    "inbox resubmit": "resubmit, inbox retry",
    "inbox dismiss": "dismiss, inbox clear",
    "service install": "install, service start, service restart, service enable",
    "service remove": "uninstall, service uninstall, service disable",
    "status": "daemon status, service status",
    "daemon --detach": "start, daemon start",
    "daemon --stop": "daemon stop, service stop",
    "daemon --restart": "restart, daemon restart",
    "--version": "version",
    "add NAME --every 1h": "add --hourly",
    "runs --state failed": "runs --failed",
}
_MEANT = {typed: meant for meant, habits in _HABITS.items() for typed in habits.split(", ")}
# For a command that was given a file in a way that it does not take.
_FILE_GOES = {
    "export": "export > FILE",
    "import": "import crontab FILE",
    "store review": "store review --store FILE",
}


def unknown_command(path: Sequence[str], known: Collection[str]) -> BadInput:
    """`path` is a command, or a family and one of its commands; `known` are its last word's."""
    *family, word = (each.lower() for each in path)
    meant = _meant(family, [word])
    listing = f"scheduler {family[0]} --help" if family else "scheduler help"
    hint = f"; try `scheduler {meant}`" if meant else suggestion(word, known)
    typed = mask_credentials(" ".join(path))[:60]
    return BadInput(f"there is no command {typed!r}{hint or f'; `{listing}` lists them'}")


def usage_hint(command_path: str, arguments: Sequence[str]) -> str:
    """What to do about arguments that the command could not take."""
    path = command_path.split()[1:]
    if not path and {"--json", "--csv"} & set(arguments):
        return "Options go after the command's name, as in `scheduler list --json`."
    meant = _meant(path, arguments) if path else None
    return f"Try `scheduler {meant}`." if meant else f"See `{command_path} -h`."


def require_values(arguments: Sequence[str], valued: set[str], options: set[str]) -> None:
    """The parser would take the next option for a missing value, and `--off` would be lost."""
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            return
        if argument in valued and (value := next(rest, None)) in (*options, "--"):
            raise BadInput(
                f"needs a value, but {value} follows it. If that is the value, write"
                f" {argument}={value}",
                field=argument,
            )


def _meant(path: Sequence[str], words: Iterable[str]) -> str | None:
    for word in words:
        if meant := _MEANT.get(" ".join([*path, word])):
            return meant
        if "." in word and (meant := _FILE_GOES.get(" ".join(path))):
            return meant
    return None
