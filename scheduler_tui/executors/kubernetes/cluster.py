"""The executor. An attempt is a Secret and a Pod, both named by its handle."""

import os
import time
from base64 import b64decode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from scheduler_tui.executors.executor import Launch, Seen, Target, UnreachableError
from scheduler_tui.executors.kubernetes.api import Api
from scheduler_tui.executors.kubernetes.endings import cause_of, ending
from scheduler_tui.executors.kubernetes.kubectl import Kubectl, RefusedError
from scheduler_tui.executors.kubernetes.logs import Log, read_logs
from scheduler_tui.executors.kubernetes.manifests import Manifest, pod_for, secret_for
from scheduler_tui.executors.kubernetes.pods import Pods
from scheduler_tui.executors.kubernetes.starts import Starts, may_pass
from scheduler_tui.executors.kubernetes.status import Pod

_NEEDED = {
    "pods": ("create", "list", "watch", "delete"),
    "pods/log": ("get",),
    "secrets": ("create", "get", "patch", "delete"),
}


@dataclass
class _Attempt:
    log: Log
    is_stopped: bool = False
    # Whether the cluster has answered our request to delete its pod, and why it said no.
    is_deleted: bool = False
    undeletable: str | None = None
    # Since when its pod has been ending, or has been missing.
    ending_since: float | None = None
    missing_since: float | None = None


