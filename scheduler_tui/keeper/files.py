"""The names in a keeper's folder, and files that are as private as the folder they are in."""

import os

JOURNAL = "journal"
LOCK = "lock"
STOP = "stop"
LOG = "log"
AWAY_SUFFIX = ".away"
AWAY_PREFIX = "/tmp/scheduler-job-"
DATA_SUFFIX = ".data.json"
RESULT_SUFFIX = ".output.json"
SCRIPT_SUFFIX = ".script"
NAMELESS = "nameless"
# The endings of a job's own files, which may hold secrets.
JOB_FILES = (DATA_SUFFIX, RESULT_SUFFIX, SCRIPT_SUFFIX, AWAY_SUFFIX, NAMELESS)


class BestEffort:
    """`contextlib.suppress(OSError)`, without the megabyte that importing it takes."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        return isinstance(error, OSError)


best_effort = BestEffort()


def _group_bits(folder: str) -> int:
    mode = os.stat(folder).st_mode
    # A folder that is open to all, such as /tmp, does not mark a team.
    return 0 if mode & 0o002 else mode & 0o2070


def file_mode(folder: str) -> int:
    return 0o600 | _group_bits(folder) & 0o060


def make_folder(path: str) -> None:
    """Make a folder and its missing parents, each open to the group only if its parent is."""
    if os.path.isdir(path):
        return
    parent = os.path.dirname(path) or "."
    make_folder(parent)
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        return
    os.chmod(path, 0o700 | _group_bits(parent))


def create(path: str, *, empties: bool = True) -> int:
    """Open an empty file for writing, with the mode of its folder whatever the umask."""
    mode = file_mode(os.path.dirname(path) or ".")
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC * empties, mode)
    with best_effort:
        os.fchmod(descriptor, mode)
    return descriptor


def write_at(descriptor: int, data: bytes, position: int) -> None:
    """Write all of it or raise: a disk that is filling up takes a part and reports no error."""
    while data:
        written = os.pwrite(descriptor, data, position)
        data, position = data[written:], position + written


def ring(fifo: "os.PathLike[str]", message: bytes = b".") -> None:
    """Wake whoever reads it. If nobody does, or it is full, nothing happens."""
    with best_effort, open(os.open(fifo, os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as bell:
        bell.write(message)
