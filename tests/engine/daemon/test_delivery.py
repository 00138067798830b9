import email
import email.policy
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from scheduler_tui.engine.daemon.delivery import send_pending
from scheduler_tui.engine.daemon.tick import tick
from scheduler_tui.model.alerts.rule import DeliveryFilter
from scheduler_tui.workspace.alerts.outbox import LEASE, take_next
from scheduler_tui.workspace.alerts.rules import list_rules
from scheduler_tui.workspace.alerts.senders import failure_words
from scheduler_tui.workspace.records import record_event
from tests.support.alerts import rule, serving_hook, stand_in


@pytest.fixture
def hook():
    with serving_hook() as hook:
        yield hook


def happen(ws, *messages):
    with ws.transaction():
        for message in messages:
            record_event(ws, "overdue", message)


def pending(ws):
    return ws.store.deliveries.count(DeliveryFilter(pending=True))


def test_tick_sends_the_end_of_the_output_to_apprise_and_to_a_webhook(bench, hook):
    bench.add(now=True, command="seq 100000; echo last words; exit 4")
    rule(bench, on="failed", url=hook.url("/apprise", "json"))
    rule(bench, on="failed", url=hook.url())
    tick(bench.ws, "here")
    (note,), (event,) = hook.bodies("/apprise"), hook.bodies()
    assert (note["type"], note["title"][-11:]) == ("failure", "job: failed")
    assert note["message"].startswith("job failed: exit code 4")
    assert note["message"].endswith("100000\nlast words")
    assert (event["schedule"], event["exit_code"], event["run"]) == ("job", 4, 1)
    assert event["output"].endswith("last words\n")
    assert pending(bench.ws) == 0


def test_a_failed_message_is_retried_ever_more_slowly_and_sent_once(bench, hook):
    ws = bench.ws
    rule(bench, on="overdue", url=hook.url())
    happen(ws, "late")
    hook.status, waits = 503, []
    for _ in range(4):
        assert "503" in send_pending(ws).errors[1]
        assert send_pending(ws).errors == {}
        waits.append((ws.store.deliveries.next_due() - ws.now()).total_seconds())
        bench.clock.advance(seconds=waits[-1])
    assert waits == [10, 10, 20, 40]
    assert "503" in list_rules(ws)[0].error
    hook.status = 200
    assert (send_pending(ws).count, send_pending(ws).count, len(hook.requests)) == (1, 0, 5)
    assert list_rules(ws)[0].error is None


def test_it_is_given_up_after_a_day(bench, hook):
    ws, start = bench.ws, bench.clock.now
    rule(bench, on="overdue", url=hook.url())
    happen(ws, "late")
    hook.status = 500
    while due := ws.store.deliveries.next_due():
        bench.clock.now = due
        send_pending(ws)
    assert timedelta(hours=24) < bench.clock.now - start <= timedelta(hours=25)
    assert list_rules(ws)[0].error.startswith("given up")


def test_a_message_that_keeps_failing_lets_later_ones_pass(bench, hook):
    rule(bench, on="overdue", url=hook.url())
    happen(bench.ws, "refused", "fine")
    hook.status = 400
    send_pending(bench.ws)
    hook.status = 200
    bench.clock.advance(seconds=10)
    send_pending(bench.ws)
    assert [body["message"] for body in hook.bodies()] == ["refused", "fine", "refused"]


@pytest.mark.parametrize("path", ["/silent", "/drip"])
@pytest.mark.slow
def test_a_target_that_never_answers_times_out_once_and_holds_up_no_other(bench, hook, path):
    rule(bench, on="overdue", url=hook.url(path))
    rule(bench, on="overdue", url=hook.url())
    happen(bench.ws, "one", "two", "three")
    sent = send_pending(bench.ws, deadline=3)
    assert "no whole answer" in sent.errors[1]
    assert [body["message"] for body in hook.bodies()] == ["one", "two", "three"]
    assert (len(hook.bodies(path)), pending(bench.ws)) == (1, 3)


def test_a_message_whose_sender_died_goes_out_later(bench, hook):
    rule(bench, on="overdue", url=hook.url())
    happen(bench.ws, "late")
    assert take_next(bench.ws, [])
    assert send_pending(bench.ws).count == 0
    bench.clock.now += LEASE
    assert send_pending(bench.ws).count == 1


def test_several_senders_send_each_message_once(bench, hook):
    def sender(_):
        with closing((ws := bench.ws.open_another()).store):
            return send_pending(ws).count

    rule(bench, on="overdue", url=hook.url(), one_by_one=True)
    happen(bench.ws, *map(str, range(20)))
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(sender, range(3))) == 20
    assert sorted(int(body["message"]) for body in hook.bodies()) == list(range(20))


def test_a_sealed_store_sends_nothing(bench, hook):
    rule(bench, on="overdue", url=hook.url())
    happen(bench.ws, "late")
    with bench.ws.transaction():
        bench.ws.store.seal("a copy")
    assert (send_pending(bench.ws).count, hook.requests) == (0, [])


def test_names_and_output_add_no_header_to_mail(bench, monkeypatch, tmp_path):
    calls = stand_in(monkeypatch, tmp_path / "bin", "sendmail", f"cat > '{tmp_path}/mail'")
    name = "é =?utf-8?q?x=0ABcc:_other?= \x0bCc: other"
    bench.add(name, now=True, command=r"printf 'Bcc: other\n.\n\377\000end'; false")
    rule(bench, on="failed", mail="root, ops@example.com")
    tick(bench.ws, "here")
    assert calls.read_text() == "sendmail -i -- root ops@example.com\n"
    mail = email.message_from_bytes((tmp_path / "mail").read_bytes(), policy=email.policy.default)
    assert (mail["Bcc"], mail["Cc"], mail["To"]) == (None, None, "root, ops@example.com")
    assert "é" in mail["Subject"]
    assert mail.get_content().endswith("Bcc: other\n.\n\ufffdend\n")


def test_what_sendmail_says_of_a_failure_is_kept(bench, monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path / "bin", "sendmail", "echo queue is full >&2; exit 75")
    rule(bench, on="overdue", mail="root")
    happen(bench.ws, "late")
    assert send_pending(bench.ws).errors == {1: "sendmail ended with code 75: queue is full"}


def test_errors_hide_each_secret_piece_of_a_url():
    url = "json://me:p%40ss@example.com/bots3cretToken?key=abc"
    error = OSError("example.com refused me:p@ss at /v1/xbots3cretToken?key=abc some time")
    assert failure_words(error, url) == (
        "example.com refused ***:***@*** at /v1/x***?***=*** some time"
    )
