"""What a loop asks its keeper to run."""

from typing import NamedTuple


class Job(NamedTuple):
    attempt: int
    argv: list[str]  # the first is looked up on the PATH in `env`
    cwd: str
    env: dict[str, str]  # complete, but for SCHEDULER_DATA and SCHEDULER_OUTPUT
    stdin: str | None
    data: str  # the text of the SCHEDULER_DATA file
    output: str  # the absolute path at which to keep what the job prints
    output_limit: int
    timeout: float | None
    user: str | None
    env_file: str | None
    script: str | None = None  # written to a file, whose path is added to `argv`
    env_command: str | None = None
    systemd_env: tuple[str, ...] = ()
    secret: tuple[str, ...] = ()  # variables to mask, besides those that the launcher finds
    secret_in_output: tuple[str, ...] = ()  # those of them that the report may hold
    not_secret: tuple[str, ...] = ()
    limits: dict[str, int] | None = None  # see `launch.limits`
    lease: tuple[float, float] | None = None  # its end by `lease_clock`, and the grace after that
