"""Each file in examples/, against real servers."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from scheduler_tui.engine.triggers.watch import LONGEST_LISTING, Watch
from scheduler_tui.formats.files.flow_file import read_flow_file
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.workspace.flows.deploys import deploy_flows
from scheduler_tui.workspace.team.environments import edit_environment
from tests.support.clock import utc
from tests.support.keeper import eventually

EXAMPLES = Path(__file__).parents[3] / "examples"


def deploy(bench, *names, **variables):
    edit_environment(bench.ws, "default", var=variables)
    paths = [shutil.copy(EXAMPLES / f"{name}.toml", bench.folder) for name in names]
    for done in deploy_flows(bench.ws, [read_flow_file(path) for path in paths]):
        assert not done.warnings
        assert not done.held


def reminders(bench):
    return bench.ws.store.schedules.find(ScheduleFilter(kinds=("reminder",)))


def test_daily_digest(bench, web):
    web.replies["/figures"] = (200, {"orders": 41})
    (bench.folder / "digest.env").write_text("CHAT_TOKEN=sesame-open\n")
    deploy(bench, "daily-digest", stats=web.url, chat=web.url)
    bench.settle(hours=19)

    assert bench.states("daily-digest/default/morning") == ["succeeded"]
    fetch, post = web.seen
    assert fetch.path == "/figures?day=2027-03-01"
    assert (post.method, post.path) == ("POST", "/rooms/sales/messages")
    assert post.headers["authorization"] == "Bearer sesame-open"
    assert post.json == {"text": "2027-03-01: 41 orders", "figures": {"orders": 41}}


def book(bench, web, starts_at):
    deploy(bench, "appointment", "send-reminder", sms=web.url)
    bench.add(flow="appointment", now=True, set=["phone=+15550100", f"startsAt={starts_at}"])
    bench.settle()
    assert bench.states() == ["succeeded"]
    return [each.json["text"] for each in web.seen]


def test_appointment_is_confirmed_and_reminded_of(bench, web):
    assert book(bench, web, "2027-03-05 14:00") == ["You are booked for 2027-03-05T14:00:00Z."]
    assert [each.next_at for each in reminders(bench)] == [utc("2027-03-04T14:00")]
    bench.settle(days=3, hours=2)
    assert web.seen[1].json == {
        "to": "+15550100",
        "text": "See you on Friday at 14:00.",
        "late": False,
    }


@pytest.mark.parametrize(
    ("starts_at", "answer"),
    [
        ("2027-02-30", "We could not read 2027-02-30 as a date."),
        ("2027-03-01 18:00", "Please choose a time from 1 to 90 days ahead."),
        ("2027-12-01", "Please choose a time from 1 to 90 days ahead."),
    ],
)
def test_appointment_is_turned_down(bench, web, starts_at, answer):
    assert book(bench, web, starts_at) == [answer]
    assert reminders(bench) == []


@pytest.mark.parametrize(
    ("asked", "sent"),
    [
        ("2027-03-03T10:00", "2027-03-03T10:00"),
        ("2027-03-06T10:00", "2027-03-08T10:00"),
        # The Monday between is Easter's.
        ("2027-03-27T10:00", "2027-03-30T10:00"),
    ],
)
def test_weekend_work_waits_for_a_business_day(bench, web, asked, sent):
    bench.clock.set(asked)
    deploy(bench, "business-day", bank=web.url)
    bench.add(flow="business-day", now=True, set=["payout=88"])
    bench.settle()
    if sent != asked:
        assert (bench.runs()[0].wake_at, web.seen) == (utc(sent), [])
        bench.clock.set(sent)
        bench.settle()
    assert [each.path for each in web.seen] == ["/payouts/88/send"]


def test_sync_asks_for_changes_since_its_last_success(bench, web):
    deploy(bench, "sync")
    bench.add(flow="sync", every="15m", set=[f"source={web.url}/a", f"target={web.url}/b"])
    contacts = [{"id": 1, "changed": "2027-03-01T12:15:00Z"}]
    for status in (200, 503, 200):
        web.replies["/a/contacts"] = (status, contacts)
        bench.settle(minutes=15)

    assert bench.states() == ["succeeded", "failed", "succeeded"]
    asked = [parse_qs(urlsplit(each.path).query) for each in web.seen if each.method == "GET"]
    assert [each.get("since") for each in asked] == [None, *[["2027-03-01T12:15:00Z"]] * 2]
    assert [each.json for each in web.seen if each.method == "PUT"] == [contacts] * 2


class Redis:
    def __init__(self, port):
        self.url = f"redis://127.0.0.1:{port}"

    def __call__(self, *words):
        done = subprocess.run(["redis-cli", "-u", self.url, *words], capture_output=True, text=True)
        return done.stdout.strip()

    def ids(self, key):
        return [json.loads(line)["id"] for line in self("LRANGE", key, "0", "-1").splitlines()]


@pytest.fixture
def redis(tmp_path):
    if not shutil.which("redis-server"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            redis = Redis(port)
            eventually(lambda: redis("PING") == "PONG")
            letters = [
                {"id": 1, "queue": "mail", "error": "timeout"},
                {"id": 2, "queue": "mail", "error": "spam"},
                {"id": 3, "error": "timeout"},
                {"id": 4, "queue": "mail", "error": "spam"},
            ]
            redis("RPUSH", "jobs:dead", *map(json.dumps, letters))
            yield redis
        finally:
            server.terminate()


def deploy_dead_letters(bench, redis):
    bench.origin = Origin(str(bench.folder), os.environ["PATH"])
    deploy(bench, "dead-letters", redis=redis.url)


def test_dead_letters_are_resubmitted_nightly(bench, redis):
    deploy_dead_letters(bench, redis)
    bench.settle(hours=14)
    (run,) = bench.runs("dead-letters/default/nightly")
    assert run.counts == {"matched": 2, "processed": 2, "succeeded": 1, "failed": 1}
    assert (redis.ids("mail"), redis.ids("jobs:dead")) == ([1], [2, 3, 4])


@pytest.mark.parametrize(("action", "parked"), [("move", [2]), ("delete", [])])
def test_dead_letters_are_moved_or_deleted_at_a_set_time(bench, redis, action, parked):
    deploy_dead_letters(bench, redis)
    values = [f"action={action}", "field=error", "equals=spam", "limit=1"]
    bench.add(flow="dead-letters", at="13:00", set=values)
    bench.settle(hours=1)
    assert bench.runs()[0].counts == {"matched": 2, "processed": 1, "succeeded": 1, "failed": 0}
    assert (redis.ids("jobs:parked"), redis.ids("jobs:dead")) == (parked, [1, 3, 4])


def test_dead_letters_with_an_unknown_action_are_left_alone(bench, redis):
    deploy_dead_letters(bench, redis)
    bench.add(flow="dead-letters", now=True, set=["action=burn", "field=error", "equals=spam"])
    bench.settle()
    assert bench.states() == ["failed"]
    assert "action must be resubmit, move or delete" in bench.output(bench.runs()[0])
    assert redis.ids("jobs:dead") == [1, 2, 3, 4]


@pytest.mark.parametrize("answer", ["approve", "reject"])
def test_nightly_etl(bench, cli, answer):
    deploy(bench, "load-region", "nightly-etl")
    (bench.folder / "uploads").mkdir()
    (bench.folder / "uploads/orders-1.csv").write_text("eu,5\nus,7\neu,2\n")
    cli("apply", shutil.copy(EXAMPLES / "nightly-etl.schedules.toml", bench.folder))
    cli("pool set warehouse 2")
    watch = Watch(bench.ws, "here", bench.schedule("take-orders"))
    for _ in range(2):
        watch.look(LONGEST_LISTING)
        bench.settle(seconds=5)
    assert (bench.states("take-orders"), bench.states("etl")) == (["succeeded"], [])
    bench.clock.now = bench.schedule("fetch-rates").next_at
    bench.settle()
    (run,) = bench.runs("etl")
    assert "Publish 3 orders?" in bench.events("approval")[0].message

    cli(f"{answer} {run.id}")
    bench.settle()
    assert not (bench.folder / "work").exists()
    if answer == "reject":
        assert bench.states("etl") == ["failed"]
        assert not (bench.folder / "report.txt").exists()
        assert "failed" in (bench.folder / "trouble.txt").read_text()
        return
    assert bench.states("etl") == ["succeeded"]
    assert (bench.folder / "report.txt").read_text() == "as usual\nasia 0\neu 7\nus 7\n"
    for _ in range(2):
        cli("run reload --key day --set regions=eu")
    bench.settle()
    assert bench.states("reload") == ["waiting"]
