import os
import pwd
import signal
from pathlib import Path

import pytest

from tests.support.keeper import eventually

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
NOBODY = {"user": "nobody", "cwd": "/"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_env_file_overrides_all_but_the_schedulers_variables(rig, encoding, line_end):
    text = 'A=é\n\n# note\nexport B = "two\nlines" \nSCHEDULER_NAME=forged\nBARE\n'
    (rig.folder / ".env").write_text(text, encoding=encoding, newline=line_end)
    env = {"A": "old", "SCHEDULER_NAME": "real"}
    command = 'printf "%s|" "$A" "$B" "$SCHEDULER_NAME" "${BARE-unset}"'
    assert rig.output_of(command, env=env, env_file=".env") == "é|two\nlines|real|unset|"


def test_an_env_file_expands_the_jobs_variables_and_not_the_loops(rig):
    assert "PATH" in os.environ
    (rig.folder / ".env").write_text("A=${OWN}:${PATH}:pa$$word\n")
    assert rig.output_of('echo "$A"', env={"OWN": "own"}, env_file=".env") == "own::pa$$word\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file or directory"),
        ("A=1".encode("utf-16"), "it is not UTF-8 text"),
        (b'A=1\n\n\nB="secret\n', "line 4 is not NAME=value"),
    ],
)
def test_a_bad_env_file_is_a_start_error(rig, content, cause):
    if content:
        (rig.folder / ".env").write_bytes(content)
    error = rig.run("touch ran", env_file=".env").start_error
    assert error == f"cannot read the env file .env: {cause}"
    assert not (rig.folder / "ran").exists()


def test_the_current_user_needs_no_privilege(rig):
    assert rig.output_of("id -u", user=pwd.getpwuid(os.geteuid()).pw_name) == f"{os.geteuid()}\n"


def test_an_unknown_user_is_a_start_error(rig):
    assert rig.run("true", user="no-one").start_error.endswith("no-one: there is no such user")


@pytest.mark.skipif(os.geteuid() == 0, reason="root can change user")
def test_only_root_can_change_user(rig):
    assert "only a loop run by root" in rig.run("true", user="root").start_error


@needs_root
def test_another_user_has_its_own_groups_and_can_use_its_files(rig):
    rig.folder.chmod(0o700)
    nobody = pwd.getpwnam("nobody")
    command = (
        'id -u; id -G; cat /dev/stdin >/dev/stderr; echo "$SCHEDULER_DATA";'
        'cp "$SCHEDULER_DATA" "$SCHEDULER_OUTPUT"'
    )
    ended = rig.run(command, data='{"a": 1}', stdin="in\n", **NOBODY)
    uid, groups, given, path = rig.printed(ended.attempt).decode().splitlines()
    assert (int(uid), given, ended.result) == (nobody.pw_uid, "in", '{"a": 1}')
    assert set(map(int, groups.split())) == set(os.getgrouplist("nobody", nobody.pw_gid))
    assert not Path(path).parents[1].exists()


@needs_root
def test_privileges_are_dropped_before_the_folder_and_env_file_are_opened(rig):
    rig.folder.chmod(0o700)
    (rig.folder / ".env").write_text("A=1")
    assert "Permission denied" in rig.run("true", user="nobody").start_error
    ended = rig.run("true", env_file=str(rig.folder / ".env"), **NOBODY)
    assert ended.start_error.endswith(".env: Permission denied")
    assert rig.run("true", env_file=os.devnull, **NOBODY).exit_code == 0


@needs_root
def test_another_users_files_go_with_the_journal_of_a_killed_keeper(rig):
    attempt = rig.launch('echo "$SCHEDULER_DATA"; sleep 300', **NOBODY)
    data = Path(eventually(lambda: rig.printed(attempt)).decode().strip())
    rig.started(attempt)
    os.kill(rig.keeper.pid, signal.SIGKILL)
    assert data.exists()
    rig.journal.remove()
    assert not data.parents[1].exists()
