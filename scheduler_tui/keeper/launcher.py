"""Becoming a job that has a user or an env file.

The keeper reads this file's text as it starts and runs it with `python -c`, so it must import
nothing of the project. A job that needs no launcher shares its first three functions.
"""

import marshal
import os
import sys

_ENV_FILE_LENGTH = 10 << 20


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
    import io

    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    action = f"read the env file {path}"
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(_ENV_FILE_LENGTH + 1)
    except UnicodeDecodeError:
        raise explain(action, ValueError("it is not UTF-8 text")) from None
    except (OSError, ValueError) as error:
        raise explain(action, error) from None
    if len(text) > _ENV_FILE_LENGTH:
        raise explain(action, ValueError("it is over 10 MiB"))
    for binding in parse_stream(io.StringIO(text)):
        if binding.error:
            # The parser counts a statement from the blank lines before it.
            source, line = binding.original
            line += source[: len(source) - len(source.lstrip())].count("\n")
            raise explain(action, ValueError(f"line {line} is not NAME=value"))
    # ${NAME} is to mean the job's variable, never one of the loop's.
    os.environ.clear()
    os.environ.update(env)
    return {
        name: value
        for name, value in dotenv_values(stream=io.StringIO(text)).items()
        if value is not None and not name.startswith("SCHEDULER_")
    }


def _launch(order_file: int, libraries: str) -> None:
    import signal

    with open(order_file, "rb") as file:
        argv, cwd, env, user, env_file, has_stdin = marshal.load(file)
    if env_file is not None:
        # Loaded now, because the job's user may not be allowed to read the installation.
        sys.path.append(libraries)
        for module in ("dotenv", "encodings.utf_8_sig"):
            __import__(module)
    if user is not None:
        _become(user, env["SCHEDULER_DATA"], has_stdin)
    enter(cwd)
    if env_file is not None:
        env |= _read_env_file(env_file, env)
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
        _launch(int(sys.argv[1]), sys.argv[3])
    except Exception as failure:
        reason = failure if isinstance(failure, CannotStartError) else explain("start", failure)
        os.write(report, str(reason).encode(errors="replace")[:4096])
        sys.exit(1)
