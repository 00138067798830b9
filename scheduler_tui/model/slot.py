"""Overlap and pools are both slots: a run must hold one under each of its keys to execute."""

from dataclasses import dataclass

from scheduler_tui.model.run import Run

_POOL = "pool:"


@dataclass(frozen=True, kw_only=True)
class Pool:
    id: int = 0
    name: str
    slots: int = 1


def overlap_key(run: Run) -> str | None:
    exclusive = run.schedule_id is not None and run.spec.policy.overlap != "allow"
    return f"schedule:{run.schedule_id}" if exclusive else None


def pool_key(pool: str) -> str:
    return _POOL + pool


def pool_of(key: str) -> str | None:
    return key.removeprefix(_POOL) if key.startswith(_POOL) else None
