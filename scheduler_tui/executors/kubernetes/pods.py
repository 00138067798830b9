"""What the cluster says of our pods: one list, and then one watch, however often it is asked."""

import json
import time

from scheduler_tui.executors.executor import UnreachableError
from scheduler_tui.executors.kubernetes.api import Api, Stream
from scheduler_tui.executors.kubernetes.manifests import LABELS, Manifest
from scheduler_tui.executors.kubernetes.status import Pod, read_pod

_OURS = ",".join(f"{name}={value}" for name, value in LABELS.items())
_PAGE = 100
# Seconds that a watch lasts, and the least between two.
_WATCH_FOR, _WATCH_EVERY = 60, 2.0


class Pods:
    def __init__(self, api: Api, silence: float) -> None:
        self._api = api
        self._silence = silence
        self._pods: dict[str, Pod] = {}
        # Those whose last state is kept when they are removed. Others may be another host's.
        self.followed: set[str] = set()
        self._version: str | None = None
        self._watch: Stream | None = None
        self._watched_at = -_WATCH_EVERY
        self._rest = b""

    def get(self, handle: str) -> Pod | None:
        return self._pods.get(handle)

    def add(self, pod: Manifest) -> None:
        self._pods[pod["metadata"]["name"]] = read_pod(pod)

    def forget(self, handle: str) -> None:
        self.followed.discard(handle)
        self._pods.pop(handle, None)

    def refresh(self) -> None:
        api = self._api
        api.connect()
        self._read_watch()
        # A quiet watch looks just like a dead link.
        if time.monotonic() - api.heard_at > self._silence / 4:
            api.sure_call("GET", "/version")
        age = time.monotonic() - self._watched_at
        if age > _WATCH_FOR + self._silence:
            self._end_watch()
        if self._watch is None and age > _WATCH_EVERY:
            self._version = self._version or self._list()
            self._watched_at = time.monotonic()
            self._watch = api.stream(
                "pods",
                watch="true",
                labelSelector=_OURS,
                resourceVersion=self._version,
                allowWatchBookmarks="true",
                timeoutSeconds=str(_WATCH_FOR),
            )

    def close(self) -> None:
        self._end_watch()
        self._version, self._watched_at = None, -_WATCH_EVERY

    def _list(self) -> str:
        listed, page = set(), {"limit": str(_PAGE)}
        while True:
            answer = self._api.sure_call("GET", "pods", labelSelector=_OURS, **page)
            if not answer.is_ok:
                raise UnreachableError(answer.why, is_lasting=answer.status != 410)
            for pod in answer.body["items"]:
                self.add(pod)
                listed.add(pod["metadata"]["name"])
            if not (more := answer.body["metadata"].get("continue")):
                break
            page["continue"] = more
        for handle in self._pods.keys() - listed:
            self._remove(handle)
        return str(answer.body["metadata"]["resourceVersion"])

    def _read_watch(self) -> None:
        if (watch := self._watch) is None:
            return
        while data := watch.read():
            *lines, self._rest = (self._rest + data).split(b"\n")
            for line in lines if watch.status == 200 else ():
                self._take(json.loads(line))
        if watch.is_over:
            # Then it lists again, which also serves a login that may not watch.
            if watch.status in range(400, 500):
                self._version = None
            self._end_watch()

    def _take(self, event: Manifest) -> None:
        kind, pod = event["type"], event["object"]
        self._version = None if kind == "ERROR" else pod["metadata"]["resourceVersion"]
        if kind in ("ADDED", "MODIFIED", "DELETED"):
            self.add(pod)
        if kind == "DELETED":
            self._remove(pod["metadata"]["name"])

    def _remove(self, handle: str) -> None:
        pod = self._pods.pop(handle)
        if handle in self.followed:
            self._pods[handle] = pod._replace(is_deleted=True, is_removed=True)

    def _end_watch(self) -> None:
        if self._watch:
            self._watch.close()
        self._watch, self._rest = None, b""
