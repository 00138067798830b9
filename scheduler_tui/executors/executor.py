"""What the relay asks of each way to run a job elsewhere."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Literal, NamedTuple, Protocol


class Target(NamedTuple):
    """Where jobs go, and as whom. Jobs with the same target share a connection and a poll."""

    via: str
    # Only those that choose the connection, such as a namespace. Sorted.
    options: tuple[tuple[str, str], ...] = ()
    # The local user whose client it is, and the PATH on which to find that.
    user: str | None = None
    path: str = ""
    # Seconds without an answer, after which the far side counts as unreachable.
    silence: float = 20.0


class Launch(NamedTuple):
    """All that the far side needs to run one attempt."""

    # Its name there: random, and valid as a file's name and as a DNS label.
    handle: str
    argv: list[str]
    # If there is one, it is written to a file, whose path is added to `argv`.
    script: str | None
    # Empty for the far side's own default.
    cwd: str
    # To add to the far side's own. The executor adds SCHEDULER_DATA and SCHEDULER_OUTPUT.
    env: dict[str, str]
    stdin: str | None
    data: str
    # From its real start. The far side enforces it, since the link may be down by then.
    timeout: float | None
    # Those that are not the target's, such as a partition or an image.
    options: dict[str, str]
    # What a later relay needs to mask the output. The far side keeps it as privately as `env`.
    secrets: str


class Seen(NamedTuple):
    """What the far side knows of an attempt.

    `never` is final: the executor has made sure that it cannot start any more. `gone` is for one
    that may have run, and of which there is no record.
    """

    state: Literal["waiting", "running", "ended", "never", "gone"]
    # In words, such as "Slurm job 12 on node3".
    place: str | None = None
    # Why it waits or is gone. With `ended`, that the far side ended it, and why: a preemption.
    why: str | None = None
    # How many bytes of output can be read. With `ended`, that is all of them.
    size: int = 0
    # Whether the output's beginning is no longer there, so that byte 0 is a later one.
    is_partial: bool = False
    # By this machine's clock.
    started_at: float | None = None
    ended_at: float | None = None
    exit_code: int | None = None
    timed_out: bool = False
    stopped: bool = False
    out_of_memory: bool = False
    start_error: str | None = None
    # What it wrote to SCHEDULER_OUTPUT, up to `RESULT_LIMIT`.
    report: str | None = None
    cpu_seconds: float | None = None
    # Why its stop does not get through, although the far side tells of other attempts.
    unstoppable: str | None = None


class UnreachableError(Exception):
    """The far side gave no answer. Whether the request took effect is not known."""

    def __init__(self, why: str, *, is_lasting: bool = False) -> None:
        super().__init__(why)
        # True if waiting will not help, as with a refused key or a client that is not installed.
        self.is_lasting = is_lasting


class Executor(Protocol):
    """One thread uses it. Each call serves many attempts, and may raise `UnreachableError`."""

    def connect(self) -> None:
        """Makes sure that the far side is there, before anything of a job is sent."""

    def prepare(self, launches: Sequence[Launch]) -> dict[str, str]:
        """After `connect`, puts there what they need, and starts nothing. It may be repeated.

        Returns why not, by handle, for those that are refused.
        """

    def start(self, launches: Sequence[Launch]) -> dict[str, str]:
        """At most once for each, after `prepare`. Returns why not, for those that never can."""

    def look(self, handles: Sequence[str]) -> dict[str, Seen]:
        """Also at those that an earlier relay started, or was about to."""

    def read(self, wanted: Mapping[str, tuple[int, int]]) -> dict[str, bytes]:
        """Output from one offset up to another, or less. Offsets only rise, from 0."""

    def secrets(self, handles: Sequence[str]) -> dict[str, str]:
        """`Launch.secrets`, for those that still have it."""

    def stop(self, handles: Sequence[str]) -> None:
        """Asks for their end, or that they never start. `look` tells when that is done."""

    def forget(self, handles: Sequence[str]) -> None:
        """Removes all trace of attempts that are over."""

    def check(self, options: Mapping[str, str]) -> str | None:
        """Why a job with these options would not start, found without starting one."""

    def close(self) -> None:
        """Ends its connection. Jobs go on, and the next call connects again."""


def executor_for(target: Target) -> Executor:
    """Each is loaded only when it is used."""
    module = import_module(f"scheduler_tui.executors.{target.via.partition(':')[0]}")
    executor: Executor = module.connect(target)
    return executor
