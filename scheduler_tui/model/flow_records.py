"""What the store keeps of flows. The flow itself is in `model.flows`, loaded only when needed."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class FlowVersion:
    id: int = 0
    flow: str
    # Below zero for a file that was only tested; listings leave those out.
    number: int
    # The checked content as JSON, and the file as it was written.
    document: str
    source: str
    # Copies of parts of the document.
    description: str
    operation: str | None
    destructive: bool

    message: str
    author: str
    at: datetime


@dataclass(frozen=True, kw_only=True)
class Deployment:
    id: int = 0
    flow: str
    environment: str
    version: int
    # Where the file was: the default folder of the flow's own schedules.
    folder: str
    actor: str
    at: datetime
    # False once a later deploy, or a removal, has taken its place.
    live: bool = True


@dataclass(frozen=True, kw_only=True)
class StepRecord:
    """A step that a run has got past. What became of the step it stands at, the run itself says."""

    id: int = 0
    run_id: int
    step: int
    skipped: bool = False
    at: datetime
    note: str | None = None
    warnings: tuple[str, ...] = ()


# The `step` of a record that only holds the warnings from a run's beginning.
BEGINNING = -1
# The `step` of a record, in any run, whose note holds the ids of the rules that led to it.
LINEAGE = -2
