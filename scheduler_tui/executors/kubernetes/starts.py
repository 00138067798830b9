"""Creating each pod at most once.

A pod's name keeps out a second copy only while the first is there. So its Secret is marked as sent
before the pod is created, and whoever finds no pod tries to mark it as fenced. Only one of the two
can succeed, and a fence is the proof that the job never ran.
"""

import os
import time
from collections.abc import Sequence

from scheduler_tui.executors.kubernetes.api import Answer, Api
from scheduler_tui.executors.kubernetes.manifests import FENCED, SENT, Manifest
from scheduler_tui.executors.kubernetes.pods import Pods

# Seconds between two offers to a cluster that has no room.
_OFFER_EVERY = 2.0


class Starts:
    def __init__(self, api: Api, pods: Pods) -> None:
        self._api = api
        self._pods = pods
        # Those that are known not to have been created, in the order in which to offer them.
        self.unsent: dict[str, Manifest] = {}
        self.waits: dict[str, str] = {}
        self.refusals: dict[str, str] = {}
        self._offered_at = 0.0

    def send(self, handles: Sequence[str]) -> None:
        self._offered_at = time.monotonic()
        self._api.for_each(self._send, handles)

    def send_again(self) -> None:
        """One at a time and only until one is put off, however many wait."""
        began = time.monotonic()
        if began - self._offered_at < _OFFER_EVERY:
            return
        for handle in list(self.unsent):
            self._send(handle)
            if handle in self.unsent:
                self._offered_at = time.monotonic()
                return
            if time.monotonic() - began > _OFFER_EVERY:
                return

    def fence(self, handle: str) -> Answer:
        """If that succeeds, its pod was never created, and never will be."""
        return self._mark(handle, FENCED, "yes", only_if=(SENT, "no"))

    def drop(self, handle: str) -> None:
        for each in (self.unsent, self.waits, self.refusals):
            each.pop(handle, None)

    def _send(self, handle: str) -> None:
        # Each offer has its own, so that a call which arrives late cannot undo a later offer's.
        offer = os.urandom(4).hex()
        marked = self._mark(handle, SENT, offer, only_if=(FENCED, "no"))
        pod = self.unsent.pop(handle)
        if not marked.is_ok:
            self.refusals[handle] = marked.why
            return
        # If this gets no answer, it is not sent again: the pod may have come and gone.
        answer = self._api.call("POST", "pods", pod, fieldValidation="Strict")
        if answer.is_ok:
            self._pods.add(answer.body)
        elif answer.body.get("reason") != "AlreadyExists":
            if may_pass(answer):
                self.unsent[handle] = pod
                self.waits[handle] = answer.why.partition(" is forbidden: ")[2] or answer.why
            else:
                self.refusals[handle] = answer.why
            self._mark(handle, SENT, "no", only_if=(SENT, offer))

    def _mark(self, handle: str, name: str, value: str, only_if: tuple[str, str]) -> Answer:
        steps = (("test", *only_if), ("replace", name, value))
        patch = [{"op": op, "path": f"/metadata/annotations/{n}", "value": v} for op, n, v in steps]
        return self._api.sure_call("PATCH", f"secrets/{handle}", patch)


def may_pass(refusal: Answer) -> bool:
    """A conflict is one between two pods over the count of a quota."""
    about_quota = ("exceeded quota", "status unknown for quota")
    return refusal.status in (409, 429) or any(words in refusal.why for words in about_quota)
