"""What is particular to Kubernetes. The API server is real, and a stand-in plays the node."""

import json
import os
import pwd
import re
import shutil
import signal
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from scheduler_tui.engine.daemon.doctor import examine
from scheduler_tui.engine.monitoring.remote import target_of
from scheduler_tui.executors.executor import Launch, UnreachableError, executor_for
from scheduler_tui.executors.kubernetes.api import Api
from scheduler_tui.executors.kubernetes.transcript import Transcript
from scheduler_tui.keeper.output import read_tail
from scheduler_tui.keeper.processes import all_pids, is_alive
from tests.support.far import jobs
from tests.support.far.cluster import NAMESPACE, RULES, program
from tests.support.far.jobs import WAITING
from tests.support.far.relays import arguments_of, kill_relay
from tests.support.keeper import eventually

pytestmark = pytest.mark.databases("sqlite")
PODS = f"/api/v1/namespaces/{NAMESPACE}/pods"
HARDENED = """\
apiVersion: v1
kind: Pod
metadata:
  labels: {team: data}
spec:
  restartPolicy: Always
  tolerations: [{key: night, operator: Exists}]
  securityContext: {runAsNonRoot: true, runAsUser: 1234, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: main
      image: mine
      args: [unused]
      workingDir: /usr
      env: [{name: FROM_POD, value: there}]
      resources: {limits: {cpu: "4"}}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
"""


def handle_of(bench):
    return jobs.attempts(bench)[-1].via["handle"]


def started(bench, cluster, command=WAITING, **typed):
    """Returns its container."""
    jobs.add(bench, cluster, command, **typed)
    jobs.until_printed(bench)
    return cluster.node.containers[handle_of(bench)]


def ended(bench):
    bench.settle()
    (run,) = bench.runs()
    return run


def with_grace(folder, seconds):
    spec = {"terminationGracePeriodSeconds": seconds}
    (folder / "pod.json").write_text(json.dumps({"apiVersion": "v1", "kind": "Pod", "spec": spec}))
    return {"pod": str(folder / "pod.json")}


def proxies_of(kubeconfig):
    return [pid for pid in all_pids() if f"--kubeconfig={kubeconfig}" in arguments_of(pid)]


def executor(cluster, **options):
    fields = cluster.fields(**options)
    return closing(
        executor_for(target_of("kubernetes", fields["via_option"], None, fields["path"]))
    )


def launch(command="true"):
    handle = f"test-{os.urandom(6).hex()}"
    return Launch(
        handle, ["sh", "-c", command], None, "", {}, None, "{}", None, {"image": "a"}, "[]"
    )


def final(far, handle):
    def has_ended():
        seen = far.look([handle])[handle]
        return seen if seen.state not in ("waiting", "running") else None

    return eventually(has_ended)


def test_a_pod_is_made_from_a_manifest_and_options_and_holds_nothing_typed(bench, cluster):
    cluster.add_namespace("strict", labels={"pod-security.kubernetes.io/enforce": "restricted"})
    (bench.folder / "pod.yaml").write_text(HARDENED)
    options = {"pod": "pod.yaml", "namespace": "strict", "image": None, "node-selector": "disk=ssd"}
    options |= {"cpu": "500m", "memory": "64Mi", "gpu": "1", "service-account": "default"}
    command = f'echo "$FROM_POD $(pwd)"; cd {bench.folder}; {WAITING}'
    pod = started(bench, cluster, command, options=options, cwd=None, var={"A": "typed"}).pod
    spec, wanted = pod["spec"], {"cpu": "500m", "memory": "64Mi", "nvidia.com/gpu": "1"}
    assert (spec["restartPolicy"], spec["nodeSelector"]) == ("Never", {"disk": "ssd"})
    assert (spec["tolerations"][0]["key"], pod["metadata"]["labels"]["team"]) == ("night", "data")
    assert spec["containers"][0]["resources"] == {"requests": wanted, "limits": wanted}
    assert not [word for word in ("typed", "gate", "unused") if word in json.dumps(pod)]
    bench.open_gate()
    assert bench.output(ended(bench)) == "there /usr\nbefore\nafter\n"
    assert jobs.attempts(bench)[0].place == f"pod strict/{handle_of(bench)} on stand-in"
    jobs.until_forgotten(bench, cluster)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"node-selector": "disk=tape"}, "Unschedulable: 0/1 nodes are available"),
        ({"image": "missing"}, 'ImagePullBackOff: Back-off pulling image "missing"'),
    ],
)
def test_a_pod_that_waits_says_why_and_can_be_stopped(bench, cluster, options, why):
    jobs.add(bench, cluster, "true", options=options)
    jobs.until_waiting(bench, why)
    (attempt,) = jobs.attempts(bench)
    assert attempt.place.startswith(f"pod jobs/{handle_of(bench)}")
    assert attempt.started_at is None
    jobs.stop(bench)
    run = ended(bench)
    assert (run.state, "unconfirmed" in run.error) == ("cancelled", False)
    assert (bench.output(run), jobs.attempts(bench)[0].started_at) == ("", None)
    jobs.until_forgotten(bench, cluster)


