"""Pods under a real kubelet and containerd. The API server and the scheduler are outside.

The machine reaches nothing but the API server. There is no pod network, and nothing that places
pods: a manifest names the node, and asks for the host's network.
"""

import hashlib
import io
import json
import shlex
import shutil
import tarfile
import time

import pytest

from tests.machine import debian
from tests.machine.machine import PATIENCE
from tests.support.far import cluster as rig
from tests.support.far import jobs
from tests.support.far.relays import kill_relay

pytestmark = pytest.mark.databases("sqlite")
HERE = "/opt/kubernetes"
# In qemu's own network: the machine's, and the one that leads to the API server.
ADDRESS, API_SERVER = "10.0.2.15", "10.0.2.100:6443"
PODS = f"/api/v1/namespaces/{rig.NAMESPACE}/pods"
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "address": ADDRESS,
    "healthzPort": 0,
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    "cgroupDriver": "cgroupfs",
    "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
    "runtimeRequestTimeout": "10m",
    "resolvConf": "",
    "makeIPTablesUtilChains": False,
    "evictionHard": {"memory.available": "10Mi"},
}
CONTAINERD = """\
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/busybox:1"
disable_apparmor = true
"""
POD = """\
apiVersion: v1
kind: Pod
spec:
  nodeName: localhost
  hostNetwork: true
  automountServiceAccountToken: false
  securityContext: {runAsNonRoot: true, runAsUser: 1234}
  containers:
    - image: localhost/busybox:1
      securityContext:
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
"""


