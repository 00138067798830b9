"""Every failure that a person is told about, with the exit code that it gives a command."""


class SchedulerError(Exception):
    """Says what is wrong and what to do. `field` is a flag of `add`, spelt with `_`."""

    exit_code = 1

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.message = message
        self.field = field


class BadInput(SchedulerError):
    exit_code = 2


class NotFound(SchedulerError):
    exit_code = 3


class Conflict(SchedulerError):
    exit_code = 4


class NotAllowed(SchedulerError):
    exit_code = 4


class StoreUnavailable(SchedulerError):
    exit_code = 5


class StoreTooNew(StoreUnavailable):
    """A later version of the program has migrated the store."""


class StoreTooOld(StoreUnavailable):
    """The store needs a migration, which somebody else has to make."""


class ProgramReplaced(SchedulerError):
    """Another version has been installed over the one that is running."""


class StoreBusy(StoreUnavailable):
    """Another process holds the write lock."""


class WriteRefused(StoreUnavailable):
    """The store works, but this one write breaks a constraint or a limit of it."""

    def __init__(self, location: str, cause: str) -> None:
        super().__init__(f"{location} refuses this write: {cause}", field="store")
        self.cause = cause
