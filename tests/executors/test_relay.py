"""The relay's own guards: one attempt's trouble stays its own, and nothing is left behind."""

import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from scheduler_tui.engine.monitoring.remote import Remote
from scheduler_tui.executors.executor import Seen, Target
from scheduler_tui.executors.relay import link
from scheduler_tui.executors.relay.desk import DONE, JOB, STOP, WATCH, Desk, News, Watch, read_news
from scheduler_tui.executors.relay.errand import Errand
from scheduler_tui.executors.relay.launches import launch_for
from scheduler_tui.executors.relay.server import Relay
from scheduler_tui.executors.ssh import Ssh, ssh_command
from scheduler_tui.keeper.job import Job
from tests.support.keeper import eventually

pytestmark = pytest.mark.databases("sqlite")


class Post:
    """A relay in this process, to which the test plays the loop."""

    def __init__(self, folder, sshd):
        self.folder = folder
        self.target = Target("ssh://far", (("config", str(sshd.config)),))
        self.desk = Desk(folder / "relay")
        self.desk.make()
        self.relay = Relay(self.desk, folder / "bell")
        self.handle = f"h{os.urandom(6).hex()}"

    def papers(self, **changes):
        output = str(self.folder / "output")
        job = Job(1, ["touch", "ran"], str(self.folder), {}, None, "{}", output, 99, *[None] * 3)
        return job._replace(**changes), Watch(self.target, {}, output, 99, None, 0.1)

    def send(self, **changes):
        for kind, record in zip((JOB, WATCH), self.papers(**changes), strict=True):
            self.desk.leave(self.handle, kind, record)

    def end(self):
        def news():
            self.relay.tend()
            return read_news(self.desk.news_text()).get(self.handle, News())

        eventually(lambda: news().state != "going")
        return news()


@pytest.fixture
def post(tmp_path, sshd, monkeypatch):
    monkeypatch.setattr(link, "IDLE", 0.05)
    post = Post(tmp_path, sshd)
    yield post
    post.desk.leave(post.handle, DONE)
    eventually(lambda: not (post.relay.tend() or post.desk.files()))


@pytest.mark.parametrize(
    ("via", "words"),
    [
        ("ssh://[1:2]", "-- 1:2 sh"),
        ("ssh://me@corp@[::1]:2222", "-l me@corp -p 2222 -- ::1 sh"),
        ("ssh://Far:22", "-p 22 -- Far sh"),
    ],
)
def test_an_address_is_left_for_ssh_to_judge(via, words):
    assert " ".join(ssh_command(Target(via))).endswith(f"=yes {words}")


def test_a_target_that_this_release_cannot_serve_fails_only_its_own_jobs(post):
    post.target = Target("of_a_later_release")
    post.send()
    assert "of_a_later_release" in post.end().start_error


def test_a_listing_that_missed_the_job_does_not_lose_it(post, monkeypatch):
    """A long folder is listed in parts, between which a loop may write both files."""
    post.send()
    with monkeypatch.context() as patch:
        patch.setattr(Desk, "files", lambda _: {post.handle: {WATCH}})
        post.relay.tend()
    assert post.end().exit_code == 0


def test_a_file_that_a_loop_is_still_writing_is_left_alone(post):
    (draft := post.desk.path / f"draft-{post.handle}.{DONE}").touch()
    post.relay.tend()
    assert draft.exists()


def test_a_stop_that_comes_while_it_connects_keeps_the_job_from_starting(post, monkeypatch):
    def connect(target):
        ssh = Ssh(target)
        prepare = ssh.prepare

        def slowly(launches):
            post.desk.leave(post.handle, STOP)
            post.relay.tend()
            return prepare(launches)

        ssh.prepare = slowly
        return ssh

    monkeypatch.setattr(link, "executor_for", connect)
    post.send()
    assert (post.end().stopped, post.end().exit_code) == (True, None)
    assert post.desk.files()[post.handle] == {JOB, WATCH, STOP}


def test_a_stop_after_a_refused_login_keeps_to_its_patience_and_tries_no_more_logins(post, sshd):
    (config := post.folder / "config").write_text(sshd.settings(IdentityFile=sshd.folder / "none"))
    post.target = post.target._replace(options=(("config", str(config)),))
    before = sshd.wire.connections
    post.desk.leave(post.handle, WATCH, post.papers()[1]._replace(patience=2.0))
    post.desk.leave(post.handle, STOP)
    try:
        news = post.end()
        assert sshd.wire.connections - before == 1
    finally:
        config.write_text(sshd.settings())
    assert (news.state, news.stopped) == ("gone", True)
    assert "Permission denied" in news.why


