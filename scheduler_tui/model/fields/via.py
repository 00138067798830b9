"""Where a job runs if not on the loop's own host, and the options that each such place takes."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.values import read_label, read_pairs, read_text, suggestion
from scheduler_tui.model.fields.when_input import read_duration
from scheduler_tui.model.spec import JobSettings
from scheduler_tui.timing.text.phrases import listed, quoted

LOCAL = "local"
# How long to wait for a far side that does not answer, and how soon it counts as such.
WAITS = {"patience": timedelta(minutes=2), "silence": timedelta(seconds=20)}
# These choose the connection. Jobs that agree in them share one.
_OF_THE_TARGET = {
    "ssh": ("config", "identity", "jump", "folder"),
    "slurm": ("folder",),
    "kubernetes": ("kubeconfig", "context", "namespace"),
}
_OF_A_POD = ("image", "cpu", "memory", "gpu", "service-account", "node-selector", "pod")
# What these must look like, and an example. To Kubernetes, a memory of 512m is half a byte.
_FORMS_IN_KUBERNETES = {
    "cpu": (r"\d*\.?\d+|\d+m", "2, 0.5 or 500m"),
    "memory": (r"\d*\.?\d+(?:[KMGT]i|[kMGT])", "512Mi or 2Gi"),
    "gpu": (r"\d+", "1"),
    "namespace": (r"[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?", "night-jobs"),
    "node-selector": (r"[\w./-]+=[\w.-]*(?:, ?[\w./-]+=[\w.-]*)*", "disk=ssd,zone=a"),
}
# Slurm takes any option of sbatch, except those on which one start and its record depend.
_NOT_FOR_SBATCH = (
    *("array", "chdir", "clusters", "error", "export", "export-file", "help", "input"),
    *("job-name", "no-requeue", "output", "parsable", "quiet", "requeue", "test-only"),
    *("gid", "uid", "usage", "version", "wait", "wrap"),
)
# Files of this machine.
FILE_OPTIONS = ("config", "identity", "kubeconfig", "pod")
_ADDRESS = re.compile(
    r"(?:\w[\w.@$-]*@)?(?:\w[\w.-]*|\[(?P<ipv6>[\w:.%-]+)\])(?::(?P<port>\d{1,5}))?", re.ASCII
)


def kind_of(via: str) -> str:
    return via.partition(":")[0]


def shares_files(via: str | None) -> bool:
    """Whether a folder of this machine means anything to the job."""
    return via in (None, LOCAL, "slurm")


def means_shared_files(typed: object) -> bool:
    """As `shares_files`, for what may be blank or mistyped."""
    try:
        return typed is None or shares_files(read_via(typed))
    except BadInput:
        return True


def read_via(value: object, field: str = "via") -> str:
    text = read_label(value, field)
    word = "kubernetes" if text.lower() == "k8s" else text.lower()
    if word in (LOCAL, "slurm", "kubernetes"):
        return word
    address = re.sub(r"(?i)^ssh://|/$", "", text)
    if word.startswith("ssh://") and _is_address(address):
        return f"ssh://{address}"
    if re.match(r"(?i)ssh://[^/]*:[^/]*@", text):
        raise BadInput("cannot hold a password; give ssh a key", field=field)
    hint = suggestion(word, ("slurm", "kubernetes"))
    if not hint and (meant := _meant_address(address)):
        hint = f"; did you mean ssh://{meant}?"
    forms = "ssh://[user@]host[:port], slurm or kubernetes"
    raise BadInput(f"{quoted(text)} is not {forms}{hint}", field=field)


def _is_address(text: str) -> bool:
    """Whether it is [user@]host[:port], with an IPv6 host in brackets."""
    if not (parts := _ADDRESS.fullmatch(text)):
        return False
    if parts["ipv6"]:
        # Not at the top: every command would load it.
        from ipaddress import IPv6Address

        try:
            IPv6Address(parts["ipv6"])
        except ValueError:
            return False
    return 0 < int(parts["port"] or 22) < 1 << 16


def _meant_address(text: str) -> str | None:
    """The address, if it lacks no more than the brackets of an IPv6 host."""
    user, at, host = text.rpartition("@")
    return next(filter(_is_address, (text, f"{user}{at}[{host}]")), None)


def _check_jump(hops: str) -> None:
    for hop in (each.removeprefix("ssh://") for each in hops.split(",")):
        # ssh puts a hop into a shell's command line, and fills in $ and % there.
        if not _is_address(hop) or "$" in hop or "%" in hop:
            why = "jump must be like gate, me@gate:2222 or [2001:db8::1], or several with commas"
            raise BadInput(f"{why} and no spaces", field="via_option")


def read_options(value: object, field: str = "via_option") -> dict[str, str]:
    options = {}
    for name, given in read_pairs(value, field).items():
        key = name.strip().lower().removeprefix("--").replace("_", "-")
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", key):
            raise BadInput(f"{quoted(name)} is no option's name", field=field)
        text = str(given).lower() if isinstance(given, bool) else given
        options[key] = "" if text == "" else read_text(text, field).strip()
        if "\n" in options[key]:
            raise BadInput(f"{key} must be on one line", field=field)
    return options


def _check_names(via: str, options: Mapping[str, str]) -> None:
    kind = kind_of(via)
    known = (*(_OF_A_POD if kind == "kubernetes" else ()), *_OF_THE_TARGET[kind], *WAITS)
    for name in options:
        if kind == "slurm":
            # sbatch also takes the beginning of a name.
            if any(each.startswith(name) for each in _NOT_FOR_SBATCH):
                raise BadInput(f"{name} is set by the scheduler itself", field="via_option")
        elif name not in known:
            hint = suggestion(name, known) or f"; it takes {listed(known, 'and')}"
            raise BadInput(f"{kind} has no option {name}{hint}", field="via_option")
    if kind == "kubernetes" and options.keys().isdisjoint(("image", "pod")):
        raise BadInput("kubernetes needs an image, such as image=debian:12", field="via_option")


def check_via(job: JobSettings, *, is_filled: bool = True) -> None:
    """Without `is_filled`, it passes over values that may hold placeholders."""
    if job.via is None:
        if job.via_option:
            raise BadInput(
                "is only for a job with via; a step with its own via has its own via_option",
                field="via_option",
            )
        return
    _check_names(job.via, job.via_option)
    for name, value in job.via_option.items():
        if not is_filled and "{" in value:
            continue
        if name in WAITS:
            wait_of(job.via_option, name)
        elif "signal".startswith(name) and re.match(r"(?i)R?BR?:", value):
            why = "signal with B: would end the shell that watches the job; use srun, without B:"
            raise BadInput(why, field="via_option")
        elif name == "jump":
            _check_jump(value)
        elif name in FILE_OPTIONS and not value.startswith("/"):
            raise BadInput(f"{name} must be a whole path, from /", field="via_option")
        elif job.via == "kubernetes" and name in _FORMS_IN_KUBERNETES:
            form, example = _FORMS_IN_KUBERNETES[name]
            if not re.fullmatch(form, value, re.ASCII):
                raise BadInput(f"{name} must be like {example}", field="via_option")
    limits = {"nice": job.nice, "io": job.io != "normal"}
    for name, limit in (limits | {"memory_max": job.memory_max, "cpu_max": job.cpu_max}).items():
        if limit:
            instead = "" if kind_of(job.via) == "ssh" else "; ask the cluster with via_option"
            raise BadInput(f"holds only on the loop's own host{instead}", field=name)


def moved(job: JobSettings, via: str) -> JobSettings:
    """For a step with a `via` of its own. What was meant for the schedule's place stays there."""
    cwd = job.cwd if shares_files(job.via) and shares_files(via) else None
    job = replace(job, via=None if via == LOCAL else via, via_option={}, cwd=cwd)
    return replace(job, nice=None, io="normal", memory_max=None, cpu_max=None) if job.via else job


def wait_of(options: Mapping[str, str], name: str) -> timedelta:
    return read_duration(options[name], "via_option") if name in options else WAITS[name]


def split_options(via: str, options: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Those of the connection, and those of the job."""
    shared = _OF_THE_TARGET[kind_of(via)]
    return (
        {name: value for name, value in options.items() if name in shared},
        {name: value for name, value in options.items() if name not in (*shared, *WAITS)},
    )
