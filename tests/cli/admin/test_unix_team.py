import os
import pwd
import stat
import tempfile
from pathlib import Path

import pytest

from scheduler_tui.errors import NotAllowed
from tests.support.cli import Cli
from tests.support.keeper import eventually
from tests.support.system.unix_users import TEAM_GROUP, UnixUser, require_other_users

pytestmark = pytest.mark.databases("sqlite")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture
def store():
    require_other_users()
    with tempfile.TemporaryDirectory(prefix="scheduler-team-", dir="/tmp") as top:
        os.chmod(top, 0o755)
        folder = Path(top) / "team"
        folder.mkdir(mode=0o700)
        os.chown(folder, 61_001, 61_001)
        yield folder / "scheduler.db"


def user(store, uid, **options):
    return UnixUser(uid, store, store.parent.parent / f"home-{uid}", **options)


def test_a_team_of_unix_users_shares_a_store_its_loop_and_its_output(store, clock):
    admin, member, viewer = (user(store, uid) for uid in (61_001, 61_002, 61_003))
    admin("add early --every 1d --command 'echo before the team'")
    admin("run early --wait")
    member("list", code=5)
    admin(f"team init --group {TEAM_GROUP}")
    assert "61002 is not in this store's team" in member("off early", code=4).err
    admin(f"user add {member.name}")
    admin(f"user add {viewer.name} --role viewer")

    assert viewer("logs early").out == "before the team\n"
    assert "is not a member" in viewer("off early", code=4).err
    assert "may not run a loop" in viewer("tick", code=4).err
    user(store, 61_004, groups=())("list", code=5)

    admin("daemon --detach")
    try:
        assert member("add job --now --command 'id -u' --json").json["owner"] == member.name
        eventually(lambda: viewer("runs job --state succeeded --json").json)
        assert viewer("logs job").out == f"{admin.uid}\n"
    finally:
        member("daemon --stop")
    member("add other --now --command true --user root")
    member("tick", code=None)
    assert "only a loop run by root" in viewer("runs other --json").json[0]["error"]

    assert "root runs no loop" in Cli(str(store), clock)("tick", code=4).err
    paths = [each for each in (store.parent, *store.parent.rglob("*")) if not each.is_symlink()]
    assert {each.stat().st_gid for each in paths} == {TEAM_GROUP}
    modes = {each: stat.S_IMODE(each.stat().st_mode) for each in paths}
    # A daemon's last options are its user's own.
    assert modes.pop(next(store.parent.rglob(f"options-{admin.uid}.json"))) == 0o600
    assert set(modes.values()) == {0o660, 0o2770}


@pytest.mark.parametrize("mode", [0o600, 0o660])
def test_a_restored_backup_is_open_to_the_team_again(store, mode):
    admin, member = user(store, 61_001), user(store, 61_002)
    backup = store.with_name("scheduler.db.backup")
    admin(f"team init --group {TEAM_GROUP}")
    admin(f"user add {member.name}")
    admin(f"backup {backup}")
    admin(f"--store {backup} store review --yes")
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    admin(f"backup {backup} --force")
    backup.replace(store)
    os.chown(store, -1, admin.uid)
    store.chmod(mode)
    member("list", code=5)
    admin("store review --yes")
    member("add job --every 1d --command true")


def test_doctor_warns_of_what_keeps_the_group_out(store):
    def permissions():
        checks = admin("doctor --json", code=1).json
        return next(each["message"] for each in checks if each["name"] == "permissions")

    admin, opening = user(store, 61_001), f"team init --group {TEAM_GROUP}"
    admin(opening)
    store.chmod(0o600)
    assert f"`scheduler {opening}`" in permissions()
    admin(opening)
    assert permissions() == "the files are private to the team"
    os.chown(top := store.parent.parent, admin.uid, admin.uid)
    top.chmod(0o700)
    assert f"cannot pass through {top}" in permissions()


def test_opening_a_store_leaves_alone_what_is_private_or_a_teammates(store):
    admin, member = user(store, 61_001), user(store, 61_002)
    admin("daemon --detach")
    admin("daemon --stop")
    admin(f"team init --group {TEAM_GROUP}")
    admin(f"user add {member.name}")
    member("daemon --detach")
    try:
        admin(f"team init --group {TEAM_GROUP}")
    finally:
        member("daemon --stop")
    remembered = store.parent.rglob("options-*.json")
    assert [stat.S_IMODE(each.stat().st_mode) for each in remembered] == [0o600, 0o600]


def test_somebody_who_can_only_read_leaves_no_file_that_locks_the_others_out(store):
    admin = user(store, 61_001)
    admin(f"team init --group {TEAM_GROUP}")
    store.chmod(0o640)
    said = user(store, 61_002)("list", code=5).err
    assert "mode has to be 660. Its owner, user 61001," in said
    assert not Path(f"{store}-shm").exists()
    admin("add job --every 1d --command true")


def test_a_folder_that_holds_other_things_is_not_opened_to_the_group(cli, ws, home):
    (home / "notes.txt").touch()
    assert "holds notes.txt too" in cli(f"team init --group {os.getegid()}", code=4).err
    assert (stat.S_IMODE(home.stat().st_mode), ws.store.people.all()) == (0o700, [])
    assert "no Unix group" in cli("team init --group no-such-group", code=3).err


@as_root
@pytest.mark.parametrize("opened", ["file", "folder", "spool", "owner", "above", "owner above"])
def test_root_serves_no_store_with_another_writer(cli, bench, home, opened):
    bench.step()
    bench.add(now=True)
    store = home / "scheduler.db"
    if opened.startswith("owner"):
        os.chown(store if opened == "owner" else home.parent, 61_001, -1)
    else:
        spool = home / "scheduler.db.d"
        path = {"file": store, "folder": home, "spool": spool, "above": home.parent}[opened]
        path.chmod(path.stat().st_mode | stat.S_IWGRP)
    for line in ("tick", "daemon", "daemon --detach"):
        assert "root runs no loop" in cli(line, code=4).err
    with pytest.raises(NotAllowed, match="root runs no loop"):
        bench.step()
    assert bench.runs() == []


def test_a_writable_folder_further_up_is_safe_only_if_it_is_sticky(ws, home):
    home.parent.chmod(0o1777)
    assert ws.store.people.other_writer() is None
    home.parent.chmod(0o777)
    assert ws.store.people.other_writer() == f"{home.parent} has mode 777"


def test_the_folders_above_a_linked_spool_count_too(ws, home, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    spool = home / "scheduler.db.d"
    spool.mkdir(mode=0o700, exist_ok=True)
    spool.symlink_to(spool.rename(elsewhere / "spool"))
    assert ws.store.people.other_writer() is None
    elsewhere.chmod(0o777)
    assert ws.store.people.other_writer() == f"{elsewhere} has mode 777"


@as_root
def test_a_root_loop_runs_a_job_as_its_user(bench):
    bench.add(now=True, command="id -u; echo $USER", user="nobody", cwd="/")
    bench.settle()
    assert bench.output(bench.runs()[0]) == f"{pwd.getpwnam('nobody').pw_uid}\nnobody\n"
