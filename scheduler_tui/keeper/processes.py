"""Telling a process from a stranger that was later given its id."""

import os
import sys

if sys.platform == "darwin":
    import ctypes

    _libc = ctypes.CDLL(None)
    _KERN_PROC_PID = (1, 14, 1)
    _ZOMBIE = 5

    def _sysctl(name: bytes | tuple[int, ...]) -> bytes:
        answer = ctypes.create_string_buffer(1024)
        size = ctypes.c_size_t(len(answer))
        rest = (answer, ctypes.byref(size), None, ctypes.c_size_t(0))
        if isinstance(name, bytes):
            failed = _libc.sysctlbyname(name, *rest)
        else:
            failed = _libc.sysctl((ctypes.c_int * len(name))(*name), len(name), *rest)
        return b"" if failed else answer.raw[: size.value]

    def _read_boot_id() -> str:
        return _sysctl(b"kern.bootsessionuuid").rstrip(b"\0").decode()

    def _read_boot_time() -> float:
        return float(int.from_bytes(_sysctl(b"kern.boottime")[:8], sys.byteorder))

    def _inspect(pid: int) -> tuple[int, bool] | None:
        # struct kinfo_proc opens with the start as a timeval, and has the state at byte 36.
        record = _sysctl((*_KERN_PROC_PID, pid))
        if not record:
            return None
        seconds = int.from_bytes(record[:8], sys.byteorder)
        microseconds = int.from_bytes(record[8:12], sys.byteorder)
        return seconds * 1_000_000 + microseconds, record[36] == _ZOMBIE

    def all_pids() -> list[int]:
        pids = (ctypes.c_int * (_libc.proc_listallpids(None, 0) + 256))()
        count = _libc.proc_listallpids(pids, ctypes.sizeof(pids))
        # To `getsid`, the kernel's 0 would mean this process.
        return [pid for pid in pids[:count] if pid]

else:

    def _read_boot_id() -> str:
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            return file.read().strip().decode()

    def _read_boot_time() -> float:
        with open("/proc/stat", "rb") as file:
            return next(float(line.split()[1]) for line in file if line.startswith(b"btime"))

    def _inspect(pid: int) -> tuple[int, bool] | None:
        """The start in clock ticks since boot, and whether the process is a zombie."""
        try:
            descriptor = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
            try:
                record = os.read(descriptor, 1024)
            finally:
                os.close(descriptor)
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            return None
        # The program's name comes first, in brackets, and may itself hold anything.
        fields = record.rpartition(b")")[2].split(None, 20)
        return int(fields[19]), fields[0] in (b"Z", b"X")

    def all_pids() -> list[int]:
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]


_BOOT_ID = _read_boot_id()


def boot_id() -> str:
    return _BOOT_ID


def boot_time() -> float:
    """When the host started, in seconds since the epoch by the clock as it is set now."""
    return _read_boot_time()


def _token(start: int) -> str:
    return f"{start}@{_BOOT_ID}"


def process_start(pid: int) -> str | None:
    """A token for when, and in which boot, a process began. Setting the clock does not alter it."""
    found = _inspect(pid)
    return _token(found[0]) if found else None


def is_same_process(pid: int, process_start: str | None) -> bool:
    """Whether that very process still runs. A zombie does not."""
    found = _inspect(pid)
    return found is not None and not found[1] and _token(found[0]) == process_start


def is_alive(pid: int) -> bool:
    found = _inspect(pid)
    return found is not None and not found[1]