def test_what_can_never_start_fails_with_its_cause(bench, cluster):
    (bench.folder / "job.yaml").write_text("apiVersion: batch/v1\nkind: Job\n")
    (bench.folder / "typo.yaml").write_text("apiVersion: v1\nkind: Pod\nspec: {volume: []}\n")
    (bench.folder / "list.yaml").write_text("apiVersion: v1\nkind: Pod\nspec: {containers: [1]}\n")
    (bench.folder / "stranger").write_text(cluster.settings(token="unknown"))
    (bench.folder / "admin").write_text(cluster.settings(cluster.admin_token, namespace="nowhere"))
    (bench.folder / "big").write_text("".join(f"V{n}={'x' * 60_000}\n" for n in range(20)))
    causes = {
        "InvalidImageName": {"options": {"image": "UPPER"}},
        "its image has no sh": {"options": {"image": "no-shell"}},
        'serviceaccount "nobody" not found': {"options": {"service-account": "nobody"}},
        "pods is forbidden": {"options": {"namespace": "default"}},
        'namespaces "nowhere" not found': {"options": {"kubeconfig": "admin"}},
        "does not accept the login": {"options": {"kubeconfig": "stranger"}},
        "cannot locate context other": {"options": {"context": "other"}},
        "job.yaml must hold one Pod": {"options": {"pod": "job.yaml"}},
        'unknown field "spec.volume"': {"options": {"pod": "typo.yaml"}},
        "list.yaml is not laid out as a Pod is": {"options": {"pod": "list.yaml"}},
        "none.yaml": {"options": {"pod": "none.yaml"}},
        "a Secret of Kubernetes holds 1024": {"env_file": "big"},
    }
    for number, typed in enumerate(causes.values()):
        jobs.add(bench, cluster, "touch ran", f"j{number}", **typed)
    bench.settle()
    for number, cause in enumerate(causes):
        (run,) = bench.runs(f"j{number}")
        assert (run.reason, cause in run.error) == ("could_not_start", True), run.error
    assert not (bench.folder / "ran").exists()
    handles = {each.via["handle"] for each in jobs.attempts(bench, None)}
    bench.step_until(lambda: handles.isdisjoint(cluster.traces()))


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ("", "no current context"),
        ("current-context: a\ncontexts: [{name: a, context: {namespace: b}}]", "names no server"),
    ],
)
def test_without_a_cluster_no_proxy_is_started(cluster, tmp_path, monkeypatch, settings, why):
    monkeypatch.setattr("scheduler_tui.executors.kubernetes.kubectl.Proxy", None)
    (tmp_path / "config").write_text(settings)
    with (
        executor(cluster, kubeconfig=str(tmp_path / "config")) as far,
        pytest.raises(UnreachableError, match=why),
    ):
        far.check({"image": "any"})


def test_a_full_quota_is_waited_for_and_a_new_relay_knows_that_it_never_ran(bench, cluster):
    cluster.add_namespace("small")
    quotas, hard = "/api/v1/namespaces/small/resourcequotas", {"hard": {"pods": "1"}}
    cluster.call("POST", quotas, {"metadata": {"name": "few"}, "spec": hard})
    cluster.call("PATCH", f"{quotas}/few/status", {"status": hard | {"used": {"pods": "1"}}})
    job = launch()
    with executor(cluster, namespace="small") as dead, executor(cluster, namespace="small") as new:
        dead.connect()
        assert dead.prepare([job]) == dead.start([job]) == {}
        assert new.look([job.handle])[job.handle].state == "never"
        new.forget([job.handle])
    jobs.add(bench, cluster, "echo $SCHEDULER_ATTEMPT >> starts", options={"namespace": "small"})
    jobs.until_waiting(bench, "exceeded quota: few")
    cluster.call("PATCH", f"{quotas}/few/status", {"status": {"used": {"pods": "0"}}})
    assert (ended(bench).state, jobs.lines(bench, "starts")) == ("succeeded", ["1"])


