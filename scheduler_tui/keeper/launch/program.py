"""Finding a job's folder and program, for the keeper and the launcher alike."""

import os


class CannotStartError(Exception):
    """Says why, in the words that the run's record will have."""

    # True if the cause is likely to pass by itself, as when a vault is down.
    may_pass = False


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