def test_secrets_that_were_sent_for_a_start_that_never_came_are_removed(post, sshd, monkeypatch):
    def connect(target):
        ssh = Ssh(target)
        prepare = ssh.prepare

        def and_lose_the_link(launches):
            prepare(launches)
            outage.enter_context(sshd.wire.down())
            return prepare(launches)

        ssh.prepare = and_lose_the_link
        return ssh

    monkeypatch.setattr(link, "executor_for", connect)
    with ExitStack() as outage:
        post.send(env={"TOKEN": "a secret"}, secret=("TOKEN",))
        assert post.end().unreachable
        post.desk.leave(post.handle, DONE)
        eventually(lambda: not (post.relay.tend() and post.desk.has(post.handle, JOB)))
        assert post.handle in sshd.traces()
    eventually(lambda: not (post.relay.tend() or post.desk.files()))
    assert post.handle not in sshd.traces()
    assert not (post.folder / "ran").exists()


def test_the_next_relay_removes_them_too(post, sshd):
    job, watch = post.papers()
    with closing(Ssh(post.target)) as ssh:
        assert ssh.prepare([launch_for(post.handle, job, watch)]) == {}
    post.desk.leave(post.handle, WATCH, watch)
    post.desk.leave(post.handle, DONE)
    eventually(lambda: not (post.relay.tend() or post.desk.files()))
    assert post.handle not in sshd.traces()
    assert not (post.folder / "ran").exists()


def test_a_far_side_that_was_never_reached_is_not_tried_for_a_week(post, sshd):
    with sshd.wire.down():
        post.send()
        assert post.end().unreachable
        post.desk.leave(post.handle, DONE)
        eventually(lambda: not (post.relay.tend() or post.desk.files()))


def test_any_failure_to_read_its_variables_ends_it(post, monkeypatch):
    monkeypatch.setattr(link, "launch_for", lambda *_: int("nonsense"))
    post.send(env_command="true")
    assert "ValueError" in post.end().start_error


@pytest.mark.parametrize("text", ["a\0b", "a\ud800b"], ids=["nul", "surrogate"])
def test_text_that_no_shell_can_carry_is_refused_and_not_changed(post, text):
    for changes in ({"stdin": text}, {"env": {"A": text}}, {"argv": ["echo", text]}):
        assert "is not text" in launch_for("h", *post.papers(**changes)).start_error


def test_a_report_whose_secrets_are_no_longer_known_is_not_passed_on(post):
    errand = Errand("h", post.papers()[1], None, is_sent=True)
    errand.see(Seen("ended", exit_code=0, report='{"token": "hunter2"}'))
    errand.finish()
    assert (errand.news.report, errand.news.exit_code) == (None, 0)
    assert "could not be masked" in errand.news.why


def test_a_damaged_record_of_secrets_holds_nothing_up(post, sshd):
    folder = sshd.home / ".local/state/scheduler-jobs" / post.handle
    folder.mkdir(parents=True)
    for name, text in {"won": "1 1", "exit": "2 3 exited", "output": "x", "secrets": '[["'}.items():
        (folder / name).write_text(f"{text}\n")
    post.desk.leave(post.handle, WATCH, post.papers()[1])
    assert post.end().exit_code == 3
    assert not (post.folder / "output").exists()


def test_a_target_that_is_no_longer_used_keeps_no_thread(post):
    post.target = post.target._replace(via="ssh://once")
    post.send()
    post.end()
    (thread,) = (each for each in threading.enumerate() if each.name == "ssh://once")
    post.desk.leave(post.handle, DONE)
    eventually(lambda: not (post.relay.tend() or thread.is_alive()))
    post.handle += "b"
    post.send()
    assert post.end().exit_code == 0


def test_a_new_loop_clears_half_written_jobs_and_does_not_renew_the_week(bench, monkeypatch):
    monkeypatch.setattr(Remote, "_keep_relay", lambda _: None)
    remote = Remote(bench.ws, folder := bench.ws.spool.prepare("here"))
    (draft := folder.relay / "draft-a.job").write_text("a secret")
    (done := Path(folder.relay, "b.done")).touch()
    os.utime(done, (5, 5))
    remote.take_over([], [])
    assert (draft.exists(), done.stat().st_mtime) == (False, 5)


@pytest.mark.parametrize(("command", "used"), [("tick", "monitor"), ("doctor", "doctor")])
def test_with_only_local_jobs_no_executor_is_loaded(bench, command, used):
    bench.add(now=True)
    probe = "import sys; from scheduler_tui.cli.main import main; main(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-P", "-c", probe, command], capture_output=True)
    loaded = done.stdout.decode().split()
    assert any(re.fullmatch(rf"scheduler_tui\.engine\..*\.{used}", each) for each in loaded)
    assert "scheduler_tui.executors" not in loaded
