"""A schedule's name is unique within its environment, so in full it is `environment/name`."""

from typing import NamedTuple


class FullName(NamedTuple):
    environment: str
    name: str

    def __str__(self) -> str:
        return f"{self.environment}/{self.name}"


class NameUse(NamedTuple):
    # The id of the schedule that has it in this environment, and is neither finished nor deleted.
    holder: int | None
    # Whether a schedule of another environment has it too, if only a deleted one.
    is_shared: bool


def ref_of(qualifier: str | None, name: str) -> str:
    """A name as it is shown and typed. `qualifier` is its environment, if the name is shared."""
    return f"{qualifier}/{name}" if qualifier else name
