"""The little that matters of a Pod's status, in words. Hundreds of these are kept at a time."""

from datetime import datetime
from typing import Any, NamedTuple

from scheduler_tui.executors.kubernetes.manifests import CONTAINER, Manifest

# What a node says of a container that it has lost track of, with an exit code of its own making.
_UNKNOWN = ("ContainerStatusUnknown", "Unknown")


class Pod(NamedTuple):
    node: str | None = None
    # Why its job has not started, or what is wrong while it runs.
    waits: str | None = None
    start_error: str | None = None
    # Why the cluster ends it.
    cause: str | None = None
    has_started: bool = False
    is_over: bool = False
    # By the cluster's clock.
    started_at: float | None = None
    ended_at: float | None = None
    exit_code: int | None = None
    out_of_memory: bool = False
    # The wrapper's.
    last_words: str = ""
    is_deleted: bool = False
    # Seconds that it has to end, once it is deleted.
    grace: int = 0
    # Whether the cluster has no record of it any more.
    is_removed: bool = False


def read_pod(pod: Manifest) -> Pod:
    spec, status = pod["spec"], pod.get("status", {})
    conditions = {each["type"]: each for each in status.get("conditions", ())}
    states = {each["name"]: each.get("state", {}) for each in status.get("containerStatuses", ())}
    state = states.get(CONTAINER, {})
    ended = state.get("terminated", {})
    ran = state.get("running") or ended
    is_over = bool(ended) or status.get("phase") in ("Succeeded", "Failed")
    first = {
        each["name"]: each.get("state", {}) for each in status.get("initContainerStatuses", ())
    }
    start_error = _start_error(state, first, is_over=is_over)
    cause = _cause(status, conditions, ended)
    return Pod(
        node=spec.get("nodeName"),
        waits=_waits([*first.values(), state], conditions, has_started=bool(ran)),
        start_error=None if cause else start_error,
        cause=cause,
        has_started=bool(ran) and not start_error,
        is_over=is_over,
        started_at=_seconds(ran.get("startedAt")),
        ended_at=_seconds(ended.get("finishedAt")),
        exit_code=None if ended.get("reason") in _UNKNOWN else ended.get("exitCode"),
        out_of_memory=ended.get("reason") == "OOMKilled",
        last_words=ended.get("message", "")[-100:],
        is_deleted="deletionTimestamp" in pod["metadata"],
        grace=spec.get("terminationGracePeriodSeconds", 0),
    )


def _waits(states: list[Any], conditions: dict[str, Any], *, has_started: bool) -> str | None:
    def is_false(name: str) -> bool:
        return bool(conditions.get(name, {}).get("status") == "False")

    if has_started:
        # Only the control plane says the one without the other, when it stops hearing the node.
        is_unheard = is_false("Ready") and not is_false("ContainersReady")
        is_gated = conditions.get("Ready", {}).get("reason") == "ReadinessGatesNotReady"
        return "its node does not answer" if is_unheard and not is_gated else None
    if is_false("PodScheduled"):
        return _words(conditions["PodScheduled"])
    return next((_words(each["waiting"]) for each in states if "waiting" in each), "Pending")


def _start_error(state: Any, first: dict[str, Any], *, is_over: bool) -> str | None:
    ended = state.get("terminated", {})
    if ended.get("reason") in ("StartError", "ContainerCannotRun"):
        has_no_shell = '"sh": executable file not found' in ended.get("message", "")
        return "its image has no sh" if has_no_shell else _words(ended)
    for waiting in (each.get("waiting", {}) for each in (*first.values(), state)):
        if waiting.get("reason") == "InvalidImageName" or "runAsNonRoot" in _words(waiting):
            return _words(waiting)
    for name, each in first.items() if is_over and not ended else ():
        if code := each.get("terminated", {}).get("exitCode"):
            return f"its init container {name} ended with exit code {code}"
    return None


def _cause(status: Any, conditions: dict[str, Any], ended: Any) -> str | None:
    disruption = conditions.get("DisruptionTarget", {})
    if status.get("reason"):
        return _words(status)
    if disruption.get("status") == "True":
        return _words(disruption)
    return _words(ended) if ended.get("reason") in _UNKNOWN else None


def _words(told: Any) -> str:
    parts = filter(None, (told.get("reason"), told.get("message")))
    return " ".join(": ".join(parts).split())[:500]


def _seconds(time: str | None) -> float | None:
    """A container that never ran has no time, or the year 1970."""
    return (datetime.fromisoformat(time).timestamp() or None) if time else None