def evict(cluster, container):
    name = container.pod["metadata"]["name"]
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    cluster.call("POST", f"{PODS}/{name}/eviction", eviction)


def delete(cluster, container, query=""):
    cluster.call("DELETE", f"{PODS}/{container.pod['metadata']['name']}{query}")


def disrupt(cluster, container, reason):
    condition = {"type": "DisruptionTarget", "status": "True", "reason": reason}
    cluster.node.tell(container.pod, {"conditions": [condition]})
    delete(cluster, container)


def preempt(cluster, container):
    disrupt(cluster, container, "PreemptionByScheduler")


def run_out_of_disk(cluster, container):
    container.last_status = {"reason": "Evicted", "message": "The node was low on resource: disk."}
    container.signal(signal.SIGKILL)


def run_out_of_memory(cluster, container):
    container.last_state = {"reason": "OOMKilled"}
    container.signal(signal.SIGKILL)


@pytest.mark.parametrize(
    ("event", "reason", "words"),
    [
        (evict, "interrupted", "ended by the cluster: EvictionByEvictionAPI"),
        (preempt, "interrupted", "ended by the cluster: PreemptionByScheduler"),
        (delete, "interrupted", "its pod was deleted by someone else"),
        (run_out_of_disk, "interrupted", "Evicted: The node was low on resource"),
        (run_out_of_memory, "memory", "OOMKilled"),
    ],
)
def test_what_the_cluster_ends_has_a_named_reason(bench, cluster, event, reason, words):
    # Even a job that ends well when it is told to has not done its work.
    command = "trap 'exit 0' TERM; printf 'before\\nhalf'; sleep 600 & wait"
    event(cluster, started(bench, cluster, command))
    run = ended(bench)
    assert (run.state, run.reason, words in run.error) == ("failed", reason, True), run.error
    assert bench.output(run) == "before\nhalf"
    assert cluster.node.started.count(handle_of(bench)) == len(jobs.attempts(bench)) == 1
    jobs.until_forgotten(bench, cluster)


@pytest.fixture
def node(cluster):
    yield cluster.node
    cluster.node.is_up.set()
    cluster.node.serves_logs = True


def test_on_a_node_that_is_lost_it_is_lost_and_not_started_again(bench, cluster, node):
    container = started(bench, cluster, retries=3, options={"silence": "3s"})
    node.is_up.clear()
    node.tell(container.pod, {"conditions": [{"type": "Ready", "status": "False"}]})
    jobs.until_waiting(bench, "its node does not answer")
    disrupt(cluster, container, "DeletionByTaintManager")
    delete(cluster, container, "?gracePeriodSeconds=0")
    run = ended(bench)
    assert (run.state, jobs.lines(bench, "starts")) == ("lost", ["1"])
    assert "DeletionByTaintManager; unconfirmed: stand-in has not said that it ended" in run.error


def test_a_stop_that_the_node_does_not_confirm_ends_as_unconfirmed(bench, cluster, node):
    container = started(bench, cluster, options=with_grace(bench.folder, 1) | {"silence": "3s"})
    node.is_up.clear()
    jobs.stop(bench)
    jobs.until_waiting(bench, "its stop is unconfirmed: stand-in has not said")
    run = ended(bench)
    assert (run.state, "unconfirmed: stand-in" in run.error) == ("cancelled", True)
    assert is_alive(container.process.pid)
    node.is_up.set()
    eventually(lambda: handle_of(bench) not in cluster.traces())
    assert not is_alive(container.process.pid)


def test_a_stop_that_the_login_may_not_carry_out_is_unconfirmed(bench, cluster):
    cluster.add_namespace("kept", [RULES[0] | {"verbs": ["create", "list"]}, *RULES[1:]])
    options = {"namespace": "kept", "node-selector": "disk=tape", "silence": "3s"}
    jobs.add(bench, cluster, "true", options=with_grace(bench.folder, 0) | options)
    jobs.until_waiting(bench, "Unschedulable")
    jobs.stop(bench)
    assert re.search("unconfirmed: .* cannot delete", ended(bench).error)


def test_a_job_that_ignores_a_stop_is_killed(bench, cluster):
    started(bench, cluster, f"trap '' TERM; {WAITING}", options=with_grace(bench.folder, 1))
    jobs.stop(bench)
    run = ended(bench)
    assert (run.state, run.exit_code, "unconfirmed" in run.error) == ("cancelled", 137, False)


