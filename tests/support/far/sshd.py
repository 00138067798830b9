"""OpenSSH's own server on loopback, with keys, a configuration and a home of its own."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.far.wire import Wire
from tests.support.keeper import eventually

# As root it needs /run/sshd, which it gets in a namespace of its own.
_APART = [
    "unshare",
    "-m",
    "sh",
    "-c",
    'mount -t tmpfs none /run && mkdir /run/sshd && exec "$@"',
    "",
]


def _program():
    return shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


def what_is_missing():
    return None if _program() and shutil.which("ssh") else "OpenSSH is not installed (no sshd)"


class Sshd:
    """`with Sshd() as far: add(**far.fields())`. Every name of a host leads to it."""

    def __enter__(self):
        folder = self.folder = Path(tempfile.mkdtemp(prefix="scheduler-sshd-"))
        self.home, self.config = folder / "home", folder / "ssh_config"
        self.home.mkdir()
        for key in ("host_key", "key"):
            subprocess.run(
                ["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host_key\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/key.pub\nStrictModes no\nPasswordAuthentication no\n"
            f"KbdInteractiveAuthentication no\nMaxStartups 200\nSetEnv HOME={self.home}\n"
            # So that a test can choose the far side's programs.
            "AcceptEnv FAR_PATH\nForceCommand PATH=${FAR_PATH:-$PATH} $SSH_ORIGINAL_COMMAND\n"
        )
        argv = [_program(), "-D", "-f", folder / "sshd_config", "-E", folder / "log"]
        self._server = subprocess.Popen(_APART * (os.geteuid() == 0) + argv)
        self.wire = Wire(("127.0.0.1", self.port))
        (folder / "known_hosts").write_text(f"far {(folder / 'host_key.pub').read_text()}")
        self.config.write_text(self.settings())
        eventually(lambda: self._listens() or self._server.poll() is not None)
        assert self._server.poll() is None, (folder / "log").read_text()
        return self

    def __exit__(self, *failure):
        self.wire.close()
        self._server.terminate()
        self._server.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def settings(self, **changes):
        settings = {
            "HostName": "127.0.0.1",
            "Port": self.wire.port,
            "User": getpass.getuser(),
            "HostKeyAlias": "far",
            "IdentityFile": self.folder / "key",
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "UserKnownHostsFile": self.folder / "known_hosts",
            "GlobalKnownHostsFile": "/dev/null",
        }
        return "Host *\n" + "".join(f"{k} {v}\n" for k, v in (settings | changes).items())

    def fields(self, **options):
        return {"via": "ssh://far", "via_option": {"config": str(self.config), **options}}

    def silent(self):
        return self.wire.silent()

    def traces(self):
        """What attempts have left on the far side."""
        return [each.name for each in self.home.glob(".local/state/scheduler-jobs/*")]

    def _listens(self):
        log = self.folder / "log"
        return log.exists() and "Server listening" in log.read_text()
