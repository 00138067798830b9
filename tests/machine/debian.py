"""Debian, as the trial's machine has it. It is built once, and kept outside the tree."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path("/var/tmp/scheduler-trial-machine")
RELEASE = "bookworm"
MACHINE = (
    "linux-image-cloud-amd64,systemd-sysv,udev,dbus,dbus-user-session,libpam-systemd,login,sudo,"
    "procps,tzdata,python3,python3-venv,cron,anacron,at,podman,crun"
)
CONTAINER = "python3,python3-venv,tzdata"
ROOT = Path(__file__).parents[2]
_VENV = "/opt/scheduler"
_AGENT_UNIT = """\
[Unit]
After=systemd-user-sessions.service systemd-logind.service dev-ttyS1.device
[Service]
ExecStart=/usr/bin/python3 /opt/agent.py
"""


def call(*argv) -> None:
    subprocess.run(["nice", *map(str, argv)], check=True)


def system(packages: str) -> Path:
    """A folder that holds Debian with these packages."""
    folder = CACHE / f"{RELEASE}-{hashlib.sha256(packages.encode()).hexdigest()[:8]}"
    if not folder.exists():
        # Never an earlier try's folder, in which /dev may still be mounted.
        unfinished = Path(tempfile.mkdtemp(".part", dir=CACHE))
        options = ["--quiet", "--variant=essential", f"--include={packages}"]
        call("mmdebstrap", *options, RELEASE, unfinished)
        unfinished.chmod(0o755)
        unfinished.rename(folder)
    return folder


def prepare() -> Path:
    """The machine's files, with the product as it is in this tree, and a user named ops."""
    root = system(MACHINE)
    _install_product(root)
    if not (root / "home/ops").exists():
        call("chroot", root, "useradd", "--create-home", "--shell=/bin/bash", "ops")
    (root / "etc/hostname").write_text("trial\n")
    (root / "etc/hosts").write_text("127.0.0.1 localhost trial\n")
    shutil.copy(Path(__file__).with_name("agent.py"), root / "opt")
    (root / "etc/systemd/system/agent.service").write_text(_AGENT_UNIT)
    _link(root / "etc/systemd/system/multi-user.target.wants/agent.service", "../agent.service")
    return root


def _install_product(root: Path) -> None:
    """Its wheel and those that it needs stay in /opt/wheels."""
    wheels, pip = root / "opt/wheels", [sys.executable, "-m", "pip", "--quiet"]
    pins = ROOT / "constraints.txt"
    for earlier in wheels.glob("scheduler_tui-*"):
        earlier.unlink()
    call(*pip, "wheel", "--no-deps", "--wheel-dir", wheels, ROOT)
    (wheel,) = wheels.glob("scheduler_tui-*")
    install = ["chroot", root, f"{_VENV}/bin/pip", "--isolated", "install", "-q", "--no-index"]
    known = root / "opt" / pins.name
    if not known.exists() or known.read_bytes() != pins.read_bytes():
        for_debian = ["--python-version=3.11", "--only-binary=:all:", "--constraint", pins]
        call(*pip, "download", *for_debian, "--dest", wheels, wheel, "hatchling")
        call("chroot", root, "python3", "-m", "venv", "--clear", _VENV)
        call(*install, "--find-links=/opt/wheels", f"/opt/wheels/{wheel.name}")
        shutil.copy(pins, known)
    else:
        call(*install, "--no-deps", "--force-reinstall", f"/opt/wheels/{wheel.name}")
    _link(root / "usr/local/bin/scheduler", f"{_VENV}/bin/scheduler")


def _link(path: Path, target: str) -> None:
    path.unlink(missing_ok=True)
    path.symlink_to(target)
