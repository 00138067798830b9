"""A stand-in for a cluster's scheduler and one node. A container is a process of this machine.

It has no mounts: where an argument names a volume's path, it gets the volume's folder instead.
An image's name chooses a fault: `missing`, `no-shell`, or any name with a capital letter.
"""

import json
import os
import re
import selectors
import shutil
import signal
import subprocess
import threading
import time
from base64 import b64decode
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

NAME = "stand-in"
# A runtime logs a longer line in pieces.
_PIECE = 16 << 10
_NO_SHELL = 'unable to start container process: exec: "sh": executable file not found in $PATH'


def _now():
    return f"{datetime.now(UTC):%FT%TZ}"


def _pod_of(pid):
    with suppress(OSError, TypeError), open(f"/proc/{pid}/environ", "rb") as variables:
        return re.search(rb"STAND_IN_POD=([\w-]+)", variables.read())[1].decode()


@lru_cache(1 << 14)
def _known_pod_of(pid, inode):
    """So that the ends of 500 pods do not each read every process."""
    return _pod_of(pid)


class Container:
    def __init__(self, pod, folder):
        self.pod, self.folder = pod, folder
        self.process = None
        self.started_at = _now()
        self.is_over = False
        self.is_deleted = False
        # What to add to its last status: for the pod, and for the container.
        self.last_status, self.last_state = {}, {}
        # Time stamps with lines or their pieces, of which the first `rotated` are no longer served.
        self.entries, self.rotated = [], 0
        self.changed = threading.Condition()
        self._rest = b""

    def log(self, data):
        """No data is the end."""
        *lines, rest = (self._rest + data).split(b"\n")
        lines = [line + b"\n" for line in lines]
        whole = len(rest) - len(rest) % _PIECE if data else len(rest)
        lines, self._rest = [*lines, rest[:whole]], rest[whole:]
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        stamp = f"{datetime.fromtimestamp(seconds, UTC):%FT%T}.{nanoseconds:09}Z"
        with self.changed:
            self.entries += [(stamp, line) for line in lines if line]
            self.is_over = not data
            self.changed.notify_all()

    def rotate(self):
        self.rotated = len(self.entries)

    def signal(self, number):
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.process.pid, number)

    def kill(self):
        """All of its processes, which a variable tells from others."""
        self.signal(signal.SIGKILL)
        uid = self.pod["metadata"]["uid"]
        for entry in os.scandir("/proc"):
            if entry.name.isdigit() and _known_pod_of(entry.name, entry.inode()) == uid:
                with suppress(OSError):
                    if _pod_of(entry.name) == uid:
                        os.kill(int(entry.name), signal.SIGKILL)


