"""How an attempt ended, from what its pod's status and its wrapper say."""

import re

from scheduler_tui.executors.clients import last_line
from scheduler_tui.executors.executor import Seen
from scheduler_tui.executors.kubernetes.status import Pod
from scheduler_tui.executors.kubernetes.transcript import Transcript

# The exit code, how it came to that, and whether there is a report.
_LAST_WORDS = re.compile(r"(\d+) (\w+) (report|nothing)$")


def ending(seen: Seen, pod: Pod, transcript: Transcript, *, is_stopped: bool) -> Seen:
    """For a pod that is over or removed. `seen` has its place, its times and its output."""
    seen = seen._replace(state="ended", why=None, out_of_memory=pod.out_of_memory)
    words = _LAST_WORDS.search(transcript.last_words or pod.last_words)
    cause = cause_of(pod, is_stopped=is_stopped)
    if pod.start_error:
        return seen._replace(start_error=pod.start_error)
    if words is None:
        return _without_last_words(seen, pod, cause, is_stopped=is_stopped)
    is_whole = transcript.last_words and transcript.report
    report = transcript.report.decode(errors="replace") if is_whole and transcript.report else None
    if words[2] == "refused":
        return seen._replace(start_error=last_line(report or "its pod's log tells why"))
    if words[2] == "repeated":
        return seen._replace(state="gone", why="its node lost it, and it was not run again")
    seen = seen._replace(exit_code=int(words[1]), report=report)
    if words[2] == "timed_out":
        return seen._replace(timed_out=True)
    if words[2] == "signalled" and is_stopped:
        return seen._replace(stopped=True)
    if words[2] == "signalled" or pod.out_of_memory:
        return seen._replace(why=cause or "ended by a signal on its node")
    if words[3] == "report" and report is None:
        return seen._replace(why=f"its report is lost with its log; exit code {words[1]}")
    return seen


def cause_of(pod: Pod, *, is_stopped: bool) -> str | None:
    if pod.out_of_memory:
        return "killed for lack of memory (OOMKilled)"
    if pod.cause:
        return f"ended by the cluster: {pod.cause}"
    return "its pod was deleted by someone else" if pod.is_deleted and not is_stopped else None


def _without_last_words(seen: Seen, pod: Pod, cause: str | None, *, is_stopped: bool) -> Seen:
    if pod.exit_code is not None:
        why = None if is_stopped else cause or f"killed on its node, exit code {pod.exit_code}"
        return seen._replace(exit_code=pod.exit_code, stopped=is_stopped, why=why)
    if pod.node is None:
        return seen._replace(stopped=is_stopped, why=cause)
    # Only its node can tell that it has ended, and the control plane gives up without asking.
    if pod.is_over and "DeletionByPodGC" not in (pod.cause or ""):
        if is_stopped:
            return seen._replace(stopped=True)
        why = cause or "its pod ended with no result"
        return seen._replace(state="gone" if pod.has_started else "ended", why=why)
    doubt = f"unconfirmed: {pod.node} has not said that it ended"
    return seen._replace(state="gone", why=f"{cause}; {doubt}" if cause else doubt)
