"""Starting a process in a session of its own, with default signal handling."""

import errno
import os
import resource

from scheduler_tui.keeper import signals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def start_process(
    program: str,
    argv: list[str],
    env: dict[str, str],
    stdin: int | None,
    output: int,
    files: tuple[int, int] | None,
    first: "Callable[[], None] | None" = None,
) -> int:
    """`files` is its limit on open files, if that is not this process's. Returns its id.

    The new process calls `first` before it becomes the program.
    """
    if files is None and first is None:
        source = (
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)
            if stdin is None
            else (os.POSIX_SPAWN_DUP2, stdin, 0)
        )
        actions = [source, (os.POSIX_SPAWN_DUP2, output, 1), (os.POSIX_SPAWN_DUP2, 1, 2)]
        try:
            return os.posix_spawn(
                program, argv, env, file_actions=actions, setsid=True, setsigdef=signals.CATCHABLE
            )
        except NotImplementedError:
            pass  # A Python that was built against a C library older than glibc 2.26.
    return _fork(program, argv, env, stdin, output, files, first)


def _fork(
    program: str,
    argv: list[str],
    env: dict[str, str],
    stdin: int | None,
    output: int,
    files: tuple[int, int] | None,
    first: "Callable[[], None] | None",
) -> int:
    """Slower than `posix_spawn`, which cannot set a limit."""
    reader, writer = os.pipe()
    with open(reader, "rb", 0) as failures:
        with open(writer, "wb", 0) as failure:
            if not (pid := os.fork()):
                try:
                    os.setsid()
                    if first:
                        first()
                    signals.restore_defaults()
                    os.dup2(os.open(os.devnull, os.O_RDONLY) if stdin is None else stdin, 0)
                    os.dup2(output, 1)
                    os.dup2(output, 2)
                    if files:
                        resource.setrlimit(resource.RLIMIT_NOFILE, files)
                    os.execve(program, argv, env)
                except (OSError, ValueError) as error:
                    failure.write(b"%d" % getattr(error, "errno", errno.EINVAL))
                finally:
                    os._exit(127)
        # The pipe closes with nothing in it when the program has started.
        if number := failures.read(16):
            os.waitpid(pid, 0)
            raise OSError(int(number), os.strerror(int(number)))
    return pid
