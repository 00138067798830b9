"""Becoming a job that has a user or an env file.

The keeper reads this file's text as it starts and runs it with `python -c`, so it must import
nothing of the project. A job that needs no launcher shares its first three functions.
"""

import marshal
import os
import sys

_ENV_FILE_LENGTH = 10 << 20
# An env file's patterns are kept as text, because the keeper does without `re`.
_PIECE = r"""'[^']*'|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|(?>(?:[^\s'"\\;&|<>()]|\\[\s\S])+)"""
_LINE_END = r"[^\S\n]*(?:\#.*)?(?:\n|\Z)"
_STATEMENT = rf"""
    [^\S\n]* (?:export[^\S\n]+)?
    (?: (?P<name>(?>[^=\#\s]+)) [^\S\n]*
        (?: = (?: [^\S\n]* '(?=[^'\n]*\\')(?P<escaped>(?:\\.|[^'\\\n])*)'  # 'it\'s'
                | [^\S\n]* (?=['"]) (?P<quoted>(?:(?!\#)(?:{_PIECE}))+)
                | (?![^\S\n]*['"]) (?P<plain>.*) ) )?
    )? {_LINE_END}
    | (?P<bad>.)
"""
_TO_FILL = r"""
    \\(?P<escaped>[\s\S]) | \$\$ | \$(?P<bare>[A-Za-z_]\w*)
    | \$\{ (?P<name>[\w.]+) (?: (?P<colon>:?) - (?P<default>(?:[^{}]|\{[^{}]*\})*) )? \}
    | (?P<unread>\$\{ \w+ (?: :?[=?+] | [\#%/^,] ))
"""
# A shell's, and the \n, \r, \t and \' that env files commonly have.
_IN_QUOTES = {each: each for each in "$`\"'\\"} | {"\n": "", "n": "\n", "r": "\r", "t": "\t"}
# Any other backslash stays, as in a pattern or a Windows path.
_WITHOUT_QUOTES = {"$": "$", " ": " "}


class CannotStartError(Exception):
    """Says why, in the words that the run's record will have."""


def explain(action: str, error: Exception) -> CannotStartError:
    return CannotStartError(f"cannot {action}: {getattr(error, 'strerror', None) or error}")


def enter(folder: str) -> None:
    try:
        os.chdir(folder)
    except (OSError, ValueError) as error:
        raise explain(f"enter the folder {folder}", error) from None


def find_program(name: str, env: dict[str, str]) -> str:
    if "/" in name:
        return name
    search = env.get("PATH", os.defpath)
    for folder in search.split(":"):
        path = os.path.join(folder or ".", name)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise CannotStartError(f"cannot run {name}: it is not on the job's PATH ({search})")


def _become(user: str, data_file: str, has_stdin: bool) -> None:
    import pwd

    try:
        account = pwd.getpwnam(user)
    except (KeyError, ValueError):
        raise CannotStartError(f"cannot run as {user}: there is no such user") from None
    if account.pw_uid == os.geteuid():
        return
    if os.geteuid() != 0:
        raise CannotStartError(f"cannot run as {user}: only a loop run by root can change user")
    # Opening /dev/stderr or /dev/stdin checks who owns the pipe or file behind it.
    handed_over: list[int | str] = [1, data_file, os.path.dirname(data_file)]
    try:
        for target in [0, *handed_over] if has_stdin else handed_over:
            if isinstance(target, str) or sys.platform == "linux":
                os.chown(target, account.pw_uid, account.pw_gid)
        os.initgroups(user, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
    except OSError as error:
        raise explain(f"run as {user}", error) from None


def _read_env_file(path: str, env: dict[str, str]) -> dict[str, str]:
    try:
        with open(path, encoding="utf-8") as file:
            text = file.read(_ENV_FILE_LENGTH + 1).removeprefix("\ufeff")
        if len(text) > _ENV_FILE_LENGTH:
            raise ValueError("it is over 10 MiB")
        return _assignments(text, env)
    except UnicodeDecodeError:
        raise explain(f"read the env file {path}", ValueError("it is not UTF-8 text")) from None
    except (OSError, ValueError) as error:
        raise explain(f"read the env file {path}", error) from None


def _assignments(text: str, env: dict[str, str]) -> dict[str, str]:
    """Libraries for these files drop the quotes before they fill in `${NAME}`."""
    import re

    known, at = dict(env), 0
    for statement in re.finditer(_STATEMENT, text, re.VERBOSE):
        try:
            if statement["bad"]:
                raise ValueError("is not NAME=value")
            name, value = statement["name"], _value(statement.groupdict(), known)
        except ValueError as error:
            line = text.count("\n", 0, at) + 1
            raise ValueError(f"line {line} {error}") from None
        at = statement.end()
        if value is not None and not (name := name.strip("'")).startswith("SCHEDULER_"):
            known[name] = value
    return known


def _value(parts: dict[str, str | None], known: dict[str, str]) -> str | None:
    import re

    if (escaped := parts["escaped"]) is not None:
        return re.sub(r"\\([\\'])", r"\1", escaped)
    if (quoted := parts["quoted"]) is not None:
        return "".join(
            piece[1:-1]
            if piece[0] == "'"
            else _filled(piece[1:-1], known, _IN_QUOTES)
            if piece[0] == '"'
            else _filled(piece, known, None)
            for piece in re.findall(_PIECE, quoted)
        )
    if (plain := parts["plain"]) is None:
        return None
    plain = re.split(r"\s#", plain, maxsplit=1)[0].strip()
    if plain.startswith("~/") and "HOME" in known:
        plain = "${HOME}" + plain[1:]
    return _filled(plain, known, _WITHOUT_QUOTES)


def _filled(text: str, known: dict[str, str], escapes: dict[str, str] | None) -> str:
    """Without `escapes`, a backslash stands for whatever follows it."""
    import re

    def fill(found: re.Match[str]) -> str:
        if escaped := found["escaped"]:
            return escaped.strip("\n") if escapes is None else escapes.get(escaped, found[0])
        if found["unread"]:
            raise ValueError("has a ${…} that only a shell can fill in; or put it in single quotes")
        if found["bare"]:
            # A password such as pa$sword is likelier than a variable that is not set.
            return known.get(found["bare"], found[0])
        value = known.get(found["name"] or "")
        if found["default"] is not None and (value is None or (found["colon"] and not value)):
            return _filled(found["default"], known, escapes)
        return (value or "") if found["name"] else found[0]

    filled = re.sub(_TO_FILL, fill, text, flags=re.VERBOSE | re.ASCII)
    if len(filled) > _ENV_FILE_LENGTH:
        raise ValueError("is over 10 MiB once it is filled in")
    return filled


def _launch(order_file: int) -> None:
    # Loaded now, because the job's user may not be allowed to read the installation.
    import re  # noqa: F401
    import signal

    with open(order_file, "rb") as file:
        argv, cwd, env, user, env_file, has_stdin = marshal.load(file)
    if user is not None:
        _become(user, env["SCHEDULER_DATA"], has_stdin)
    enter(cwd)
    if env_file is not None:
        env = _read_env_file(env_file, env)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execve(find_program(argv[0], env), argv, env)
    except (OSError, ValueError) as error:
        raise explain(f"run {argv[0]}", error) from None


if __name__ == "__main__":
    report = int(sys.argv[2])
    os.set_inheritable(report, False)
    try:
        _launch(int(sys.argv[1]))
    except Exception as failure:
        reason = failure if isinstance(failure, CannotStartError) else explain("start", failure)
        os.write(report, str(reason).encode(errors="replace")[:4096])
        sys.exit(1)
