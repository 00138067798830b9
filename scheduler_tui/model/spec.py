"""What a person sets on a schedule: what runs, with which data, when, and how."""

from dataclasses import field
from datetime import datetime, timedelta
from typing import Any, Literal

from scheduler_tui.frozen import frozen
from scheduler_tui.model.data import Data
from scheduler_tui.timing.when import When

DEFAULT_ENVIRONMENT = "default"

Missed = Literal["latest", "all", "skip"]
Overlap = Literal["skip", "queue", "allow", "replace"]
Io = Literal["normal", "idle"]


@frozen
class Policy:
    missed: Missed = "latest"
    max_late: timedelta | None = None
    overlap: Overlap = "skip"
    pool: str | None = None
    timeout: timedelta | None = None
    retries: int = 0
    retry_delay: timedelta = timedelta(seconds=10)
    expect: timedelta | None = None
    log: bool = True
    rerunnable: bool = False


@frozen
class JobSettings:
    """Where and as whom the processes run. No folder means the user's home."""

    cwd: str | None = None
    shell: str = "/bin/sh"
    path: str = "/usr/local/bin:/usr/bin:/bin"
    lang: str | None = None
    var: dict[str, str] = field(default_factory=dict)
    env_file: str | None = None
    stdin: str | None = None
    user: str | None = None
    host: str | None = None
    systemd_env: tuple[str, ...] = ()
    env_command: str | None = None
    secret: tuple[str, ...] = ()
    not_secret: tuple[str, ...] = ()
    # Besides 0.
    ok_exit: tuple[int, ...] = ()
    nice: int | None = None
    io: Io = "normal"
    # As `fields.amounts` spells them.
    memory_max: str | None = None
    cpu_max: str | None = None
    via: str | None = None
    via_option: dict[str, str] = field(default_factory=dict)


@frozen
class Spec:
    name: str
    when: When
    description: str = ""
    command: str | None = None
    flow: str | None = None
    pin: int | None = None
    start_step: str | None = None
    env: str = DEFAULT_ENVIRONMENT
    data: Data = field(default_factory=dict)
    data_expires: datetime | None = None
    channel: str | None = None
    destructive: bool = False
    # In lower case, and sorted.
    tags: tuple[str, ...] = ()
    policy: Policy = Policy()
    job: JobSettings = field(default_factory=JobSettings)
    # Stored fields that this version lacks, as they were stored.
    unknown: dict[str, Any] = field(default_factory=dict)
    # Why the stored settings cannot be run.
    fault: str | None = None

    @property
    def is_blank(self) -> bool:
        """Whether nothing could be read of the stored settings."""
        return bool(self.fault and not self.name and not self.unknown)