class Cluster:
    def __init__(self, target: Target) -> None:
        self._silence = target.silence
        self._kubectl = Kubectl(target)
        self._api = Api(self._kubectl, target.silence)
        self._pods = Pods(self._api, target.silence)
        self._starts = Starts(self._api, self._pods)
        self._prepared: dict[str, Manifest] = {}
        self._attempts: dict[str, _Attempt] = {}

    def connect(self) -> None:
        # No pod is made that could not be followed.
        self._pods.refresh()

    def prepare(self, launches: Sequence[Launch]) -> dict[str, str]:
        refusals, secrets, template_of = {}, [], cache(self._kubectl.manifest)
        for launch in launches:
            try:
                pod = self._pod(launch.handle, launch.options, launch.timeout, template_of)
                secrets.append(secret_for(launch))
                self._prepared[launch.handle] = pod
            except RefusedError as refusal:
                refusals[launch.handle] = str(refusal)

        def create(secret: Manifest) -> None:
            handle, call = secret["metadata"]["name"], self._api.sure_call
            answer = call("POST", "secrets", secret)
            if answer.status == 409:
                # An earlier try's may hold other secrets than those that are now to be masked.
                call("DELETE", f"secrets/{handle}")
                answer = call("POST", "secrets", secret)
            if not answer.is_ok:
                refusals[handle] = answer.why

        self._api.for_each(create, secrets)
        return refusals

    def start(self, launches: Sequence[Launch]) -> dict[str, str]:
        handles = [each.handle for each in launches]
        self._follow(handles)
        self._starts.unsent |= {each: self._prepared.pop(each) for each in handles}
        self._starts.send(handles)
        return {each: why for each in handles if (why := self._starts.refusals.get(each))}

    def look(self, handles: Sequence[str]) -> dict[str, Seen]:
        self._refresh(handles)
        self._starts.send_again()
        # A pod may have turned up only after its stop.
        self._delete_stopped(handles)
        read_logs([self._attempts[each].log for each in handles])
        return {each: self._seen(each) for each in handles}

    def read(self, wanted: Mapping[str, tuple[int, int]]) -> dict[str, bytes]:
        logs = {handle: self._attempts[handle].log for handle in wanted}
        for log in logs.values():
            log.rounds_unread = 0
        return {handle: log.transcript.take(*wanted[handle]) for handle, log in logs.items()}

    def secrets(self, handles: Sequence[str]) -> dict[str, str]:
        found = {}

        def fetch(handle: str) -> None:
            if (answer := self._api.sure_call("GET", f"secrets/{handle}")).is_ok:
                found[handle] = b64decode(answer.body["data"]["secrets"]).decode()

        try:
            self._api.connect()
            self._api.for_each(fetch, handles)
        except UnreachableError:
            # This is why the relay reads nothing, and not that it wants nothing.
            for attempt in self._attempts.values():
                attempt.log.rounds_unread = 0
            raise
        return found

    def stop(self, handles: Sequence[str]) -> None:
        self._follow(handles)
        for handle in handles:
            self._attempts[handle].is_stopped = True
        # Their logs are opened first, since those go with the pods.
        self._refresh(handles)
        self._delete_stopped(handles)

    def forget(self, handles: Sequence[str]) -> None:
        """A pod that arrives late finds no Secret, so it runs nothing. None is deleted by force."""
        self._api.connect()
        paths = [f"{kind}/{handle}" for handle in handles for kind in ("secrets", "pods")]
        self._api.for_each(lambda path: self._api.sure_call("DELETE", path), paths)
        for handle in handles:
            if attempt := self._attempts.pop(handle, None):
                attempt.log.close()
            self._prepared.pop(handle, None)
            self._starts.drop(handle)
            self._pods.forget(handle)

    def check(self, options: Mapping[str, str]) -> str | None:
        api = self._api
        api.connect()
        needed = ((verb, kind) for kind, verbs in _NEEDED.items() for verb in verbs)
        if denied := [f"{verb} {kind}" for verb, kind in needed if not self._may(verb, kind)]:
            return f"in the namespace {api.namespace}, its login may not {', '.join(denied)}"
        try:
            pod = self._pod(f"check-{os.urandom(6).hex()}", options, None, self._kubectl.manifest)
        except RefusedError as refusal:
            return str(refusal)
        answer = api.sure_call("POST", "pods", pod, dryRun="All", fieldValidation="Strict")
        return None if answer.is_ok or may_pass(answer) else answer.why

    def close(self) -> None:
        for attempt in self._attempts.values():
            attempt.log.close()
        self._pods.close()
        self._api.close()

    def _may(self, verb: str, kind: str) -> bool:
        resource, _, part = kind.partition("/")
        asked = {"verb": verb, "resource": resource, "subresource": part}
        review = {"spec": {"resourceAttributes": asked | {"namespace": self._api.namespace}}}
        path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        answer = self._api.sure_call("POST", path, review)
        return not answer.is_ok or bool(answer.body["status"]["allowed"])

    def _pod(
        self,
        handle: str,
        options: Mapping[str, str],
        timeout: float | None,
        template_of: Callable[[str], Manifest],
    ) -> Manifest:
        template = template_of(options["pod"]) if "pod" in options else None
        return pod_for(handle, options, timeout, template)

    def _follow(self, handles: Sequence[str]) -> None:
        for handle in handles:
            if handle not in self._attempts:
                self._attempts[handle] = _Attempt(Log(self._api, handle, self._silence))
                self._pods.followed.add(handle)

    def _refresh(self, handles: Sequence[str]) -> None:
        self._follow(handles)
        self._pods.refresh()
        for handle in handles:
            if pod := self._pods.get(handle):
                self._attempts[handle].log.tend(pod)

    def _delete_stopped(self, handles: Sequence[str]) -> None:
        def delete(handle: str) -> None:
            answer = self._api.sure_call("DELETE", f"pods/{handle}")
            attempt = self._attempts[handle]
            attempt.is_deleted = True
            attempt.undeletable = None if answer.is_ok or answer.status == 404 else answer.why

        due = []
        for handle in handles:
            attempt, pod = self._attempts[handle], self._pods.get(handle)
            if attempt.is_stopped and handle in self._starts.unsent:
                self._starts.drop(handle)
                self._starts.fence(handle)
            elif attempt.is_stopped and not attempt.is_deleted and pod and not pod.is_over:
                due.append(handle)
        self._api.for_each(delete, due)

    def _seen(self, handle: str) -> Seen:
        place = f"pod {self._api.namespace}/{handle}"
        if why := self._starts.refusals.get(handle):
            return Seen("ended", start_error=why)
        if handle in self._starts.unsent:
            return Seen("waiting", why=self._starts.waits.get(handle))
        if pod := self._pods.get(handle):
            place += f" on {pod.node}" if pod.node else ""
            return self._of_pod(self._attempts[handle], pod, place)
        return self._without_pod(handle, place)

    def _without_pod(self, handle: str, place: str) -> Seen:
        attempt, gone = self._attempts[handle], Seen("gone", place, f"there is no {place} any more")
        if attempt.missing_since is None:
            fenced = self._starts.fence(handle)
            if fenced.is_ok or fenced.status == 404:
                return Seen("never") if fenced.is_ok else gone
            attempt.missing_since = time.monotonic()
        # The call that creates it may still be on its way.
        if self._linked_for(attempt.missing_since) < self._silence:
            return Seen("waiting", place, "it is not known yet whether its pod was created")
        return gone._replace(why=f"there is no {place}, and no proof that it never ran")

    def _of_pod(self, attempt: _Attempt, pod: Pod, place: str) -> Seen:
        log, is_stopped = attempt.log, attempt.is_stopped
        has_ended = pod.is_over or pod.is_removed or bool(pod.start_error)
        why, is_overdue = pod.waits or log.trouble, False
        if not has_ended and (pod.is_deleted or attempt.is_deleted):
            attempt.ending_since = attempt.ending_since or time.monotonic()
            doubt = attempt.undeletable or f"{pod.node} has not said that it ended"
            cause = cause_of(pod, is_stopped=is_stopped)
            why = f"its stop is unconfirmed: {doubt}" if is_stopped else cause
            if is_overdue := self._linked_for(attempt.ending_since) > pod.grace + self._silence:
                log.give_up(doubt)
        started_at = self._time(pod.started_at) if pod.has_started else None
        seen = Seen(
            "running" if started_at else "waiting",
            place,
            None if has_ended else why,
            size=log.transcript.size,
            is_partial=log.transcript.is_partial,
            started_at=started_at,
            ended_at=self._time(pod.ended_at),
        )
        if is_overdue and attempt.undeletable:
            return seen._replace(state="gone", why=f"unconfirmed: {attempt.undeletable}")
        if is_overdue or (has_ended and (log.is_finished or not pod.has_started)):
            return ending(seen, pod, log.transcript, is_stopped=is_stopped)
        return seen

    def _linked_for(self, since: float) -> float:
        return time.monotonic() - max(since, self._api.connected_at)

    def _time(self, seconds: float | None) -> float | None:
        return seconds and seconds + self._api.skew
