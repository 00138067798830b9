"""Putting the launcher, and so the job, under its limits; and telling where that cannot be done."""

import os
import pwd
import sys
import time

from scheduler_tui.keeper.launch.calls import call
from scheduler_tui.keeper.launch.program import CannotStartError, explain, find_program

# `nice`, `io_idle`, `memory_max` in bytes, and `cpu_max` in percent of a core.
Limits = dict[str, int]

_CGROUPS = "/sys/fs/cgroup"
_CONTROLLERS = {"memory_max": "memory", "cpu_max": "cpu"}
_TOOLS = {"PATH": "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin"}
_SECONDS = 30
_SYSTEMD = ("org.freedesktop.systemd1", "/org/freedesktop/systemd1")
# In the background, so that it is no child of the job's.
_HOLDER = "trap '' TERM; exec 3<&0; cat <&3 >/dev/null 2>&1 &"


def why_not(limit: str, uid: int) -> str | None:
    """What keeps a loop that runs as this user from setting the limit on this machine."""
    if limit == "io_idle":
        return None if _has("ionice") else "this machine has no ionice"
    if not (controller := _CONTROLLERS.get(limit)):
        return None
    if why := _why_no_scopes(uid):
        return why
    folder = f"{_CGROUPS}/user.slice/user-{uid}.slice/user@{uid}.service" if uid else _CGROUPS
    if controller not in _read(f"{folder}/cgroup.controllers").split():
        return f"systemd does not offer the loop's user the {controller} controller of cgroup v2"
    return None


def disks_heed_priority() -> bool:
    """The kernel's other schedulers for disks serve all alike."""
    disks = os.listdir("/sys/block") if os.path.isdir("/sys/block") else []
    chosen = (_read(f"/sys/block/{disk}/queue/scheduler") for disk in disks)
    return any("[bfq]" in each or "[mq-deadline]" in each for each in chosen)


def enter_scope(limits: Limits, name: str, hold: int) -> tuple[str, int] | None:
    """Its cgroup's folder, and the process group of a `cat` that reads `hold`.

    That keeps the cgroup until the keeper has seen whether the kernel killed anything in it.
    """
    uid, needed = os.geteuid(), [limit for limit in _CONTROLLERS if limit in limits]
    for limit in limits:
        if why := why_not(limit, uid):
            raise CannotStartError(f"cannot enforce its {limit.replace('_', ' ')}: {why}")
    if _why_no_scopes(uid):
        return None
    unit = f"scheduler-job-{os.getpid()}-{os.urandom(3).hex()}.scope"
    if failure := _start_scope(unit, name, limits, uid):
        if needed:
            raise CannotStartError(f"cannot enforce its limits: systemd made no scope: {failure}")
        return None
    folder = _CGROUPS + _own_cgroup()
    for limit in needed:
        if not _read(f"{folder}/{_CONTROLLERS[limit]}.max")[:1].isdigit():
            words = limit.replace("_", " ")
            raise CannotStartError(f"cannot enforce its {words}: systemd did not set it")
    actions = [(os.POSIX_SPAWN_DUP2, hold, 0)]
    pid = os.posix_spawn(
        "/bin/sh", ["sh", "-c", _HOLDER], _TOOLS, file_actions=actions, setsid=True
    )
    os.waitpid(pid, 0)
    return folder, pid


def lower_priority(limits: Limits) -> None:
    if nice := limits.get("nice"):
        # Only root may go below what the loop was started with.
        os.setpriority(os.PRIO_PROCESS, 0, max(nice, os.getpriority(os.PRIO_PROCESS, 0)))
        if _read("/proc/sys/kernel/sched_autogroup_enabled") == "1":
            _lower_session(nice)
    if "io_idle" in limits:
        failure, _ = call(["ionice", "-c", "3", "-p", str(os.getpid())], _TOOLS, _SECONDS)
        if failure:
            raise CannotStartError(f"cannot enforce its io idle: {failure}")


def _lower_session(nice: int) -> None:
    """The kernel shares the processor between sessions first, and a job is alone in its own."""
    # Only root may do this more than ten times a second, on the whole machine.
    for left in reversed(range(10 * _SECONDS)):
        try:
            with open("/proc/self/autogroup", "w") as file:
                file.write(str(nice))
            return
        except OSError as error:
            if not (left and isinstance(error, BlockingIOError)):
                raise explain("enforce its nice for its session", error) from None
        time.sleep(0.1)


def _why_no_scopes(uid: int) -> str | None:
    if os.environ.get("SCHEDULER_SCOPES") == "off":
        return "SCHEDULER_SCOPES is off"
    if sys.platform != "linux" or not os.path.isdir("/run/systemd/system"):
        return "this machine does not run systemd"
    if not uid:
        return None if os.path.exists("/run/dbus/system_bus_socket") else "D-Bus is not running"
    # Otherwise a logout would end the user's scopes, and the jobs in them.
    lingering = "/var/lib/systemd/linger"
    if not os.path.exists(f"{lingering}/{_user_name(uid)}"):
        return f"it needs `sudo loginctl enable-linger {_user_name(uid)}`"
    return None


def _start_scope(unit: str, name: str, limits: Limits, uid: int) -> str | None:
    """Why it failed, if it did. `systemd-run` could not say so apart from the job's own exit."""
    properties: list[tuple[object, ...]] = [
        ("PIDs", "au", 1, os.getpid()),
        ("Description", "s", f"Scheduler job {name}"),
        ("CollectMode", "s", "inactive-or-failed"),
        ("TimeoutStopUSec", "t", 10_000_000),
    ]
    if memory := limits.get("memory_max"):
        properties += [("MemoryMax", "t", memory), ("MemorySwapMax", "t", 0)]
    if percent := limits.get("cpu_max"):
        properties.append(("CPUQuotaPerSecUSec", "t", percent * 10_000))
    if nice := limits.get("nice"):
        # Between cgroups only weights count. The kernel's own go down by this much a step.
        properties.append(("CPUWeight", "t", max(1, round(100 / 1.25**nice))))
    if (service := os.path.basename(_own_cgroup())).endswith(".service"):
        # So it is stopped after the daemon, which at a shutdown ends its jobs and records why.
        properties.append(("Before", "as", 1, service))
    argv = [
        *("busctl", "--user" if uid else "--system", "--", "call", *_SYSTEMD),
        *(f"{_SYSTEMD[0]}.Manager", "StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail"),
        *map(str, (len(properties), *(word for each in properties for word in each), 0)),
    ]
    failure, _ = call(argv, _TOOLS | {"XDG_RUNTIME_DIR": f"/run/user/{uid}"}, _SECONDS)
    deadline = time.monotonic() + _SECONDS
    while not (failure or _own_cgroup().endswith(unit)):
        failure = f"no answer in {_SECONDS} s" if time.monotonic() > deadline else None
        time.sleep(0.005)
    return failure


def _own_cgroup() -> str:
    return _read("/proc/self/cgroup").rpartition("0::")[2]


def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def _has(program: str) -> bool:
    try:
        return bool(find_program(program, _TOOLS))
    except CannotStartError:
        return False


def _read(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""
