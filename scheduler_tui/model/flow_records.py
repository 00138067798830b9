"""What the store keeps of flows. The flow itself is in `model.flows`, loaded only when needed."""

from datetime import datetime

from scheduler_tui.frozen import frozen


@frozen(kw_only=True)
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
    # Where it was first deployed or tested. Version 0.1.0 did not note it.
    environment: str | None = None


@frozen(kw_only=True)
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
    # The file that `apply` has it from, as a schedule's. A deploy by hand hands it on.
    source: str | None = None
