"""Kubernetes' own API server and etcd on loopback, with a stand-in for the rest of a cluster."""

import http.client
import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from tests.support.far.node import Node
from tests.support.far.wire import Wire
from tests.support.keeper import eventually

NAMESPACE = "jobs"
# What the manual says that a login needs. The tests' own has no more.
RULES = [
    {"apiGroups": [""], "resources": ["pods"], "verbs": ["create", "list", "watch", "delete"]},
    {"apiGroups": [""], "resources": ["pods/log"], "verbs": ["get"]},
    {"apiGroups": [""], "resources": ["secrets"], "verbs": ["create", "get", "patch", "delete"]},
]
# Where `make` installs them.
_PREFIX = Path(__file__).parents[3] / ".venv-kubernetes/bin"
_AUDIT = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["ResponseStarted", "ResponseComplete"],
    "rules": [{"level": "Metadata", "users": ["scheduler"]}],
}


def program(name):
    return shutil.which(name, path=f"{_PREFIX}:{os.environ['PATH']}")


def what_is_missing():
    missing = [n for n in ("kube-apiserver", "etcd", "kubectl", "openssl") if not program(n)]
    return f"{missing[0]} is not installed; `make kubernetes` installs it" if missing else None


def free_ports(count):
    with ExitStack() as held:
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in probes]


