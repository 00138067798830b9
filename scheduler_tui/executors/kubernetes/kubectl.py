"""The user's kubectl: what it says of their files, and its proxy to their cluster."""

import json
import os
import select
import signal
import socket
import struct
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from scheduler_tui.executors.clients import Clients, last_line
from scheduler_tui.executors.executor import Target, UnreachableError

# The proxy holds the user's login, so it ends when its input closes, however the relay has died.
_TIED = """exec 3<&0
(read -r nothing <&3; rm -rf "$0"; kill -KILL 0) >/dev/null 2>&1 &
exec "$@" </dev/null 3<&-"""
_OWN_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
# A socket's whole path has about 100 bytes.
_LONGEST_FOLDER = 60


class RefusedError(Exception):
    """Why a job cannot be started as it is."""


class Kubectl:
    def __init__(self, target: Target) -> None:
        self._clients = Clients(target)
        self._silence = target.silence
        self._options = dict(target.options)
        self._flags = [f"--{name}={value}" for name, value in target.options]

    def namespace(self) -> str:
        """It also makes sure of a cluster: without one, kubectl would try localhost:8080."""
        done = self._clients.run(["kubectl", *self._flags, "config", "view", "--minify", "-ojson"])
        given = self._options.get("namespace")
        if done.returncode == 0:
            settings = json.loads(done.stdout)
            (context,) = settings["contexts"]
            if not any(each["cluster"].get("server") for each in settings.get("clusters") or ()):
                why = f"the context {context['name']} names no server"
                raise UnreachableError(why, is_lasting=True)
            return given or str(context["context"].get("namespace") or "default")
        why = last_line(done.stderr).removeprefix("error: ")
        if "current-context must exist" in why:
            is_in_a_pod = "KUBERNETES_SERVICE_HOST" in self._clients.variables()
            if is_in_a_pod and "kubeconfig" not in self._options and _OWN_NAMESPACE.exists():
                return given or _OWN_NAMESPACE.read_text("utf-8").strip()
            why = "kubectl has no current context; give the option kubeconfig or context"
        raise UnreachableError(why, is_lasting=True)

    def manifest(self, path: str) -> Any:
        """From YAML or JSON, read as the job's user."""
        unchanged = ("patch", "--local", "--type=merge", "--patch={}", "-ojson")
        done = self._clients.run(["kubectl", *self._flags, *unchanged, f"--filename={path}"])
        if done.returncode:
            why = last_line(done.stderr).removeprefix("error: ")
            raise RefusedError(f"cannot read {path}: {why}")
        try:
            return json.loads(done.stdout)
        except ValueError:
            raise RefusedError(f"{path} must hold one Pod") from None

    def proxy(self) -> "Proxy":
        return Proxy(self._clients, self._flags, self._silence)


class Proxy:
    """It listens in a folder that only its user can enter."""

    def __init__(self, clients: Clients, flags: list[str], silence: float) -> None:
        self._silence = silence
        account = clients.account()
        self._uid = account.pw_uid if account else None
        suits = not account and len(tempfile.gettempdir()) < _LONGEST_FOLDER
        folder = tempfile.mkdtemp(prefix="scheduler-kubectl-", dir=None if suits else "/tmp")
        self._path = f"{folder}/socket"
        argv = ["kubectl", *flags, "proxy", "--append-server-path", f"--unix-socket={self._path}"]
        # Go would let its heap grow to twice what hundreds of open logs need.
        variables = {"GOGC": "25"} | clients.variables()
        try:
            if account:
                os.chown(folder, account.pw_uid, account.pw_gid)
            process = self._process = clients.open(["sh", "-c", _TIED, folder, *argv], variables)
        except (OSError, UnreachableError):
            os.rmdir(folder)
            raise
        self._complaints = b""
        self._listener = threading.Thread(target=self._hear_complaints, daemon=True)
        self._listener.start()
        assert process.stdout
        if not (select.select([process.stdout], [], [], silence)[0] and process.stdout.read(256)):
            self.close()
            why = last_line(self._complaints.decode(errors="replace"))
            raise UnreachableError(why or f"it has not answered for {silence:g} s")

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def connect(self) -> socket.socket:
        line = socket.socket(socket.AF_UNIX)
        try:
            # In this order, it waits for its turn when hundreds connect at once.
            line.connect(self._path)
            line.settimeout(self._silence)
            # The folder is another user's, who could link its socket to one of root's.
            if self._uid is not None and hasattr(socket, "SO_PEERCRED"):
                peer = line.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
                if struct.unpack("iII", peer)[1] != self._uid:
                    raise PermissionError("the socket is not kubectl's")
        except OSError:
            line.close()
            raise
        return line

    def close(self) -> None:
        process = self._process
        assert process.stdin
        process.stdin.close()
        self._listener.join(1)
        if self.is_alive:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert process.stdout
        process.stdout.close()

    def _hear_complaints(self) -> None:
        """It logs each broken connection, and would stand still if nobody read that."""
        assert self._process.stderr
        with self._process.stderr as errors:
            while piece := errors.read(4096):
                self._complaints = (self._complaints + piece)[-4096:]