def tar_of(files, links=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(data), 0o755
            archive.addfile(entry, io.BytesIO(data))
        for name in links:
            entry = tarfile.TarInfo(f"bin/{name}")
            entry.type, entry.linkname = tarfile.SYMTYPE, "busybox"
            archive.addfile(entry)
    return packed.getvalue()


def image(name, busybox, programs):
    """As `docker save` writes one. By itself it sleeps, and so serves as a pod's sandbox."""
    layer = tar_of({"bin/busybox": busybox}, programs)
    settings = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Env": ["PATH=/bin"], "Cmd": ["sleep", "99999"], "WorkingDir": "/bin"},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    index = [{"Config": "config", "RepoTags": [f"localhost/{name}:1"], "Layers": ["layer"]}]
    texts = {"config": json.dumps(settings).encode(), "manifest.json": json.dumps(index).encode()}
    return tar_of(texts | {"layer": layer})


@pytest.fixture(scope="module")
def cluster():
    assert not rig.what_is_missing()
    with rig.Cluster(has_stand_in=False) as cluster:
        (cluster.folder / "pod.yaml").write_text(POD)
        yield cluster


@pytest.fixture(scope="module")
def kubelet_port():
    return rig.free_ports(1)[0]


@pytest.fixture(scope="module")
def network(cluster, kubelet_port, root_folder):
    inward = f"hostfwd=tcp:127.0.0.1:{kubelet_port}-:{kubelet_port}"
    carrier = f"{root_folder}{HERE}/bin/busybox nc 127.0.0.1 {cluster.port}"
    return f"user,model=virtio-net-pci,restrict=on,{inward},guestfwd=tcp:{API_SERVER}-cmd:{carrier}"


@pytest.fixture(scope="module")
def root_folder(root_folder, cluster, kubelet_port):
    """For this group the machine also has the programs of a node, and two images."""
    runtime, extra = debian.system("containerd,runc,busybox-static"), root_folder / HERE[1:]
    shutil.rmtree(extra, ignore_errors=True)
    (extra / "bin").mkdir(parents=True)
    shutil.copy(rig.program("kubelet"), extra / "bin")
    for name in ("containerd", "containerd-shim-runc-v2", "ctr", "runc", "busybox"):
        shutil.copy(shutil.which(name, path=f"{runtime}/bin:{runtime}/sbin"), extra / "bin")
    busybox = (extra / "bin/busybox").read_bytes()
    (extra / "busybox.tar").write_bytes(image("busybox", busybox, ["sh", "cat", "sleep"]))
    (extra / "bare.tar").write_bytes(image("bare", busybox, ["sleep"]))
    shutil.copy(cluster.folder / "cert", extra)
    login = json.loads(cluster.settings(cluster.admin_token))
    login["clusters"][0]["cluster"] = {
        "server": f"https://{API_SERVER}",
        "certificate-authority": f"{HERE}/cert",
        "tls-server-name": "127.0.0.1",
    }
    (extra / "kubeconfig").write_text(json.dumps(login))
    (extra / "kubelet.json").write_text(json.dumps(KUBELET | {"port": kubelet_port}))
    (extra / "containerd.toml").write_text(CONTAINERD)
    yield root_folder
    shutil.rmtree(extra)


def until(bench, condition):
    """At a pace that leaves the processor to the emulator."""
    deadline = time.monotonic() + PATIENCE / 2
    while not condition():
        assert time.monotonic() < deadline, jobs.attempts(bench, None)
        time.sleep(0.5)
        bench.step()


def add(bench, cluster, command, options=None, **typed):
    options = {"pod": str(cluster.folder / "pod.yaml"), "image": None, **(options or {})}
    jobs.add(bench, cluster, command, options=options, cwd=None, **typed)


def printed(bench, words):
    until(bench, lambda: bench.runs() and words in bench.output(bench.runs()[0]))


def ended(bench, cluster):
    """Once nothing is left of it in the cluster."""
    until(bench, lambda: bench.runs() and bench.runs()[0].ended and not cluster.traces())
    (run,) = bench.runs()
    print(run.state, run.error)
    return run, bench.output(run)


def test_the_node_joins(machine, cluster, bench):
    machine.run(f"ln -s {HERE}/bin/* /usr/local/bin && touch /etc/resolv.conf")
    card = "$(ls /sys/class/net | grep ^e)"
    machine.run(f"busybox ifconfig {card} {ADDRESS} netmask 255.255.255.0 up")
    machine.run(f"systemd-run --unit containerd containerd --config={HERE}/containerd.toml")
    for name in ("busybox", "bare"):
        machine.until(f"ctr --namespace k8s.io images import {HERE}/{name}.tar")
    files = f"--config={HERE}/kubelet.json --kubeconfig={HERE}/kubeconfig"
    names = f"--node-ip={ADDRESS} --hostname-override=localhost"
    machine.run(f"systemd-run --unit kubelet kubelet {files} {names}")
    until(bench, lambda: cluster.call("GET", "/api/v1/nodes")["items"])
    about = cluster.call("GET", "/api/v1/nodes/localhost")["status"]["nodeInfo"]
    assert about["containerRuntimeVersion"].startswith("containerd://")


def test_a_job_has_its_variables_output_report_and_exit_code(machine, cluster, bench):
    command = (
        'echo "$ODD $DB_PASSWORD $(id -u) $(pwd)" > /dev/stderr; touch /x 2>&- || echo fixed;'
        " head -c 40000 /dev/zero | tr '\\0' x; sleep 600 &"
        """ printf '{"counts":%9000s{"processed": 3}}' '' > "$SCHEDULER_OUTPUT"; exit 3"""
    )
    add(bench, cluster, command, var={"ODD": "$(A) $$ é", "DB_PASSWORD": "typed-secret"})
    run, output = ended(bench, cluster)
    assert (run.error, run.counts) == ("exit code 3", {"processed": 3})
    assert output == "$(A) $$ é *** 1234 /bin\nfixed\n" + "x" * 40000


def test_a_timeout_reaches_its_children(machine, cluster, bench):
    child = "trap 'echo told; exit' TERM; sleep 600 & wait"
    add(bench, cluster, f"setsid sh -c {shlex.quote(child)} & wait", timeout="10s")
    run, output = ended(bench, cluster)
    assert (run.error, output) == ("it ran past its timeout of 10s", "told\n")


def test_output_outlives_the_relay_and_the_kubelet_and_a_stop_is_confirmed(machine, cluster, bench):
    command = (
        "trap 'echo after; exit 5' TERM; i=0; while :; do echo $((i+=1)); sleep 1 & wait; done"
    )
    add(bench, cluster, command)
    printed(bench, "3\n")
    for restart in (
        lambda: kill_relay(bench.loop.folder),
        lambda: machine.run("systemctl restart kubelet"),
    ):
        restart()
        printed(bench, f"{len(bench.output(bench.runs()[0]).split()) + 5}\n")
    jobs.stop(bench)
    run, output = ended(bench, cluster)
    assert (run.state, run.exit_code, "unconfirmed" in run.error) == ("cancelled", 5, False)
    *numbers, last = output.splitlines()
    assert (numbers, last) == ([str(n + 1) for n in range(len(numbers))], "after")


def test_an_eviction_is_named(machine, cluster, bench):
    add(bench, cluster, "echo before; sleep 9999")
    printed(bench, "before")
    name = jobs.attempts(bench)[0].via["handle"]
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    cluster.call("POST", f"{PODS}/{name}/eviction", eviction)
    assert "EvictionByEvictionAPI" in ended(bench, cluster)[0].error


def test_lack_of_memory_is_named(machine, cluster, bench):
    add(bench, cluster, 'printf half; sleep 5; a=x; while :; do a="$a$a"; done', {"memory": "32Mi"})
    run, output = ended(bench, cluster)
    assert (run.reason, output) == ("memory", "half")


def test_an_image_without_a_shell_is_named(machine, cluster, bench):
    add(bench, cluster, "true", {"image": "localhost/bare:1"})
    assert ended(bench, cluster)[0].error == "could not start: its image has no sh"


def test_an_image_that_cannot_be_pulled_is_waited_for_until_a_stop(machine, cluster, bench):
    add(bench, cluster, "true", {"image": "localhost:5999/missing:1"})
    until(bench, lambda: any("ImagePull" in (each.waits or "") for each in jobs.attempts(bench)))
    print(jobs.attempts(bench)[0].waits)
    jobs.stop(bench)
    run, _ = ended(bench, cluster)
    assert (run.state, "unconfirmed" in run.error) == ("cancelled", False)


def test_no_process_is_left_on_the_node(machine):
    machine.until('left=$(ctr --namespace k8s.io tasks list -q) && [ -z "$left" ]')
