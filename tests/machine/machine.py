"""A whole computer under qemu, with one emulated processor and, unless asked, no network."""

import json
import select
import shlex
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from tests.machine.debian import call

# Emulation is slow, and slower still on a busy host.
PATIENCE = 900


class Done(NamedTuple):
    code: int
    out: str
    err: str


class Machine:
    def __init__(self, root: Path, folder: Path) -> None:
        """Its disk is made afresh from the files in `root`."""
        self._root = root
        self._disk = folder / "disk"
        self._console = folder / "console"
        self._qemu: subprocess.Popen | None = None
        self._disk.unlink(missing_ok=True)
        call("mkfs.ext4", "-q", "-d", root, self._disk, "4G")

    def boot(self, network: str = "none") -> None:
        """`network` is in qemu's words."""
        (kernel,) = self._root.glob("boot/vmlinuz-*")
        (initrd,) = self._root.glob("boot/initrd.img-*")
        argv = [
            *("nice", "qemu-system-x86_64", "-accel", "tcg", "-smp", "1", "-m", "1536"),
            *("-nodefaults", "-nic", network, "-display", "none", "-no-reboot"),
            *("-serial", f"file:{self._console}", "-serial", "stdio"),
            *("-drive", f"file={self._disk},format=raw,if=virtio"),
            *("-kernel", kernel, "-initrd", initrd),
            *("-append", "root=/dev/vda rw console=ttyS0 quiet mitigations=off"),
        ]
        self._qemu = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._answer() == "ready"

    def power_off(self, how: str = "poweroff") -> None:
        """In order. With `reboot` too the machine stays off, until `boot`."""
        self._send(["systemctl", how])
        self._qemu.communicate(timeout=PATIENCE)

    def cut_power(self) -> None:
        """Whatever the machine had not yet written to its disk is gone."""
        if self._qemu:
            self._qemu.kill()
            self._qemu.communicate()

    def run(self, command: str, user: str = "root", code: int | None = 0) -> Done:
        """A user other than root logs in for it. With `code=None` any exit code will do."""
        login = ["su", "--login", user] if user != "root" else ["env", "HOME=/root", "bash"]
        self._send([*login, "-c", command])
        done = Done(*self._answer())
        print(f"{time.strftime('%X')} {user}$ {command}\n{done.out[-3000:]}{done.err}", end="")
        assert code in (None, done.code), done
        return done

    def json(self, arguments: str, user: str = "root"):
        """What `scheduler ARGUMENTS --json` prints, whatever its exit code."""
        return json.loads(self.run(f"scheduler {arguments} --json", user, code=None).out)

    def write(self, path: str, text: str, user: str = "root") -> None:
        self.run(f"printf %s {shlex.quote(text)} > {path}", user)

    def until(self, condition: str, user: str = "root") -> None:
        """Waits for a shell command to succeed."""
        waiting = f"until {condition}; do sleep 2; done"
        self.run(f"timeout {PATIENCE // 2} bash -c {shlex.quote(waiting)}", user)

    def _send(self, argv: list[str]) -> None:
        self._qemu.stdin.write(json.dumps(argv).encode() + b"\n")
        self._qemu.stdin.flush()

    def _answer(self):
        has_answered = select.select([self._qemu.stdout], [], [], 2 * PATIENCE)[0]
        line = has_answered and self._qemu.stdout.readline()
        assert line, f"the machine does not answer; its console is in {self._console}"
        return json.loads(line)