def test_a_pod_that_went_while_no_relay_watched_is_lost(bench, cluster):
    container = started(bench, cluster, retries=3, options={"silence": "3s"})
    kill_relay(bench.loop.folder)
    delete(cluster, container, "?gracePeriodSeconds=0")
    run = ended(bench)
    assert (run.state, jobs.lines(bench, "starts")) == ("lost", ["1"])
    assert "no proof that it never ran" in run.error
    jobs.until_forgotten(bench, cluster)


def test_one_that_was_only_prepared_never_ran_and_cannot_start_any_more(cluster):
    job = launch()
    with executor(cluster) as first, executor(cluster) as second:
        first.connect()
        assert first.prepare([job]) == first.prepare([job._replace(secrets='["new"]')]) == {}
        assert second.secrets([job.handle]) == {job.handle: '["new"]'}
        assert second.look([job.handle])[job.handle].state == "never"
        assert list(first.start([job])) == [job.handle]
        assert cluster.traces().count(job.handle) == 1
        second.forget([job.handle])


def test_the_calls_after_one_that_broke_the_link_name_its_cause(cluster, tmp_path):
    (settings := tmp_path / "config").write_text(cluster.settings(token="expired"))
    with executor(cluster, kubeconfig=str(settings)) as far:
        with pytest.raises(UnreachableError):
            far.connect()
        with pytest.raises(UnreachableError, match="does not accept the login") as raised:
            far.prepare([launch()])
    assert raised.value.is_lasting


def test_a_create_whose_answer_is_lost_is_found_and_adopted(cluster, monkeypatch):
    call, job = Api.call, launch("exit 3")

    def without_answer(api, method, path, *body, **query):
        answer = call(api, method, path, *body, **query)
        if (method, path) == ("POST", "pods"):
            raise UnreachableError("the connection was closed")
        return answer

    monkeypatch.setattr(Api, "call", without_answer)
    with executor(cluster) as far:
        far.connect()
        far.prepare([job])
        with pytest.raises(UnreachableError):
            far.start([job])
        assert final(far, job.handle).exit_code == 3
        far.forget([job.handle])
    assert cluster.node.started.count(job.handle) == 1


def test_a_pod_ends_also_if_nobody_wants_its_output(cluster):
    job = launch("head -c 9000000 /dev/zero; exit 3")
    with executor(cluster) as far:
        far.connect()
        far.prepare([job])
        far.start([job])
        seen = final(far, job.handle)
        far.forget([job.handle])
    assert (seen.exit_code, seen.size < 5 << 20) == (3, True)


def end_unheard(bench, cluster, container):
    with cluster.silent():
        bench.open_gate()
        eventually(lambda: container.is_over)
        cluster.wire.cut()


def test_output_goes_on_after_a_broken_connection_with_no_gap_or_repeat(bench, cluster):
    container = started(
        bench, cluster, f"seq 1000; head -c 40000 /dev/zero | tr '\\0' x; {WAITING}"
    )
    end_unheard(bench, cluster, container)
    numbers = "".join(f"{number + 1}\n" for number in range(1000))
    assert bench.output(ended(bench)) == f"{numbers}{'x' * 40000}before\nafter\n"


@pytest.mark.parametrize("is_relay_new", [True, False])
def test_a_log_that_was_rotated_meanwhile_says_so(bench, cluster, is_relay_new):
    container = started(bench, cluster)
    container.rotate()
    if is_relay_new:
        kill_relay(bench.loop.folder)
    end_unheard(bench, cluster, container)
    before, _, notice, after = bench.output(ended(bench)).splitlines()
    assert (before, "dropped older output" in notice, after) == ("before", True, "after")


def test_a_long_report_and_a_flood_come_back_apart(bench, cluster):
    (bench.folder / "report").write_text('{"counts":' + " \n" * 100_000 + '{"processed": 3}}')
    command = 'cp report "$SCHEDULER_OUTPUT"; yes $(seq 99) | head -c 15000000; printf "\\377end"'
    run = jobs.run(bench, cluster, command)
    (attempt,) = jobs.attempts(bench)
    assert (run.counts, attempt.output_bytes) == ({"processed": 3}, 15_000_004)
    assert read_tail(bench.ws.spool.output_path(attempt.id), 4) == b"\xffend"


