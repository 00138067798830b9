"""The Containerfile, built and run by podman on a base image that is made from Debian's files."""

import json
import shutil

import pytest

from tests.machine import debian

BASE = "localhost/base"
CRONTAB = """\
@reboot (sleep 1 &); echo hello
@reboot touch /data/began; sleep 9999
"""


@pytest.fixture(scope="module")
def root_folder(root_folder):
    """For this group the machine also has the source, and the base image's files."""
    extra = root_folder / "opt/container"
    shutil.rmtree(extra, ignore_errors=True)
    unwanted = shutil.ignore_patterns(".git", ".venv*", "__pycache__", ".*_cache")
    shutil.copytree(debian.ROOT, extra / "source", ignore=unwanted)
    base, archive = debian.system(debian.CONTAINER), extra / "base.tar"
    unread = [f"--exclude=usr/share/{name}" for name in ("doc", "man", "locale")]
    debian.call("tar", "-cf", archive, *unread, "-C", base, ".")
    # The libraries are installed already, as that takes very long under emulation.
    ours = ("scheduler_tui*", "site-packages/screens", "site-packages/storage", "bin/scheduler")
    libraries = [*(f"--exclude={name}" for name in ours), "opt/wheels", "opt/scheduler"]
    debian.call("tar", "-rf", archive, "-C", root_folder, *libraries)
    yield root_folder
    shutil.rmtree(extra)


def test_it_builds(machine):
    # With no network, the base tells pip where the wheels are.
    offline = "-c 'ENV PIP_NO_INDEX=1' -c 'ENV PIP_FIND_LINKS=/opt/wheels'"
    machine.run(f"podman import -q {offline} /opt/container/base.tar {BASE}")
    build = f"podman build -q --layers=false --network=none --build-arg BASE={BASE} -t scheduler"
    machine.run(f"{build} /opt/container/source")


def test_it_runs_a_mounted_crontab_and_drains_at_a_stop(machine):
    machine.write("/opt/crontab", CRONTAB)
    mounts = "-v /opt/crontab:/config/crontab:ro -v data:/data"
    daemon = "daemon --crontab /config/crontab --log-output --log-format json --drain 5s"
    machine.run(f"podman run -d --name it --network=none {mounts} scheduler {daemon}")
    machine.until("podman logs it 2>&1 | grep -q succeeded && podman exec it test -e /data/began")
    assert "Z" not in machine.run("sleep 3; podman top it state").out
    machine.run("podman stop --time 60 it")
    assert machine.run("podman wait it").out == "0\n"
    lines = [json.loads(line) for line in machine.run("podman logs it 2>&1").out.splitlines()]
    assert [each["message"] for each in lines if each["event"] == "output"] == ["hello"]
    runs = machine.run(f"podman run --rm --network=none {mounts} scheduler runs --json").out
    assert sorted(run["reason"] for run in json.loads(runs)) == ["exit", "shutdown"]
