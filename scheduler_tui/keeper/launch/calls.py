"""Programs that the launcher runs on its way to becoming the job."""

import os
import select
import signal
import time

# The program's own exit status comes on descriptor 9.
_WRAPPER = '"$@" 9>&-; echo $? >&9'
_READ_SIZE = 1 << 16


def call(
    argv: list[str], env: dict[str, str], seconds: float, most_bytes: int = 1 << 20
) -> tuple[str | None, bytes]:
    """Why it failed, if it did, and what it printed."""
    (out, to_out), (err, to_err), (end, to_end) = os.pipe(), os.pipe(), os.pipe()
    writers = {1: to_out, 2: to_err, 9: to_end}
    # Older C libraries close a descriptor that is copied to its own number.
    os.set_inheritable(to_end, to_end == 9)
    said = {out: bytearray(), err: bytearray(), end: bytearray()}
    # A child that is waited for would have its time and memory counted as the job's.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    pid = os.posix_spawn(
        "/bin/sh",
        ["sh", "-c", _WRAPPER, "sh", *argv],
        env,
        file_actions=[
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            *((os.POSIX_SPAWN_DUP2, writer, number) for number, writer in writers.items()),
        ],
        setpgroup=0,
        setsigdef=(signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ),
    )
    for writer in writers.values():
        os.close(writer)
    if failure := _listen(said, end, seconds, most_bytes):
        os.killpg(pid, signal.SIGKILL)
        # It is not whole, and making sense of megabytes would hold up the refusal.
        said[out].clear()
    elif (code := said[end].strip().decode()) != "0":
        last_line = said[err].decode(errors="replace").strip().rpartition("\n")[2]
        failure = f"exit code {code}" if code else "it was killed"
        failure += f" ({last_line})" if last_line else ""
    try:
        os.waitpid(pid, 0)
    except ChildProcessError:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for reader in said:
        os.close(reader)
    return failure, bytes(said[out])


def _listen(said: dict[int, bytearray], end: int, seconds: float, most_bytes: int) -> str | None:
    """Until the program's end, and not its pipes': an agent that it starts may keep those."""
    deadline, unfinished = time.monotonic() + seconds, set(said)
    while True:
        if (left := deadline - time.monotonic()) <= 0:
            return f"no answer in {seconds:g} s"
        ready = select.select(unfinished, [], [], left if end in unfinished else 0)[0]
        if not ready and end not in unfinished:
            return None
        for reader in ready:
            said[reader] += (piece := os.read(reader, _READ_SIZE))
            if len(said[reader]) > most_bytes:
                return f"it printed over {most_bytes >> 20} MiB"
            if not piece:
                unfinished.remove(reader)