def test_a_report_that_is_lost_with_the_log_is_no_success(bench, cluster, node):
    node.serves_logs = False
    jobs.add(bench, cluster, 'until [ -e gate ]; do sleep 0.05; done; echo {} >"$SCHEDULER_OUTPUT"')
    jobs.until_waiting(bench, "its output cannot be read")
    bench.open_gate()
    run = ended(bench)
    assert (run.state, run.error) == ("failed", "its report is lost with its log; exit code 0")
    assert "the end of its output may be missing" in bench.output(run)


def test_wherever_a_stream_breaks_the_next_one_adds_just_the_rest():
    mark, long = b"::scheduler-tui:h:", b"x" * 16_500
    lines = [mark + b"begin", b"a", b"a", b"", long, b"end" + mark + b"report"]
    lines += [b"{}" + mark + b"end 0 exited report"]
    stamps = [f"2030-01-01T02:00:0{n // 3}.{n // 2}+02:00 ".encode() for n in range(len(lines))]
    log = [stamp + line + b"\n" for stamp, line in zip(stamps, lines, strict=True)]
    whole = b"".join(log)
    for cut in (*range(300), *range(16_400, len(whole))):
        transcript = Transcript("h")
        transcript.feed(whole[:cut])
        since = (transcript.rewind() or "").replace("T00", "T02").removesuffix("Z").encode()
        transcript.feed(b"".join(line for line in log if line >= since))
        got = transcript.unread, transcript.report, transcript.last_words, transcript.is_partial
        assert got == (b"a\na\n\n" + long + b"\nend", b"{}", "0 exited report\n", False), cut


def test_many_pods_are_followed_with_one_list_and_no_poll(cluster):
    many = [launch("echo up; exec sleep 600") for _ in range(10)]
    handles, before = [each.handle for each in many], len(cluster.calls())
    with executor(cluster, silence="10m") as far:
        far.connect()
        assert far.prepare(many) == far.start(many) == {}
        eventually(lambda: all(seen.size for seen in far.look(handles).values()))
        for _ in range(200):
            far.look(handles)
        calls = Counter(cluster.calls()[before:])
        far.forget(handles)
    each = dict.fromkeys(("create secrets", "patch secrets", "create pods", "get pods/log"), 10)
    assert calls.pop("get /version") <= 2
    assert calls == each | {"list pods": 1, "watch pods": 1}


def test_kubectl_is_private_and_ends_with_the_relay(bench, cluster):
    (own := bench.folder / "kubeconfig").write_text(cluster.settings())
    started(bench, cluster, options={"kubeconfig": str(own)})
    pids = proxies_of(own)
    folder = Path(arguments_of(pids[0])[-2].removeprefix("--unix-socket=")).parent
    assert folder.stat().st_mode & 0o777 == 0o700
    kill_relay(bench.loop.folder)
    eventually(lambda: not any(map(is_alive, pids)))
    assert not folder.exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
def test_a_job_of_another_user_has_that_users_kubectl(cluster):
    theirs = cluster.folder / "theirs"
    theirs.mkdir()
    cluster.folder.chmod(0o711)
    (theirs / "config").write_text(cluster.settings())
    # The installed one may lie in a folder that only root can enter.
    shutil.copy(program("kubectl"), theirs)
    options = {"kubeconfig": str(theirs / "config")}
    with closing(executor_for(target_of("kubernetes", options, "nobody", str(theirs)))) as far:
        assert far.check({"image": "any"}) is None
        owners = {os.stat(f"/proc/{pid}").st_uid for pid in proxies_of(theirs / "config")}
        assert owners == {pwd.getpwnam("nobody").pw_uid}
        (theirs / "pod").touch(0o600)
        assert "permission denied" in far.check({"pod": str(theirs / "pod")})


def test_the_doctor_tries_the_login_and_the_pod_and_starts_nothing(bench, cluster):
    cluster.add_namespace("no-logs", rules=[RULES[0], RULES[2]])
    tried = {"a": {}, "b": {"namespace": "no-logs"}, "c": {"service-account": "nobody"}}
    for name, options in tried.items():
        bench.add(name, every="1h", **cluster.fields(**options))
    before = set(cluster.traces())
    findings = [(each.status, each.message) for each in examine(bench.ws) if each.name == "via"]
    failed = " ".join(message for status, message in findings if status == "failed")
    assert "for b: in the namespace no-logs, its login may not get pods/log" in failed
    assert 'serviceaccount "nobody" not found' in failed
    assert "for a" not in failed
    assert set(cluster.traces()) <= before
