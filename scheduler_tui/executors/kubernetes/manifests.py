"""An attempt's Secret and Pod. All that the user typed is in the first, which fewer may read."""

import math
from base64 import b64encode
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from scheduler_tui.executors.executor import Launch
from scheduler_tui.executors.folders.scripts import files_of
from scheduler_tui.executors.kubernetes.kubectl import RefusedError
from scheduler_tui.keeper.launch.exchange import RESULT_LIMIT

Manifest = dict[str, Any]
CONTAINER = "job"
LABELS = {"app.kubernetes.io/managed-by": "scheduler-tui"}
# Annotations of the Secret. Each is set only while the other is "no": see `starts.py`.
SENT, FENCED = "scheduler-tui.sent", "scheduler-tui.fenced"
_WRAPPER = Path(__file__).with_name("wrapper.sh").read_text("utf-8")
_GIVEN, _FOLDER, _LAST_WORDS = "/.scheduler/given", "/.scheduler/job", "/dev/termination-log"
_SECRET_LIMIT = 1 << 20
_RESOURCES = {"cpu": "cpu", "memory": "memory", "gpu": "nvidia.com/gpu"}
# The wrapper's ten seconds between TERM and KILL, and time for the report.
_GRACE = 15


def secret_for(launch: Launch) -> Manifest:
    # Without a folder of its own, it starts in the image's.
    texts = files_of(launch._replace(cwd=launch.cwd or ".")) | {"wrapper": _WRAPPER}
    files = {name: text.encode(errors="surrogateescape") for name, text in texts.items()}
    if (size := sum(map(len, files.values()))) > _SECRET_LIMIT:
        raise RefusedError(
            f"its command, variables, data and input take {math.ceil(size / 1024)} KiB,"
            f" and a Secret of Kubernetes holds {_SECRET_LIMIT >> 10}"
        )
    annotations = {SENT: "no", FENCED: "no"}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": launch.handle, "labels": LABELS, "annotations": annotations},
        "immutable": True,
        "data": {name: b64encode(data).decode() for name, data in files.items()},
    }


def pod_for(
    handle: str, options: Mapping[str, str], timeout: float | None, template: Manifest | None
) -> Manifest:
    """The job takes the place of the template's first container's command."""
    if template is not None and template.get("kind") != "Pod":
        raise RefusedError(f"{options['pod']} must hold one Pod")
    try:
        return _filled(deepcopy(template or {}), handle, options, math.ceil(timeout or 0))
    except (AttributeError, LookupError, TypeError):
        raise RefusedError(f"{options['pod']} is not laid out as a Pod is") from None


def _filled(pod: Manifest, handle: str, options: Mapping[str, str], timeout: int) -> Manifest:
    spec, given = pod.get("spec") or {}, pod.get("metadata") or {}
    job, *others = spec.get("containers") or [{}]
    arguments = (_GIVEN, _FOLDER, _LAST_WORDS, handle, str(timeout), str(RESULT_LIMIT))
    for unwanted in ("args", "restartPolicy", "restartPolicyRules", "tty"):
        job.pop(unwanted, None)
    job |= {
        "name": CONTAINER,
        "image": options.get("image") or job.get("image"),
        "command": ["sh", f"{_GIVEN}/wrapper", *arguments],
        "terminationMessagePath": _LAST_WORDS,
        "terminationMessagePolicy": "File",
        "volumeMounts": [
            *(job.get("volumeMounts") or ()),
            {"name": "scheduler-given", "mountPath": _GIVEN, "readOnly": True},
            {"name": "scheduler-job", "mountPath": _FOLDER},
        ],
    }
    if asked := {name: options[option] for option, name in _RESOURCES.items() if option in options}:
        resources = job["resources"] = job.get("resources") or {}
        for bound in ("requests", "limits"):
            resources[bound] = (resources.get(bound) or {}) | asked
    spec.setdefault("terminationGracePeriodSeconds", _GRACE)
    spec |= {
        "restartPolicy": "Never",
        "containers": [job, *others],
        "volumes": [
            *(spec.get("volumes") or ()),
            {"name": "scheduler-given", "secret": {"secretName": handle}},
            {"name": "scheduler-job", "emptyDir": {}},
        ],
    }
    if "service-account" in options:
        spec["serviceAccountName"] = options["service-account"]
    if "node-selector" in options:
        pairs = (each.partition("=") for each in options["node-selector"].split(","))
        wanted = {name.strip(): value.strip() for name, _, value in pairs}
        spec["nodeSelector"] = (spec.get("nodeSelector") or {}) | wanted
    # The server refuses a template's namespace if that is not the target's.
    metadata = {name: given[name] for name in ("annotations", "namespace") if name in given}
    metadata |= {"name": handle, "labels": (given.get("labels") or {}) | LABELS}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