class Node:
    def __init__(self, cluster, tls):
        self._cluster = cluster
        self.containers = {}
        # The names of the pods whose command it has started, in order.
        self.started = []
        # While it is cleared, the node neither hears nor tells anything.
        self.is_up = threading.Event()
        self.is_up.set()
        self.serves_logs = True
        self._is_closed = False
        self._seen = set()
        self._pipes = selectors.DefaultSelector()
        self._server = _Kubelet(("127.0.0.1", 0), _Logs)
        self._server.node = self
        self._server.socket = tls.wrap_socket(
            self._server.socket, server_side=True, do_handshake_on_connect=False
        )
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": self._server.server_port}},
        }
        cluster.call("POST", "/api/v1/nodes", {"metadata": {"name": NAME}, "status": status})
        for work in (self._server.serve_forever, self._watch, self._copy_output):
            threading.Thread(target=work, daemon=True).start()

    def close(self):
        self._is_closed = True
        self.is_up.set()
        self._kill_all()
        self._server.shutdown()
        self._server.server_close()

    def _kill_all(self):
        for container in list(self.containers.values()):
            if container.process and container.process.returncode is None:
                container.kill()

    def tell(self, pod, status):
        self._cluster.call("PATCH", f"{_path(pod)}/status", {"status": status}, may_fail=True)

    def _watch(self):
        while not self._is_closed:
            with suppress(OSError, ValueError):
                for event in self._cluster.watch("/api/v1/pods?watch=true"):
                    self.is_up.wait()
                    if event["type"] != "ERROR" and not self._is_closed:
                        self._take(event["type"], event["object"])
            time.sleep(0.1)

    def _take(self, kind, pod):
        name = pod["metadata"]["name"]
        container = self.containers.get(name)
        if kind == "DELETED":
            if self.containers.pop(name, None):
                if container.process.returncode is None:
                    container.kill()
                shutil.rmtree(container.folder, ignore_errors=True)
        elif "deletionTimestamp" in pod["metadata"]:
            self._end(pod, container)
        elif pod["metadata"]["uid"] not in self._seen:
            self._seen.add(pod["metadata"]["uid"])
            self._place(pod)

    def _place(self, pod):
        if pod["spec"].get("nodeSelector", {}).items() - {"disk": "ssd"}.items():
            why = "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector."
            unfit = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
            return self.tell(pod, {"conditions": [unfit | {"message": why}]})
        binding = {"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": NAME}}
        self._cluster.call("POST", f"{_path(pod)}/binding", binding, may_fail=True)
        image = pod["spec"]["containers"][0]["image"]
        if image == "missing":
            why = f'Back-off pulling image "{image}"'
            return self._tell_state(pod, "Pending", waiting=_why("ImagePullBackOff", why))
        if image != image.lower():
            why = f'couldn\'t parse image name "{image}": repository name must be lowercase'
            return self._tell_state(pod, "Pending", waiting=_why("InvalidImageName", why))
        if image == "no-shell":
            ended = _why("StartError", _NO_SHELL) | {"exitCode": 128}
            return self._tell_state(pod, "Failed", terminated=ended)
        return self._run(pod)

    def _run(self, pod):
        name, spec = pod["metadata"]["name"], pod["spec"]["containers"][0]
        container = Container(pod, self._cluster.folder / "pods" / name)
        if (paths := self._make_volumes(pod, container.folder)) is None:
            self._tell_state(pod, "Pending", waiting={"reason": "ContainerCreating"})
            return
        variables = {each["name"]: each.get("value", "") for each in spec.get("env", ())}

        def as_given(word):
            """Kubernetes expands $(NAME), and makes one $ of two."""
            word = re.sub(r"\$(\$)|\$\((\w+)\)", lambda m: m[1] or variables.get(m[2], m[0]), word)
            path = next((each for each in paths if f"{word}/".startswith(f"{each}/")), None)
            return word.replace(path, str(paths[path]), 1) if path else word

        container.process = subprocess.Popen(
            [as_given(word) for word in spec["command"] + spec.get("args", [])],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=spec.get("workingDir", "/"),
            env={"PATH": "/usr/bin:/bin", "STAND_IN_POD": pod["metadata"]["uid"], **variables},
            start_new_session=True,
        )
        self.containers[name] = container
        self.started.append(name)
        self._pipes.register(container.process.stdout, selectors.EVENT_READ, container)
        self._tell_state(pod, "Running", running={"startedAt": container.started_at})
        threading.Thread(target=self._wait_for, args=(container,), daemon=True).start()

    def _make_volumes(self, pod, folder):
        """Returns the place here of each path in the container, or None if a Secret is missing."""
        for volume in pod["spec"]["volumes"]:
            (folder / volume["name"]).mkdir(parents=True)
            if "secret" in volume:
                secrets = f"/api/v1/namespaces/{pod['metadata']['namespace']}/secrets"
                path = f"{secrets}/{volume['secret']['secretName']}"
                if (secret := self._cluster.call("GET", path, may_fail=True)) is None:
                    return None
                for name, data in secret["data"].items():
                    (folder / volume["name"] / name).write_bytes(b64decode(data or ""))
        spec = pod["spec"]["containers"][0]
        (folder / "message").touch()
        paths = {each["mountPath"]: folder / each["name"] for each in spec["volumeMounts"]}
        return paths | {spec["terminationMessagePath"]: folder / "message"}

    def _copy_output(self):
        with self._pipes:
            while not self._is_closed:
                for key, _ in self._pipes.select(0.2):
                    key.data.log(data := os.read(key.fd, 1 << 16))
                    if not data:
                        self._pipes.unregister(key.fileobj)
                        key.fileobj.close()

    def _wait_for(self, container):
        code = container.process.wait()
        container.kill()
        with container.changed:
            container.changed.wait_for(lambda: container.is_over, 5)
        self.is_up.wait()
        with suppress(OSError):
            ended = {
                "exitCode": code if code >= 0 else 128 - code,
                "reason": "Error" if code else "Completed",
                "message": (container.folder / "message").read_text()[-4096:],
                "startedAt": container.started_at,
                "finishedAt": _now(),
            }
            phase, more = "Failed" if code else "Succeeded", container.last_status
            self._tell_state(container.pod, phase, more, terminated=ended | container.last_state)

    def _end(self, pod, container):
        if pod["status"]["phase"] in ("Succeeded", "Failed"):
            self._cluster.call("DELETE", f"{_path(pod)}?gracePeriodSeconds=0", may_fail=True)
        elif container is None:
            unknown = {"reason": "ContainerStatusUnknown", "exitCode": 137}
            self._tell_state(pod, "Failed", terminated=unknown)
        elif not container.is_deleted:
            container.is_deleted = True
            container.signal(signal.SIGTERM)
            grace = pod["metadata"]["deletionGracePeriodSeconds"]
            killer = threading.Timer(max(2, grace), container.signal, [signal.SIGKILL])
            killer.daemon = True
            killer.start()

    def _tell_state(self, pod, phase, more=None, **state):
        spec = pod["spec"]["containers"][0]
        told = {"name": spec["name"], "image": spec["image"], "imageID": "", "state": state}
        told |= {"ready": phase == "Running", "restartCount": 0}
        self.tell(pod, {"phase": phase, "containerStatuses": [told], **(more or {})})


def _why(reason, message):
    return {"reason": reason, "message": message}


def _path(pod):
    return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"


class _Kubelet(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        """A reader may go away at any time."""


class _Logs(BaseHTTPRequestHandler):
    def do_GET(self):
        node, address = self.server.node, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        container = node.containers.get(address.path.split("/")[3])
        self.send_response(200 if container and node.serves_logs else 404)
        self.end_headers()
        if not (container and node.serves_logs):
            self.wfile.write(json.dumps("no such container").encode())
            return
        at, is_new_line, is_over = container.rotated, True, False
        since = query.get("sinceTime", "").removesuffix("Z")
        while not is_over:
            with container.changed:
                while "follow" in query and len(container.entries) == at and not container.is_over:
                    container.changed.wait()
                entries, is_over = container.entries[at:], container.is_over
            is_over |= "follow" not in query
            at, text = at + len(entries), []
            for stamp, line in entries:
                if stamp >= since:
                    text += [f"{stamp} ".encode() * (is_new_line and "timestamps" in query), line]
                is_new_line = line.endswith(b"\n")
            node.is_up.wait()
            self.wfile.write(b"".join(text))

    def log_message(self, *said):
        pass
