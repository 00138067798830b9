"""Floods, partial failures and redirects, as `notify` and the receiver see them."""

import pytest

from scheduler_tui.model import limits
from scheduler_tui.workspace.records import record_event
from tests.support.web import web_server

on_sqlite = pytest.mark.databases("sqlite")


@pytest.fixture
def web():
    with web_server() as server:
        yield server


def happen(ws, count, first=0):
    with ws.transaction():
        for number in range(first, first + count):
            record_event(ws, "overdue", str(number))


def apprise_url(web, scheme, path):
    return f"{web.url.replace('http', scheme)}{path}"


@pytest.mark.slow
def test_one_summary_stands_for_the_excess_of_a_flood(ws, cli, web, monkeypatch):
    monkeypatch.setattr(limits, "PENDING_MESSAGES", 10)
    cli("notify add --on overdue --one-by-one --url", web.url)
    happen(ws, 1200)
    cli("notify send")
    summary, *others = (each.json for each in web.seen)
    assert [each["message"] for each in others] == list(map(str, range(1190, 1200)))
    assert summary["summary"]["kinds"] == {"overdue": 1190}
    assert "1,190 events" in summary["title"]
    assert summary.keys() > others[0].keys()
    (rule,) = cli.json("notify list")
    assert [rule[each] for each in ("pending", "summed_up", "given_up", "error")] == [
        0,
        1190,
        0,
        None,
    ]
    assert "1190 messages went into a summary" in cli("notify list", terminal=True).err
    assert "went into a summary" in cli("doctor --json", code=None).out


def test_a_long_outage_ends_with_one_summary_that_counts_all(ws, cli, clock, web, monkeypatch):
    monkeypatch.setattr(limits, "PENDING_MESSAGES", 3)
    cli("notify add --on overdue --one-by-one --url", web.url)
    web.replies["/"] = (503, b"")
    for flood in range(4):
        happen(ws, 10, first=10 * flood)
        cli("notify send")
        clock.advance(minutes=10)
    assert cli.json("notify list")[0]["pending"] == 4
    web.replies.clear()
    web.seen.clear()
    cli("notify send")
    assert sorted(each.json.get("summary", {"count": 1})["count"] for each in web.seen) == [
        1,
        1,
        1,
        37,
    ]
    assert cli.json("notify list")[0]["summed_up"] == 37
    clock.advance(days=8)
    assert cli.json("notify list")[0]["summed_up"] == 0


def test_a_first_retry_is_quick_however_long_the_message_had_waited(ws, cli, clock, web):
    cli("notify add --on overdue --url", web.url)
    happen(ws, 3)
    clock.advance(minutes=30)
    web.replies["/"] = (503, b"")
    assert cli.json("notify send") == {"sent": 0, "failed": 1}
    web.replies.clear()
    clock.advance(seconds=10)
    assert cli.json("notify send") == {"sent": 3, "failed": 0}


@on_sqlite
def test_a_dead_target_is_asked_ever_less_often_however_many_wait(ws, cli, clock, web):
    cli("notify add --on overdue --url", web.url)
    happen(ws, 100)
    web.replies["/"] = (503, b"")
    for _ in range(8):
        cli("notify send")
        clock.advance(minutes=5)
    cli("notify send")
    clock.advance(seconds=9)
    assert cli.json("notify send")["failed"] == 0


@on_sqlite
@pytest.mark.parametrize("mended", [False, True])
@pytest.mark.slow
def test_a_denied_topic_costs_the_other_no_copy_and_no_delay(ws, cli, clock, web, mended):
    denied, taken = {"denied"}, []

    def answer(seen):
        if seen.json["topic"] in denied:
            return 403, {}
        taken.append((seen.json["topic"], seen.json["message"][0]))
        return 200, {}

    web.replies["/"] = answer
    cli("notify add --on overdue --url", apprise_url(web, "ntfy", "/good/denied?mode=private"))
    happen(ws, 2)
    cli("notify send")
    assert taken == [("good", "0"), ("good", "1")]
    assert "only some of its recipients" in cli.json("notify list")[0]["error"]
    if mended:
        denied.clear()
    for _ in range(8):
        clock.advance(hours=1)
        cli("notify send")
    assert taken[2:] == ([("denied", "0"), ("denied", "1")] if mended else [])
    (rule,) = cli.json("notify list")
    assert (rule["pending"], rule["given_up"]) == (0, 0 if mended else 2)


@on_sqlite
@pytest.mark.parametrize(("scheme", "status"), [("http", 301), ("http", 302), ("json", 301)])
@pytest.mark.slow
def test_a_redirect_that_would_drop_the_message_is_a_failure(cli, web, scheme, status):
    web.replies["/old"] = (status, b"", {"location": "/new"})
    cli("notify add --on overdue --url", apprise_url(web, scheme, "/old"))
    assert str(status) in cli("notify test", code=1).out
    assert [each.path for each in web.seen] == ["/old"]


@on_sqlite
def test_a_service_that_answers_302_has_taken_the_message(cli, web):
    web.replies["/old"] = (302, b"", {"location": "/new"})
    cli("notify add --on overdue --url", apprise_url(web, "json", "/old"))
    cli("notify test")
    assert [each.method for each in web.seen] == ["POST", "GET"]


@on_sqlite
def test_apprise_follows_a_redirect_that_keeps_the_message(cli, web):
    web.replies["/old"] = (308, b"", {"location": "/new"})
    cli("notify add --on overdue --url", apprise_url(web, "json", "/old"))
    cli("notify test")
    assert (web.seen[1].path, web.seen[1].body) == ("/new", web.seen[0].body)


@on_sqlite
def test_failed_says_what_it_leaves_out_and_failures_is_all_three(cli, bench):
    warned = cli("notify add --on failed --command true").err
    assert all(words in warned for words in ("timed_out, lost", "`failures`"))
    assert "`failures`" in cli("doctor --json", code=None).out
    assert cli("notify add --on Failures,overdue --command :").err == ""
    assert cli.json("notify list")[1]["on"] == ["failed", "timed_out", "lost", "overdue"]
    assert cli("notify add --on failed --command false").err == ""
    bench.add(now=True, command="sleep 100", timeout="1s")
    bench.settle()
    assert "timed_out" in [each["kind"] for each in cli.json("events --kind failures")]


@on_sqlite
def test_so_does_a_file_of_rules(cli, tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text('[[rules]]\non = ["failed"]\ncommand = "true"\n')
    said = cli("apply", path)
    assert "`failures`" in said.out + said.err
    path.write_text('[[rules]]\non = ["failures"]\ncommand = "true"\n')
    cli("apply --prune", path)
    assert [each["on"] for each in cli.json("notify list")] == [["failed", "timed_out", "lost"]]
