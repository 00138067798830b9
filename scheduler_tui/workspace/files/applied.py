"""What an `apply` did, or would do."""

from dataclasses import dataclass, field
from typing import Any

from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.flows.deploys import Deploy


@dataclass
class Applied:
    """Schedules go by `FileSet.label`."""

    created: dict[str, Spec] = field(default_factory=dict)
    # Each changed schedule's fields, with their old and new values, masked.
    changed: dict[str, list[tuple[str, Any, Any]]] = field(default_factory=dict)
    changed_to: list[Spec] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    pruned: list[str] = field(default_factory=list)
    rules_created: list[Fields] = field(default_factory=list)
    rules_unchanged: list[Fields] = field(default_factory=list)
    rules_pruned: list[Fields] = field(default_factory=list)
    flows_deployed: list[Deploy] = field(default_factory=list)
    flows_unchanged: list[str] = field(default_factory=list)
    flows_pruned: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