class Cluster:
    """`with Cluster() as far: add(**far.fields())`. Its jobs run on this machine."""

    def __init__(self, *, has_stand_in=True):
        self._has_stand_in = has_stand_in

    def __enter__(self):
        with ExitStack() as self._stack:
            self._start()
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *failure):
        self._stack.close()

    def fields(self, **options):
        """`path` is where the relay finds kubectl."""
        options = {"kubeconfig": str(self.kubeconfig), "image": "any", **options}
        given = {name: value for name, value in options.items() if value is not None}
        path = f"{Path(program('kubectl')).parent}:/usr/bin:/bin"
        return {"via": "kubernetes", "via_option": given, "path": path}

    def silent(self):
        return self.wire.silent()

    def traces(self):
        """What attempts have left in the cluster."""
        lists = (self.call("GET", f"/api/v1/{kind}") for kind in ("pods", "secrets"))
        return [each["metadata"]["name"] for listed in lists for each in listed["items"]]

    def calls(self):
        """Each that the scheduler's login has made, such as "create pods" or "get pods/log"."""
        log = self.folder / "audit"
        events = map(json.loads, log.read_text().split("\n")[:-1] if log.exists() else ())

        def words(event):
            about = event.get("objectRef", {"resource": event["requestURI"].partition("?")[0]})
            kind = "/".join(about[each] for each in ("resource", "subresource") if each in about)
            return f"{event['verb']} {kind}"

        return [words(each) for each in events]

    def settings(self, token=None, namespace=NAMESPACE):
        """A kubeconfig's text."""
        server = {"server": f"https://127.0.0.1:{self.wire.port}"}
        server["certificate-authority"] = str(self.folder / "cert")
        context = {"cluster": "far", "user": "me", "namespace": namespace}
        return json.dumps(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": "far",
                "clusters": [{"name": "far", "cluster": server}],
                "users": [{"name": "me", "user": {"token": token or self.token}}],
                "contexts": [{"name": "far", "context": context}],
            }
        )

    def add_namespace(self, name, rules=RULES, labels=None):
        self.call("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        account = {"metadata": {"name": "default"}, "automountServiceAccountToken": False}
        self.call("POST", f"/api/v1/namespaces/{name}/serviceaccounts", account)
        rbac, named = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{name}", {"name": "scheduler"}
        self.call("POST", f"{rbac}/roles", {"metadata": named, "rules": rules})
        binding = {"roleRef": {"kind": "Role", **named}, "subjects": [{"kind": "User", **named}]}
        self.call("POST", f"{rbac}/rolebindings", {"metadata": named, **binding})
        asked = {"namespace": name, "verb": "create", "resource": "secrets"}
        review = {"spec": {"user": "scheduler", "resourceAttributes": asked}}
        reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        eventually(lambda: self.call("POST", reviews, review)["status"]["allowed"])

    def call(self, method, path, body=None, *, may_fail=False):
        """As the cluster's admin, and not over the wire. With `may_fail`, a refusal is None."""
        with closing(self._request(method, path, body)) as connection:
            response = connection.getresponse()
            text = response.read()
        assert may_fail or response.status < 300, text
        return json.loads(text) if response.status < 300 else None

    def watch(self, path):
        connection = self._request("GET", path, timeout=None)
        with closing(connection), suppress(http.client.HTTPException):
            yield from map(json.loads, connection.getresponse())

    def _request(self, method, path, body=None, timeout=60):
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, context=self._trust, timeout=timeout
        )
        kind = "strategic-merge-patch+json" if method == "PATCH" else "json"
        headers = {
            "Authorization": f"Bearer {self.admin_token}",
            "Content-Type": f"application/{kind}",
        }
        connection.request(method, path, body and json.dumps(body).encode(), headers)
        return connection

    def _start(self):
        folder = self.folder = Path(tempfile.mkdtemp(prefix="scheduler-cluster-"))
        self._stack.callback(shutil.rmtree, folder, ignore_errors=True)
        cert, key = folder / "cert", folder / "key"
        new = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        names = ["-subj", "/CN=far", "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", key, "-out", cert]
        subprocess.run(["openssl", *new, *names, *files], check=True, capture_output=True)
        self._trust = ssl.create_default_context(cafile=cert)
        self.admin_token, self.token = secrets.token_hex(), secrets.token_hex()
        logins = f"{self.admin_token},admin,1,system:masters\n{self.token},scheduler,2\n"
        (folder / "tokens").write_text(logins)
        (folder / "policy").write_text(json.dumps(_AUDIT))
        self.port, *ports = free_ports(3)
        servers = [self._serve(*each) for each in _servers_for(folder, self.port, *ports)]

        def is_ready():
            for server in servers:
                assert server.poll() is None, (folder / "log").read_text()[-3000:]
            with suppress(OSError), closing(self._request("GET", "/readyz")) as connection:
                return connection.getresponse().status == 200

        eventually(is_ready, 150)
        self.wire = Wire(("127.0.0.1", self.port))
        self._stack.callback(self.wire.close)
        self.kubeconfig = folder / "kubeconfig"
        self.kubeconfig.write_text(self.settings())
        self.add_namespace(NAMESPACE)
        if self._has_stand_in:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(cert, key)
            self.node = Node(self, tls)
            self._stack.callback(self.node.close)

    def _serve(self, name, *flags):
        with (self.folder / "log").open("ab") as log:
            server = subprocess.Popen([program(name), *flags], stdout=log, stderr=log, env={})
        self._stack.callback(server.wait)
        self._stack.callback(server.kill)
        return server


def _servers_for(folder, port, etcd_port, peer_port):
    """The commands of etcd and of the API server. `folder` has cert, key, tokens and policy."""
    etcd, peer = (f"http://127.0.0.1:{each}" for each in (etcd_port, peer_port))
    cert, key = f"{folder}/cert", f"{folder}/key"
    yield (
        *("etcd", f"--data-dir={folder}/etcd", "--unsafe-no-fsync"),
        *(f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
        *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
        f"--initial-cluster=default={peer}",
    )
    yield (
        *("kube-apiserver", f"--etcd-servers={etcd}", f"--secure-port={port}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"),
        *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"),
        *(f"--tls-cert-file={cert}", f"--tls-private-key-file={key}"),
        *(f"--service-account-key-file={cert}", f"--service-account-signing-key-file={key}"),
        "--service-account-issuer=https://127.0.0.1",
        *(f"--token-auth-file={folder}/tokens", "--authorization-mode=RBAC"),
        *(f"--audit-policy-file={folder}/policy", f"--audit-log-path={folder}/audit"),
        "--kubelet-preferred-address-types=Hostname,InternalIP",
    )
