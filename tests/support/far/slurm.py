"""A real Slurm of one node, in namespaces of its own. Its jobs share our files and process ids."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.keeper import eventually

_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
_CLIENTS = ("sbatch", "squeue", "scancel", "sacct", "scontrol")
# It holds the namespaces until its input closes, as it also does when the tests are killed.
# Then it ends all that is in them. Slurm resolves no name unless there is a second address.
_HOLDER = """
set -e
[ ! -d /sys/fs/cgroup ] || mount -t tmpfs none /sys/fs/cgroup
mount -t tmpfs none "$1/unshared"
hostname localhost
ip link set lo up
ip link add d0 type veth peer name d1
ip addr add 192.0.2.1/32 dev d0
ip link set d0 up
ip link set d1 up
set +e
echo ready
read -r _
for round in 1 2 3; do
  for process in /proc/[0-9]*; do
    [ "$process" != /proc/$$ ] && [ "$process/ns/net" -ef /proc/$$/ns/net ] &&
      kill -KILL "${process#/proc/}" 2>/dev/null
  done
done
umount "$1/unshared"
rm -rf "$1"
"""
_SETTINGS = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
ReturnToService=2
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs={cpus}
PartitionName=main Nodes=node Default=YES
PartitionName=urgent Nodes=node PriorityTier=2
PartitionName=closed Nodes=node State=DOWN
"""


def what_is_missing():
    programs = (*_CLIENTS, "slurmctld", "slurmd", "munged", "ip", "nsenter")
    if lacking := [each for each in programs if not shutil.which(each, path=_PATH)]:
        return f"Slurm's tests need {', '.join(lacking)}"
    if os.geteuid() or subprocess.run(["unshare", "-mnu", "true"], check=False).returncode:
        return "Slurm's tests need root, and the right to make namespaces"
    return None


class Slurm:
    """`with Slurm() as far: add(**far.fields())`. A loop needs no variables for it.

    The schedule's PATH leads to its clients. In the partition `closed` jobs stay queued, those in
    `urgent` preempt others, and the node does not see what is put in the folder `unshared`.
    """

    def __init__(self, cpus=32):
        self._cpus = cpus

    def __enter__(self):
        folder = self.folder = Path(tempfile.mkdtemp(prefix="scheduler-slurm-"))
        folder.chmod(0o755)
        self.bin, self.jobs, self.unshared = folder / "bin", folder / "jobs", folder / "unshared"
        self.path = f"{self.bin}:/usr/bin:/bin"
        for name in ("bin", "state", "spool", "unshared"):
            (folder / name).mkdir()
        (folder / "slurm.conf").write_text(_SETTINGS.format(folder=folder, cpus=self._cpus))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "calls").touch()
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))
        self._daemons = []
        self._holder = subprocess.Popen(
            ["unshare", "-mnu", "sh", "-c", _HOLDER, "", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": _PATH},
            start_new_session=True,
        )
        try:
            self._set_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure):
        self._holder.communicate()
        for daemon in self._daemons:
            daemon.wait()

    def fields(self, **options):
        options = {"folder": str(self.jobs), **options}
        return {"via": "slurm", "via_option": options, "path": self.path}

    def command(self, program):
        """Shell text that runs one of the real clients, uncounted."""
        inside = f"{shutil.which('nsenter', path=_PATH)} -t {self._holder.pid} -n -u"
        real = shutil.which(program, path=_PATH)
        return f"env SLURM_CONF={self.folder}/slurm.conf {inside} {real}"

    def ask(self, program, *words):
        argv = [*self.command(program).split(), *words]
        return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout

    def calls(self):
        """The name of each client that was run from the PATH, oldest first."""
        return (self.folder / "calls").read_text().split()

    def traces(self):
        """What attempts have left on the far side. Slurm itself lists ended jobs for a while."""
        live = self.ask("squeue", "--noheader", "--states=PENDING,RUNNING", "--format=%j").split()
        return [each.name for each in self.jobs.glob("*")] + live

    @contextmanager
    def silent(self):
        self._controller.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._controller.send_signal(signal.SIGCONT)

    @contextmanager
    def down(self, *, forgets=False):
        """With `forgets`, the controller comes back knowing no job."""
        self._controller.terminate()
        self._controller.wait()
        try:
            yield
        finally:
            self._controller = self._start("slurmctld", "-D", *["-c"] * forgets)

    def _set_up(self):
        folder = self.folder
        assert self._holder.stdout.readline() == b"ready\n"
        for name in _CLIENTS:
            script = f'#!/bin/sh\necho {name} >>{folder}/calls\nexec {self.command(name)} "$@"\n'
            (self.bin / name).write_text(script)
            (self.bin / name).chmod(0o755)
        files = {"socket": "munge.socket", "key-file": "key", "pid-file": "m", "seed-file": "seed"}
        self._start("munged", "-Ff", *(f"--{flag}={folder}/{name}" for flag, name in files.items()))
        self._until((folder / "munge.socket").exists)
        self._controller = self._start("slurmctld", "-D")
        self._until(lambda: "Running as primary" in (folder / "log").read_text())
        self._start("slurmd", "-D", "-N", "node")
        self._until(lambda: "State=IDLE " in self.ask("scontrol", "show", "node"))

    def _start(self, *argv):
        with (self.folder / "log").open("a") as log:
            daemon = subprocess.Popen(
                ["nsenter", "-t", str(self._holder.pid), "-m", "-n", "-u", *argv],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={"PATH": _PATH, "SLURM_CONF": f"{self.folder}/slurm.conf"},
                start_new_session=True,
            )
        self._daemons.append(daemon)
        return daemon

    def _until(self, is_ready):
        def has_failed():
            return any(each.poll() is not None for each in self._daemons)

        eventually(lambda: has_failed() or is_ready())
        assert not has_failed(), (self.folder / "log").read_text()
