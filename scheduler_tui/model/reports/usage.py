"""What a run's processes took of the machine."""

from typing import Any

from scheduler_tui.model.limits import MIB
from scheduler_tui.model.run import Run


def usage_with(run: Run, cpu_seconds: float | None, peak_memory: int | None) -> dict[str, Any]:
    """The run's fields after one more attempt, or a flow that it called."""
    if cpu_seconds is None:
        return {}
    return {
        "cpu_seconds": round((run.cpu_seconds or 0.0) + cpu_seconds, 3),
        "peak_memory": max(run.peak_memory or 0, peak_memory or 0),
    }


def memory_words(size: float) -> str:
    if not size:
        return "little"
    return f"{size / MIB:.0f} MiB" if size < 1000 * MIB else f"{size / 1024 / MIB:.1f} GiB"
